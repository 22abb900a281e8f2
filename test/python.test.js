// Plays against python-socketio, a client that shares no code with the JavaScript ones.
import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { patience } from "./support/client.js";
import { ok, player } from "./support/play.js";
import { cleanEnv, missing, root, startServer } from "./support/server.js";

// Debian's packages are for this interpreter, which need not be the first on PATH.
const python = "/usr/bin/python3";
const script = path.join(root, "test", "testdata", "play.py");

test("a Python client plays a whole game", async (t) => {
  if (spawnSync(python, ["-c", "import requests, socketio, websocket"]).status !== 0) {
    missing(t, "python3-socketio, python3-requests or python3-websocket is not installed");
    return;
  }
  const server = await startServer(t, { env: { RATE_LIMITS: "off" } });

  for (const transports of [["polling"], ["websocket"], ["polling", "websocket"]]) {
    await t.test(transports.join(" then "), async (t) => {
      const host = await player(t, server);
      const { roomId } = await ok(host, "create-room", { game: "tictactoe" });
      // A newcomer gets these at once, and Python takes only 16 packets from one poll.
      const history = [...Array(20).keys()];
      for (const line of history) await ok(host, "chat", { roomId, text: String(line) });
      host.on("room-state", ({ active, view, version }) => {
        if (active.includes(0)) host.emit("player-turn", { roomId, moveId: String(version), move: { cell: view.board.indexOf(null) } });
      });

      const { stdout } = await promisify(execFile)(python, [script, server.url, roomId, ...transports], { env: cleanEnv(), timeout: 2 * patience });
      assert.deepEqual(JSON.parse(stdout), {
        transport: transports.at(-1),
        history,
        name: "Zoë 🐍",
        board: ["X", "X", "X", null, null, null, null, "O", "O"],
        outcome: { winners: [0], reason: "win" },
      });
    });
  }
});
