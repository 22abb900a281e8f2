// Runs the examples of docs/classic.md as they are written.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { cleanup } from "./support/cleanup.js";
import { until } from "./support/client.js";
import { gameState, newGame } from "./support/marbles.js";
import { cleanEnv, need, root, startServer } from "./support/server.js";

const page = fs.readFileSync(path.join(root, "docs", "classic.md"), "utf8").replaceAll("\r\n", "\n");

function example(language, server) {
  const [, code] = new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\`$`, "ms").exec(page);
  return code.replaceAll("http://localhost:8080", server.url);
}

test("the curl walk prints what the page says", async (t) => {
  if (!need(t, "sh") || !need(t, "curl")) return;
  const server = await startServer(t);
  const { stdout } = await promisify(execFile)("sh", ["-ec", example("sh", server)], { env: cleanEnv() });
  const [id] = /[0-9a-f-]{36}/.exec(stdout);
  assert.equal(stdout.replaceAll(id, "ID").replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/, "TIME"), example("text", server));
});

test("the STOMP example prints the game", async (t) => {
  const server = await startServer(t);
  const id = await newGame(server, "ada", "bob");
  const child = spawn(process.execPath, ["--input-type=module", "-e", example("js", server), id], { cwd: root, env: cleanEnv() });
  cleanup(t, () => child.kill());
  let output = "";
  child.stdout.on("data", (text) => (output += text));
  await until(() => output.endsWith("\n"));
  assert.deepEqual(JSON.parse(output), gameState(id));
});
