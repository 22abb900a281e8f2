// What an address may take of the server: enough for a class, and not the store's descriptors.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { ask, connect, dial, until } from "./support/client.js";
import { binary, root, startServer } from "./support/server.js";

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));

async function accepted(socket, event, request) {
  const reply = await ask(socket, event, request);
  assert.equal(reply.ok, true, `${event}: ${JSON.stringify(reply.error)}`);
  return reply;
}

/** Two clients play a match in a room with a password, chat, and watch the replay. */
async function playMatch(players) {
  const { roomId } = await accepted(players[0], "create-room", { game: "tictactoe", password: "class" });
  await accepted(players[1], "join-room", { roomId, password: "class" });
  for (let cell = 0; cell < 7; cell++) await accepted(players[cell % 2], "player-turn", { roomId, move: { cell } });
  for (const player of players) {
    await accepted(player, "chat", { roomId, text: "good game" });
    assert.equal((await accepted(player, "get-replay", { roomId })).steps.length, 8);
  }
}

test("40 browsers behind one address load the page, invite and play, all at once", async (t) => {
  const server = await startServer(t);
  const files = fs.readdirSync(path.join(root, "web/assets")).filter((name) => /\.(js|css|svg)$/.test(name));
  const browse = async (transports) => {
    const agent = new http.Agent({ keepAlive: true, maxSockets: 6 });
    t.after(() => agent.destroy());
    const load = async (file) => {
      const [response] = await once(http.get(`${server.url}/${file}`, { agent }), "response");
      assert.equal(response.statusCode, 200, file);
      await once(response.resume(), "end");
    };
    await Promise.all(["", ...files, `qr.svg?text=${server.url}/7N9WGV`].map(load));
    return connect(t, server, { transports });
  };
  await times(20, async () => playMatch(await Promise.all([browse(["polling"]), browse(["polling", "websocket"])])));
  assert.doesNotMatch(server.logs(), /dropped a client|a connection/);
});

test("idle connections make way for newcomers and the store", { skip: process.platform !== "linux" }, async (t) => {
  const server = await startServer(t, { bin: "sh", args: ["-c", 'ulimit -n 256 && exec "$0"', binary()] });
  let closed = 0;
  await times(400, () => {
    const idle = net.connect({ host: "127.0.0.1", port: server.port, localAddress: "127.0.0.2" });
    t.after(() => idle.destroy());
    idle.on("close", () => closed++).on("error", () => {});
    return once(idle.resume(), "connect");
  });
  await until(() => closed >= 400 - 128);
  await playMatch(await times(2, () => connect(t, server)));
  await server.waitForLog(/descriptors are short.*127\.0\.0\.2/);
});

test("the log says what is wrong with a handshake", async (t) => {
  const server = await startServer(t);
  dial(t, server, { path: "/realtime", reconnection: false });
  await server.waitForLog(/another path.*\/realtime/);
  assert.equal((await fetch(`${server.url}/socket.io/?transport=polling`)).status, 400);
  await server.waitForLog(/without EIO/);
});
