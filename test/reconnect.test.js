// What a stock client finds when it comes back by itself.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { connect, next, until } from "./support/client.js";
import { drained, match, ok, player } from "./support/play.js";
import { listed, save } from "./support/scripts.js";
import { startServer } from "./support/server.js";

const transports = ["websocket"];

/** Cuts a socket's transport, and resolves once it is back. */
function drop(socket) {
  const back = next(socket, "connect");
  socket.io.engine.close();
  return back;
}

test("a seat taken back by a request's token outlasts a drop and a restart", async (t) => {
  const server = await startServer(t);
  const token = "a token of the first player";
  const { a, roomId, move } = await match(t, server, { game: "tictactoe" }, [{ auth: { token } }, {}]);
  a.close();
  const again = await player(t, server);
  assert.equal((await ok(again, "join-room", { roomId, token })).seat, 0);

  await drop(again);
  assert.equal(again.recovered, true);
  await move(again, { cell: 4 });

  const back = next(again, "connect");
  await server.kill();
  await server.start();
  await back;
  assert.equal((await ok(again, "my-rooms", {})).rooms[0].seat, 0);
});

test("recovered is true only if nothing is missing", async (t) => {
  const server = await startServer(t);
  const { a, roomId } = await match(t, server, { game: "tictactoe" });
  const [spectator, visitor] = await Promise.all([player(t, server), player(t, server)]);
  await ok(spectator, "join-room", { roomId, spectate: true });
  await ok(visitor, "watch-lobby", {});
  const own = await ok(visitor, "create-room", { game: "marbles" });
  for (let drops = 0; drops < 2; drops++) {
    await Promise.all([a, spectator, visitor].map(drop));
    assert.deepEqual([a, spectator, visitor].map((socket) => socket.recovered), [true, false, false]);
    assert.deepEqual((await ok(visitor, "my-rooms", {})).rooms.map((room) => room.roomId), [own.roomId]);
  }
});

test("clients that return while their address is over the connect rate get in later", async (t) => {
  const server = await startServer(t);
  const sockets = await Promise.all(Array.from({ length: 60 }, () => connect(t, server, { transports })));
  let opened = 0;
  for (const socket of sockets) socket.io.on("open", () => opened++);

  await until(async () => {
    const flood = new WebSocket(`ws://127.0.0.1:${server.port}/socket.io/?EIO=4&transport=websocket`);
    flood.on("error", () => {}).on("message", (packet) => {
      if (String(packet).startsWith("40")) flood.send("41");
      flood.send("40");
    });
    await once(flood, "close");
    opened = 0;
    await Promise.all(sockets.map(drop));
    return opened > sockets.length; // some were turned away at first
  });
});

test("a create-room that is sent again makes one room", async (t) => {
  const server = await startServer(t);
  const socket = await player(t, server, { auth: { token: crypto.randomUUID() } });
  const request = { game: "tictactoe", requestId: crypto.randomUUID() };
  const { roomId } = await ok(socket, "create-room", request);
  await drop(socket);
  assert.equal((await ok(socket, "create-room", request)).roomId, roomId);
  assert.equal((await ok(socket, "my-rooms", {})).rooms.length, 1);
});

test("a player in 40 rooms with large views gets in", async (t) => {
  const server = await startServer(t, { env: { RATE_LIMITS: "off" } });
  save(server, "mural.js", `export default {
    title: "Mural", players: { min: 1, max: 1 },
    setup: () => ({}), active: () => [0], move() {}, outcome: () => null, view: () => "x".repeat(120 * 1024),
  };`);
  const auth = { token: crypto.randomUUID() };
  const first = await connect(t, server, { auth, transports });
  await listed(first, "mural");
  for (let i = 0; i < 40; i++) await ok(first, "create-room", { game: "mural" });
  first.close();

  for (const transport of ["polling", "websocket"]) {
    const socket = await player(t, server, { auth, transports: [transport], reconnection: false });
    await until(() => new Set(socket.states.map((room) => room.roomId)).size === 40);
    await drained(socket);
    socket.close();
  }
  assert.doesNotMatch(server.logs(), /send_queue_full/);
});

for (const [place, options] of Object.entries({
  query: { query: { token: "a token in the wrong place" } },
  header: { extraHeaders: { Authorization: "Bearer a-token-in-the-wrong-place" } },
})) {
  test(`a guest's token in the ${place} is pointed out in the log`, async (t) => {
    const server = await startServer(t);
    await connect(t, server, options);
    await server.waitForLog(/auth\.token/);
    assert.doesNotMatch(server.logs(), /wrong.place/);
  });
}
