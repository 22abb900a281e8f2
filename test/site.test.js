// examples/site from end to end, and the admin page's view of it, in a real browser.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { test } from "node:test";
import { call, siteEnv, WEBHOOK_SECRET } from "./support/backend.js";
import { accessibilityFaults, openBrowser, openPage } from "./support/browser.js";
import { until } from "./support/client.js";
import { mark } from "./support/page.js";
import { freePort } from "./support/redis.js";
import { cleanEnv, root, startServer, tempDir } from "./support/server.js";

test("two members sign in, play, and are rated though the site was down", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const SITE_PORT = String(await freePort());
  const home = `http://127.0.0.1:${SITE_PORT}/`;
  const env = { ...siteEnv, WEBHOOK_SECRET, WEBHOOK_URL: `${home}webhook` };
  const parlor = await startServer(t, { env: { ...env, AUTH_REQUIRED: "on", STORE: "memory" } });
  const cwd = tempDir(t);
  async function startSite() {
    const options = { cwd, env: cleanEnv({ ...env, SITE_PORT, PARLOR_URL: parlor.url }), stdio: ["ignore", "pipe", "inherit"] };
    const child = spawn(process.execPath, [path.join(root, "examples/site/site.js")], options);
    t.after(() => child.kill());
    await once(child.stdout, "readable");
    return child;
  }
  async function signIn(page, name) {
    await page.goto(home);
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Password").fill(`${name}'s password`);
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByRole("heading", { name: "Ratings" }).waitFor();
  }
  const site = await startSite();
  const [ada, bob, admin] = [await openPage(t, browser), await openPage(t, browser), await openPage(t, browser, { viewport: { width: 390, height: 700 } })];

  await signIn(bob, "<b>Bob");
  await signIn(ada, "Zoë");
  await ada.getByRole("button", { name: "Play <b>Bob" }).click();
  await ada.waitForURL(/#\/room\/\w+$/);
  await bob.reload();
  await bob.getByRole("link", { name: "Zoë against <b>Bob" }).click();
  await bob.waitForURL(ada.url());
  assert.equal((await fetch(env.WEBHOOK_URL, { method: "POST", body: '{"type":"match.finished"}' })).status, 401);

  site.kill();
  await once(site, "exit");
  for (const [i, cell] of [0, 3, 1, 4, 2].entries()) await mark(i % 2 ? bob : ada, cell);
  await until(async () => {
    const { events, lastError } = (await call(parlor, "GET /admin/api/webhooks")).body;
    return events.some((event) => event.type === "match.finished") && /refused/.test(lastError?.message);
  });

  await admin.goto(`${parlor.url}/admin/`);
  await admin.getByLabel("Admin token").fill(env.ADMIN_TOKEN);
  await admin.getByRole("button", { name: "Sign in" }).click();
  await admin.getByRole("cell", { name: "match.finished" }).waitFor();
  await admin.getByText(/Last error.*refused/).waitFor();
  for (const [user, found] of [["zoe", "No match has exactly"], ["<b>Bob", "Zoë won"]]) {
    await admin.getByLabel("User id").fill(user);
    await admin.getByRole("button", { name: "Search", exact: true }).click();
    await admin.getByRole("cell", { name: found }).waitFor();
  }
  assert.deepEqual(await accessibilityFaults(admin), []);

  await startSite();
  await admin.getByRole("button", { name: "Retry now" }).click();
  await admin.getByText("Everything has been delivered.").waitFor();
  await signIn(ada, "Zoë");
  const rows = await ada.getByRole("row").allInnerTexts();
  assert.deepEqual(rows.slice(1).map((row) => row.split("\t").slice(0, 3)), [["Zoë", "1016", "1"], ["<b>Bob", "984", "1"]]);
  assert.deepEqual(await accessibilityFaults(ada), []);
  assert.deepEqual([ada, bob, admin].flatMap((page) => page.problems), []);
});
