// `parlor dev`, and a browser on its workbench.
import assert from "node:assert/strict";
import { accessibilityFaults, openPage } from "./browser.js";
import { startServer } from "./server.js";

export const serveWorkbench = (t, cwd, { args = [], env } = {}) => startServer(t, { cwd, env, args: ["dev", ...args] });

export async function openWorkbench(t, browser, server, options) {
  const page = await openPage(t, browser, { viewport: { width: 1440, height: 860 }, ...options });
  await page.goto(server.url);
  /** Resolves once the element has the text. */
  const shows = (selector, text) => page.locator(selector, { hasText: text }).waitFor();
  return {
    page,
    shows,
    /** The frame of a seat, or with null the spectator's. */
    seat: (seat) => page.getByTitle(seat === null ? "Spectator's page" : `Seat ${seat}'s page`).contentFrame(),
    click: (name) => page.getByRole("button", { name }).click(),
    /** Resolves once that step is on show. */
    at: (step) => shows("#steps [aria-current] small", new RegExp(`^${step}$`)),
    inspect: async () => assert.deepEqual([...(await accessibilityFaults(page)), ...page.problems], []),
  };
}
