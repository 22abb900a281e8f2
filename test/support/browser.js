// Real Chromium for tests, with every page watched for what it should never do.
import fs from "node:fs";
import { createRequire } from "node:module";
import { chromium } from "playwright-core";
import { cleanup } from "./cleanup.js";
import { patience } from "./client.js";
import { need } from "./server.js";

/** Debian's Chromium without tabs and toolbars, which the full one builds for every context even when headless. */
const shell = "/usr/bin/chromium-headless-shell";

const flags = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-gpu",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
];

/**
 * Launches Chromium until t ends. Without Chromium it acts as `need`, and the
 * caller should return. A launch is slow: make one per file, and use subtests.
 */
export async function openBrowser(t) {
  const executablePath = fs.existsSync(shell) ? shell : need(t, "chromium");
  if (!executablePath) return undefined;
  const browser = await chromium.launch({ executablePath, args: flags });
  cleanup(t, () => browser.close());
  return browser;
}

/**
 * Opens a page with storage of its own, until t ends. Options go to Playwright's
 * newContext. page.problems collects uncaught errors, console errors (which
 * include breaches of the Content-Security-Policy) and requests that leave loopback.
 */
export async function openPage(t, browser, options) {
  const context = await browser.newContext({ reducedMotion: "reduce", ...options });
  cleanup(t, () => context.close());
  context.setDefaultTimeout(patience);
  const problems = [];
  const checkHost = (url) => {
    if (!url.startsWith("data:") && new URL(url).hostname !== "127.0.0.1") problems.push(`request to ${url}`);
  };
  context.on("request", (request) => checkHost(request.url()));
  context.on("weberror", (event) => problems.push(event.error().stack || event.error().message));
  context.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  const page = await context.newPage();
  page.on("websocket", (socket) => checkHost(socket.url()));
  return Object.assign(page, { problems });
}

/** Runs axe-core in the light theme and the dark, and resolves to a line for each violation. */
export async function accessibilityFaults(page) {
  if (!(await page.evaluate(() => "axe" in window))) {
    await page.evaluate(fs.readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8"));
  }
  const faults = [];
  for (const [colorScheme, only] of [
    ["dark", { runOnly: ["color-contrast", "link-in-text-block"] }],
    ["light", {}],
  ]) {
    await page.emulateMedia({ colorScheme });
    // With preload on, axe fetches the style sheets, which a strict policy may refuse.
    const options = { ...only, preload: false, resultTypes: ["violations"] };
    const violations = await page.evaluate(async (options) => (await window.axe.run(options)).violations, options);
    for (const { id, nodes } of violations)
      faults.push(...nodes.map((node) => `${colorScheme}: ${id}: ${node.html}: ${node.failureSummary}`));
  }
  return faults;
}
