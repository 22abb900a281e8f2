// Classic tic-tac-toe, through the real clients.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ask, connect, next, until } from "./support/client.js";
import { drained, ok, player, refused } from "./support/play.js";
import { startServer } from "./support/server.js";

const events = ["create-room", "join-room", "player-turn", "reset-board", "leave-room"]
  .flatMap((name) => [`success-${name}`, `error-${name}`])
  .concat("opponent-joined-room", "opponent-leaved-room", "room-state", "room-closed");

/** Connects a socket whose `hears(...events)` checks all that it was sent since the last call. */
async function page(t, server, options) {
  const socket = await connect(t, server, options);
  const log = [];
  for (const event of events) socket.on(event, (...args) => log.push([event, ...args]));
  socket.hears = async (...expected) => {
    await until(() => log.length >= expected.length);
    await drained(socket);
    assert.deepEqual(log.splice(0), expected);
  };
  return socket;
}

const board = (text) => [...text].map((mark) => (mark === "." ? null : mark));
const turn = (text) => ["success-player-turn", board(text)];
const reset = ["success-reset-board"];
const notATurn = ["error-player-turn", "A turn adds one mark of your own to the board"];

let rooms = 0;
async function game(t, server, options, ...boards) {
  const [x, o] = await Promise.all([page(t, server, options), page(t, server, options)]);
  const id = `room ${rooms++}`;
  x.emit("create-room", id, 3);
  await x.hears(["success-create-room", "X"]);
  o.emit("join-room", id);
  await Promise.all([o.hears(["success-join-room", "O", 3]), x.hears(["opponent-joined-room"])]);
  const play = async (socket, text) => {
    socket.emit("player-turn", board(text), id);
    await Promise.all([x.hears(turn(text)), o.hears(turn(text))]);
  };
  for (const [i, text] of boards.entries()) await play(i % 2 ? o : x, text);
  return { x, o, id, play };
}

/** Cuts a page's network, and returns what mends it. */
function cut(socket) {
  socket.io.reconnection(false);
  socket.io.engine.close();
  return () => {
    const back = next(socket, "connect");
    socket.connect();
    return back;
  };
}

test("classic tic-tac-toe", { concurrency: 4 }, async (t) => {
  const server = await startServer(t, { env: { RATE_LIMITS: "off" } });
  const tests = [];
  const it = (name, run) => tests.push(t.test(name, run));
  const direct = { transports: ["websocket"] };

  for (const version of [2, 3, 4]) {
    it(`client ${version} plays, resets and leaves`, async (t) => {
      const { x, o, id, play } = await game(t, server, { version }, "X........", "X..O.....", "XX.O.....", "XX.OO....", "XXXOO....");
      o.emit("player-turn", board("XXXOOO..."), id);
      await o.hears(["error-player-turn", "The match is over"]);
      o.emit("reset-board", id);
      await Promise.all([x.hears(reset), o.hears()]);
      await play(x, "....X....");
      x.emit("leave-room", id);
      await Promise.all([o.hears(["opponent-leaved-room"]), x.hears()]);
      o.emit("create-room", id, 4);
      await o.hears(["success-create-room", "X"]);
    });
  }

  it("refuses in the words that pages expect", async (t) => {
    const { id } = await game(t, server);
    const p = await page(t, server);
    const { roomId } = await ok(await connect(t, server), "create-room", { game: "tictactoe" });
    for (const [args, expected] of [
      [["create-room", id, 3], "Room id is already in use"],
      [["create-room", roomId, 3], "Room id is already in use"],
      [["join-room", roomId], "Room doesn't exist"],
      [["join-room", id], "Room is full"],
      [["player-turn", board("X........"), "nowhere"], "Room doesn't exist"],
      [["create-room", "", 3], "A room id must be text or a number"],
      ...[2, 26, 3.5, "big", null].map((size) => [["create-room", "sized", size], "The board size must be from 3 to 25"]),
    ]) {
      p.emit(...args);
      await p.hears([`error-${args[0]}`, expected]);
    }
    p.emit("create-room", "alone", 3);
    p.emit("player-turn", board("X........"), "alone");
    p.emit("join-room", "alone");
    p.emit("reset-board", "alone");
    await p.hears(["success-create-room", "X"], ["error-player-turn", "Wait for other player to join"], ["error-join-room", "You are already in this room"]);
  });

  it("judges every turn, and lets no stranger in", async (t) => {
    const { x, o, id, play } = await game(t, server, {}, "X........");
    x.emit("player-turn", board("X........"), id); // a double click
    await x.hears(["error-player-turn", "It is not your turn"]);
    for (const text of ["X........", "XOO......", "XX.......", "XOX......"]) {
      o.emit("player-turn", board(text), id);
      await o.hears(notATurn);
    }
    for (const junk of [board("XO"), "XO.......", [1, 2], [["X", "O"], [null]], null]) {
      o.emit("player-turn", junk, id);
      await o.hears(["error-player-turn", 'A board is an array of "X", "O" or null for each cell']);
    }
    const stranger = await page(t, server);
    stranger.emit("player-turn", board("XO......."), id);
    stranger.emit("reset-board", id);
    stranger.emit("leave-room", id);
    stranger.emit("leave-room", []);
    await stranger.hears(
      ...["player-turn", "reset-board", "leave-room"].map((event) => [`error-${event}`, "You have no seat in this room"]),
      ["error-leave-room", "Room doesn't exist"],
    );
    await play(o, "XO.......");
  });

  it("echoes boards and sizes as they were sent", async (t) => {
    const [x, o] = await Promise.all([page(t, server, direct), page(t, server)]);
    const rows = (text) => text.match(/.../g).map((row) => board(row).map((mark) => mark ?? ""));
    x.emit("create-room", 42, "3");
    await x.hears(["success-create-room", "X"]);
    o.emit("join-room", "42");
    await o.hears(["success-join-room", "O", "3"]);
    x.emit("player-turn", rows("X........"), 42);
    await o.hears(["success-player-turn", rows("X........")]);
    o.emit("player-turn", rows("X.......O"), 42);
    const both = [["success-player-turn", rows("X........")], ["success-player-turn", rows("X.......O")]];
    await x.hears(["opponent-joined-room"], ...both);
    await cut(x)();
    await x.hears(reset, ...both);
  });

  it("catches up a page whose board is behind", async (t) => {
    const { x, o, id, play } = await game(t, server, {}, "X........", "XO.......");
    x.emit("player-turn", board("X...X...."), id);
    await Promise.all([x.hears(notATurn, reset, turn("X........"), turn("XO.......")), o.hears()]);

    // The echo of O's move reached X's page after it had cleared its board.
    x.emit("reset-board", id);
    x.emit("player-turn", board("XO..X...."), id);
    await Promise.all([x.hears(notATurn, reset), o.hears(reset)]);
    await play(x, "..X......");
  });

  it("plays on through a blip, with a move made meanwhile", async (t) => {
    const { x, o, id } = await game(t, server, direct, "X........");
    const mend = cut(x);
    o.emit("player-turn", board("XO......."), id);
    await o.hears(turn("XO......."));
    await mend();
    await x.hears(reset, turn("X........"), turn("XO......."));
  });

  it("honours a reset made while away", async (t) => {
    const { x, o, id } = await game(t, server, direct, "X........");
    const mend = cut(x);
    await until(() => !x.connected);
    x.emit("reset-board", id);
    await mend();
    await Promise.all([x.hears(reset, turn("X........"), reset), o.hears(reset)]);
  });

  it("tells a page of the arrival and the departure that it missed", async (t) => {
    const [x, o] = await Promise.all([page(t, server, direct), page(t, server)]);
    x.emit("create-room", "missed", 3);
    await x.hears(["success-create-room", "X"]);
    let mend = cut(x);
    o.emit("join-room", "missed");
    await o.hears(["success-join-room", "O", 3]);
    await mend();
    await x.hears(["opponent-joined-room"], reset);

    mend = cut(x);
    o.emit("leave-room", "missed");
    await o.hears();
    await mend();
    await x.hears(["opponent-leaved-room"]);
    await cut(x)();
    await x.hears();
  });

  it("takes a DISCONNECT packet for leaving", async (t) => {
    const { x, o } = await game(t, server, direct);
    x.disconnect();
    await o.hears(["opponent-leaved-room"]);
  });

  it("seats a native player opposite a classic one", async (t) => {
    const [x, native] = await Promise.all([page(t, server), player(t, server)]);
    const roomId = "mixed";
    x.emit("create-room", roomId, 3);
    await x.hears(["success-create-room", "X"]);
    await ok(native, "join-room", { roomId });
    x.emit("player-turn", board("X........"), roomId);
    await native.sees((s) => s.view.board[0] === "X");
    await ok(native, "player-turn", { roomId, move: { cell: 4 } });
    await ok(native, "reset-board", { roomId });
    await ok(native, "leave-room", { roomId });
    await x.hears(["opponent-joined-room"], turn("X........"), turn("X...O...."), reset, ["opponent-leaved-room"]);
  });

  await Promise.all(tests);
});

test("an unchanged page plays on through a crash", async (t) => {
  const server = await startServer(t);
  const { x, o, play } = await game(t, server, {}, "X........", "XO.......");
  const back = Promise.all([next(x, "connect"), next(o, "connect")]);
  await server.kill();
  await server.start();
  await back;
  await Promise.all([x, o].map((p) => p.hears(reset, turn("X........"), turn("XO......."))));
  await play(x, "XOX......");
});

test("a page that vanishes has left, and its id is freed", async (t) => {
  const server = await startServer(t, { env: { GRACE_PERIOD: "300ms" } });
  const { x, o, id } = await game(t, server, { transports: ["websocket"] });
  cut(x);
  await o.hears(["opponent-leaved-room"]);
  assert.equal((await ask(o, "create-room", id, 3)).ok, true);
});

test("CLASSIC_API=off closes the positional events", async (t) => {
  const socket = await connect(t, await startServer(t, { env: { CLASSIC_API: "off" } }));
  assert.match(await refused(socket, "create-room", "id", "bad_request"), /turned off/);
  await ok(socket, "create-room", { game: "tictactoe" });
});
