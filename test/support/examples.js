// The example games, played in a browser against plain clients.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { patience } from "./client.js";
import { sitDown, visit } from "./page.js";
import { examples, serve } from "./scripts.js";
import { run, tempDir } from "./server.js";

/** Starts a server with one example, which spares it bundling the others. */
export function serveExample(t, file) {
  const GAMES_DIR = tempDir(t);
  fs.symlinkSync(path.join(examples, file), path.join(GAMES_DIR, file));
  return serve(t, { GAMES_DIR });
}

/** Runs a game's scenarios and one random match, and resolves to the report. */
export async function check(game, seed, options = {}, ...flags) {
  const args = ["game", "check", path.join(examples, game), "--seed", seed, "--options", JSON.stringify(options), ...flags];
  const { code, output } = await run(args, { timeout: 4 * patience });
  assert.equal(code, 0, output);
  return output;
}

/** The pushes of one kind that a `player` has had. */
export const heard = (socket, kind) => socket.heard.filter(([event]) => event === kind).map(([, data]) => data);

/** Opens a room's link on a phone, and takes a seat. */
export async function sit(t, browser, server, roomId, name, options) {
  const page = await visit(t, browser, `${server.url}/#/room/${roomId}`, options);
  await sitDown(page, name);
  return page;
}

/** A button of the board, which a click waits on until it is enabled. */
export const control = (page, name) => page.locator(".board").getByRole("button", { name, exact: typeof name === "string" });
