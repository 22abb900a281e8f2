// Stops what a test started, newest first. t.after runs its hooks oldest first,
// which would kill a server while a page still uses it, and the page would report errors.
const pending = new WeakMap();

/**
 * Calls undo when the test ends. If it throws, the test file fails.
 * For what a whole file shares, pass node:test's `{ after }` as t.
 */
export function cleanup(t, undo) {
  if (!pending.has(t)) pending.set(t, []);
  pending.get(t).push(undo);
  t.after(async () => {
    try {
      await pending.get(t).pop()();
    } catch (error) {
      // A hook that throws skips the rest, and what they leave running keeps the file from ending.
      console.error(error);
      process.exitCode = 1;
    }
  });
}
