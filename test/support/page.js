// Using the built-in page as a player would: by roles, labels and what is written on it.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { accessibilityFaults, openPage } from "./browser.js";
import { cleanup } from "./cleanup.js";
import { until } from "./client.js";

export const phone = { viewport: { width: 360, height: 740 } };

/** A toast goes after a few seconds, which a busy machine may take to look for it. */
function recordToasts() {
  window.toasts = [];
  new MutationObserver((changes) => {
    for (const { target, addedNodes } of changes)
      if (target.id === "toast") window.toasts.push(...Array.from(addedNodes, (note) => note.textContent));
  }).observe(document, { subtree: true, childList: true });
}

/** Opens url on a phone-sized page. The test file fails if the page has a problem that `expected` does not match. */
export async function visit(t, browser, url, { expected, prepare, ...options } = {}) {
  let reported = [];
  // Set up before the page opens, so that it runs once the page has closed.
  cleanup(t, () => {
    const problems = reported.filter((problem) => !expected?.test(problem));
    if (problems.length > 0) throw new Error(`A page had problems in "${t.name}":\n${problems.join("\n")}`);
  });
  const page = await openPage(t, browser, { ...phone, ...options });
  reported = page.problems;
  await page.addInitScript(recordToasts);
  await prepare?.(page);
  await page.goto(url);
  return page;
}

export const press = (scope, name) => scope.getByRole("button", { name, exact: typeof name === "string" }).click();
export const heading = (page, name) => page.getByRole("heading", { name, exact: typeof name === "string" }).waitFor();
export const sees = (scope, text) => scope.getByText(text).and(scope.locator(":not(#announcer *)")).first().waitFor();

/** A little longer than web/assets/taps.js waits for the second half of a double tap. */
const doubleTapMs = 400;

/** Taps once. A page would ignore a tap that came sooner after the last, if it fell on the same spot. */
export async function tap(target) {
  const page = target.page();
  await page.rested;
  await target.tap();
  page.rested = sleep(doubleTapMs);
}

/** Waits until screen readers have been told text. */
export const announced = (page, text) => page.locator("#announcer").getByText(text).last().waitFor({ state: "attached" });

/** Resolves to every toast since the page loaded. */
export const toasts = (page) => page.evaluate(() => window.toasts);
export const isTold = (page, text) => until(async () => (await toasts(page)).some((toast) => toast.includes(text)));

/** From the home screen, starts a game in one of its ways, and waits for the room. */
export async function start(page, game, way, { name, options = {} } = {}) {
  if (name) await page.getByLabel("Your name").fill(name);
  const card = page.getByRole("region", { name: game });
  if (Object.keys(options).length > 0) await card.getByText("Options", { exact: true }).click();
  for (const [label, value] of Object.entries(options)) {
    const control = card.getByLabel(new RegExp(`^${label}`));
    if (typeof value === "boolean") await control.setChecked(value);
    else if (typeof value === "object") await control.selectOption(value);
    else await control.fill(String(value));
  }
  await press(card, way);
  await page.locator(".room").waitFor();
}

export const goHome = (page) => page.getByRole("link", { name: "Parlor" }).click();
export const yourGames = (page) => page.getByRole("navigation", { name: "Your games" });

/** Answers an invitation. */
export async function sitDown(page, name) {
  await page.getByLabel("Your name").fill(name);
  await press(page, "Take a seat");
}

/** Seats Ada and Bo in a new room, in two browser contexts. */
export async function pair(t, browser, url, game, options, pageOptions) {
  const ada = await visit(t, browser, url, pageOptions);
  await start(ada, game, "Invite a friend", { name: "Ada", options });
  const bo = await visit(t, browser, await ada.getByLabel("Invite link", { exact: true }).inputValue(), pageOptions);
  await sitDown(bo, "Bo");
  await bo.locator(".board").waitFor();
  return [ada, bo];
}

export const cell = (page, index) => page.locator(".ttt-grid button").nth(index);

/** Plays a tic-tac-toe move once it is that page's turn, and waits for its mark. */
export async function mark(page, index) {
  await page.locator(".ttt-grid.playable:not(:has(.sending))").waitFor();
  await cell(page, index).click();
  await cell(page, index).locator(".mark").waitFor();
}

/** Checks the screen with axe-core in both themes, and that nothing makes it scroll sideways. */
export async function audit(page) {
  assert.deepEqual(await accessibilityFaults(page), []);
  assert.ok(
    await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
    "the page is wider than the screen",
  );
}

export async function say(page, text) {
  await page.getByLabel("Message", { exact: true }).fill(text);
  await press(page, "Send");
}

export async function joinByCode(page, code) {
  await page.getByLabel("Room code").fill(code);
  await press(page, "Join");
}

/**
 * Touches the screen at the middle of target, and lifts, `times` over. The touches are stamped 60 ms
 * apart, however long `between` takes, so that they are one gesture on a slow machine too.
 */
export async function touch(target, { times = 1, between } = {}) {
  const page = target.page();
  await page.rested;
  const device = await page.context().newCDPSession(page);
  const { x, y, width, height } = await target.boundingBox();
  const finger = [{ x: x + width / 2, y: y + height / 2 }];
  let timestamp = Date.now() / 1000;
  const send = (type, touchPoints) => device.send("Input.dispatchTouchEvent", { type, touchPoints, timestamp: (timestamp += 0.06) });
  for (let i = 0; i < times; i++) {
    if (i > 0) await between?.(finger[0]);
    await send("touchStart", finger);
    await send("touchEnd", []);
  }
  await device.detach();
  page.rested = sleep(Math.max(timestamp * 1000 - Date.now(), 0) + doubleTapMs);
}
