// What an address may take of the server: enough for a class, and not the store's descriptors.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, dial, until } from "./support/client.js";
import { binary, root, startServer } from "./support/server.js";

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));

/** Resolves once a socket is pushed a state that passes the check. */
function sees(socket, check) {
  let seen = false;
  socket.on("room-state", (room) => (seen ||= check(room)));
  return until(() => seen);
}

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
    cleanup(t, () => agent.destroy());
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

test("a class behind one address plays every kind of game at once", async (t) => {
  const server = await startServer(t);
  const pupils = await times(40, () => connect(t, server));
  const inGroups = (size, play) => times(pupils.length / size, (i) => play(pupils.slice(i * size, (i + 1) * size)));

  await inGroups(1, async ([pupil]) => {
    await accepted(pupil, "watch-lobby", { name: "Pupil" });
    await accepted(pupil, "chat", { text: "hello" });
    const { roomId } = await accepted(pupil, "create-room", { game: "tictactoe" });
    await accepted(pupil, "add-bot", { roomId });
    const answered = sees(pupil, (room) => room.view?.board.includes("O"));
    await accepted(pupil, "player-turn", { roomId, move: { cell: 0 } });
    await answered;
    assert.equal((await accepted(pupil, "my-rooms", {})).rooms[0].yourTurn, true);
    await accepted(pupil, "quick-match", { game: "marbles" });
  });

  await inGroups(8, async (group) => {
    const { roomId } = await accepted(group[0], "create-room", { game: "wordgrid", options: { players: 8, preRoundSeconds: 0 } });
    for (const pupil of group.slice(1)) await accepted(pupil, "join-room", { roomId });
    await times(8, async (i) => {
      await accepted(group[i], "set-player", { roomId, meta: { team: i % 2 } });
      for (let x = 0; x < 90; x++) await accepted(group[i], "signal", { roomId, data: { x } });
      await accepted(group[i], "player-turn", { roomId, move: { done: true } });
    });
  });

  const [host, guest, ...audience] = pupils;
  const { roomId } = await accepted(host, "create-room", { game: "tictactoe" });
  await accepted(guest, "join-room", { roomId });
  const ends = audience.map((pupil) => sees(pupil, (room) => room.roomId === roomId && room.outcome));
  await Promise.all(audience.map((pupil) => accepted(pupil, "join-room", { roomId, spectate: true })));
  for (let cell = 0; cell < 7; cell++) await accepted(pupils[cell % 2], "player-turn", { roomId, move: { cell } });
  await Promise.all(ends);
  await Promise.all(pupils.map((pupil) => accepted(pupil, "get-replay", { roomId })));
  assert.doesNotMatch(server.logs(), /dropped a client|a connection/);
});

test("idle connections make way for newcomers and the store", { skip: process.platform !== "linux" }, async (t) => {
  const server = await startServer(t, { bin: "sh", args: ["-c", 'ulimit -n 256 && exec "$0"', binary()] });
  let closed = 0;
  await times(400, () => {
    const idle = net.connect({ host: "127.0.0.1", port: server.port, localAddress: "127.0.0.2" });
    cleanup(t, () => idle.destroy());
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
