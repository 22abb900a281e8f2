// The examples that need npm packages, as a fresh clone has them.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { examples, listed, player, serve } from "./support/scripts.js";
import { root, tempDir } from "./support/server.js";

test("with nothing installed, the log says what to install and the other games load", async (t) => {
  const GAMES_DIR = tempDir(t);
  fs.cpSync(examples, GAMES_DIR, { recursive: true, filter: (file) => path.basename(file) !== "node_modules" });
  const server = await serve(t, { GAMES_DIR });
  assert.match(server.logs(), /game=chess .*run `npm install chess\.js`/);
  assert.match(server.logs(), /game=boardgameio .*run `npm install boardgame\.io`/);
  assert.equal(server.logs().match(/level=(WARN|ERROR)/g).length, 2);
  const socket = await player(t, server);
  for (const name of ["connect4", "eights", "lowball", "relay", "sketch"]) await listed(socket, name);
});

test("an example asks for the versions that it is tested with", () => {
  const wanted = (folder) => {
    const { dependencies, devDependencies } = JSON.parse(fs.readFileSync(path.join(root, folder, "package.json")));
    return { ...dependencies, ...devDependencies };
  };
  const tested = wanted(".");
  for (const folder of ["examples/plugins/boardgameio", "examples/plugins/chess", "examples/react"])
    assert.deepEqual({ ...tested, ...wanted(folder) }, tested, folder);
});
