// examples/gogame, built as the outside module that it is, and played.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { listed, serve, table } from "./support/scripts.js";
import { go, root, tempDir } from "./support/server.js";

test("an outside module adds a Go game to the server", async (t) => {
  const cwd = path.join(root, "examples", "gogame");
  const bin = path.join(tempDir(t), process.platform === "win32" ? "gogame.exe" : "gogame");
  go(cwd, "build", "-o", bin, ".");
  assert.match(go(cwd, "test", "-vet=off", "./pig"), /^ok/);

  const server = await serve(t, {}, { bin });
  const { players, play, refusal } = await table(t, server, "pig", { count: 3, options: { target: 2 } });
  assert.equal((await listed(players[0], "tictactoe")).maxPlayers, 2);
  assert.equal((await refusal(0, { action: "cheat" })).code, "illegal_move");

  let room = players[0].room;
  while (!room.outcome) {
    const { version } = await play(room.active[0], { action: room.view.pot > 0 ? "hold" : "roll" });
    room = await players[0].sees((room) => room.version >= version);
  }
  assert.ok(room.view.scores[room.outcome.winners[0]] >= 2);
});
