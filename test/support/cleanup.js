// Stops what a test started, newest first. t.after runs its hooks oldest first,
// which would kill a server while a page still uses it, and the page would report errors.
const pending = new WeakMap();

/** Calls undo when the test ends. For what a whole file shares, pass node:test's `{ after }` as t. */
export function cleanup(t, undo) {
  if (!pending.has(t)) pending.set(t, []);
  pending.get(t).push(undo);
  t.after(() => pending.get(t).pop()());
}
