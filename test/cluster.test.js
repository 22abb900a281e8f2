// Everything that one node does, with the players on different ones.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { Client } from "@stomp/stompjs";
import SockJS from "sockjs-client";
import { startBalancer } from "./support/balancer.js";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, next, until } from "./support/client.js";
import { onEachStore, startNodes } from "./support/cluster.js";
import { ok } from "./support/play.js";
import { tempDir } from "./support/server.js";
import { playGame, seat } from "./support/tables.js";

const metronome = `export default {
  title: "Metronome",
  players: { min: 3, max: 3 },
  setup: (ctx) => ({ ticks: [ctx.now] }),
  active: () => [],
  move: (state, seat, move, ctx) => ctx.illegal("Just listen"),
  deadline: (state) => state.ticks.at(-1) + 100,
  timeout(state, ctx) { state.ticks.push(ctx.now); },
  outcome: (state) => (state.ticks.length > 8 ? { winners: [] } : null),
  view: (state) => state,
};`;

onEachStore("three nodes", async (t, store) => {
  const games = tempDir(t);
  fs.writeFileSync(path.join(games, "metronome.js"), metronome);
  const nodes = await startNodes(t, store, 3, { GAMES_DIR: games });
  const balancer = await startBalancer(t, nodes);
  const oneOnEach = (t) => Promise.all(nodes.map((node) => connect(t, node)));

  await t.test("share a game", async (t) => playGame(await oneOnEach(t)));

  await t.test("judge a move by the stored room, however fast it follows the last", async (t) => {
    const sockets = await oneOnEach(t);
    const roomId = await seat(sockets, { size: 25 });
    for (let cell = 0; cell < 100; cell++) await ok(sockets[cell % 2], "player-turn", { roomId, move: { cell } });
  });

  await t.test("accept one of two moves that a player sends to two nodes", async (t) => {
    const auth = { token: "one player on two nodes" };
    const [here, there] = [await connect(t, nodes[0], { auth }), await connect(t, nodes[1], { auth })];
    const roomId = await seat([here, await connect(t, nodes[2])]);
    const replies = await Promise.all([here, there].map((socket, cell) => ask(socket, "player-turn", { roomId, move: { cell } })));
    assert.deepEqual(replies.map((reply) => reply.error?.code).sort(), ["not_your_turn", undefined]);
  });

  await t.test("share presence and room chat", async (t) => {
    const [x, o, watcher] = await oneOnEach(t);
    const roomId = await seat([x, o]);
    const watched = next(x, "room-state", (room) => room.spectators === 1 && room.players.every((player) => player.connected));
    await ok(watcher, "join-room", { roomId, spectate: true });
    await watched;

    const heard = [x, watcher].map((socket) => next(socket, "chat-message"));
    await ok(o, "chat", { roomId, text: "good luck" });
    for (const line of await Promise.all(heard)) assert.deepEqual([line.seat, line.text], [1, "good luck"]);

    o.close();
    await next(x, "room-state", (room) => !room.players[1].connected);
  });

  await t.test("share the lobby and its chat", async (t) => {
    const [host, visitor, latecomer] = await oneOnEach(t);
    const listed = next(visitor, "lobby-state", (lobby) => lobby.waiting.length > 0 && lobby.online.some(({ name }) => name === "host"));
    await ok(visitor, "watch-lobby", { name: "visitor" });
    await ok(host, "watch-lobby", { name: "host" });
    const { roomId } = await ok(host, "create-room", { game: "marbles", public: true });
    assert.equal((await listed).waiting[0].roomId, roomId);
    await until(async () => (await ok(latecomer, "list-rooms")).waiting.some((room) => room.roomId === roomId));

    const heard = next(visitor, "chat-message");
    await ok(host, "chat", { text: "anyone?" });
    assert.equal((await heard).text, "anyone?");
  });

  await t.test("pair players who ask for a quick match at once", async (t) => {
    const sockets = [...(await oneOnEach(t)), ...(await oneOnEach(t))];
    const replies = await Promise.all(sockets.map((socket) => ok(socket, "quick-match", { game: "tictactoe" })));
    const sizes = replies.map(({ roomId }) => replies.filter((reply) => reply.roomId === roomId).length);
    assert.deepEqual(sizes, Array(6).fill(2));
  });

  await t.test("make each bot move once, though all three hold the room", async (t) => {
    const [player, ...watchers] = await oneOnEach(t);
    let room;
    player.on("room-state", (state) => (room = state));
    const { roomId } = await ok(player, "create-room", { game: "tictactoe", options: { size: 9 } });
    for (const watcher of watchers) await ok(watcher, "join-room", { roomId, spectate: true });
    await ok(player, "add-bot", { roomId, level: "easy" });
    await until(() => room?.view);
    for (let round = 1; round <= 3; round++) {
      await ok(player, "player-turn", { roomId, move: { cell: room.view.board.indexOf(null) } });
      await until(() => room.view.board.filter((mark) => mark === "O").length === round);
      assert.deepEqual([room.view.board.filter(Boolean).length, room.active], [2 * round, [0]]);
    }
  });

  await t.test("fire each timer of a script game once", async (t) => {
    const [host, ...guests] = await oneOnEach(t);
    const finished = next(host, "room-state", (room) => room.outcome);
    const { roomId } = await ok(host, "create-room", { game: "metronome" });
    for (const guest of guests) await ok(guest, "join-room", { roomId });
    const { ticks } = (await finished).view;
    assert.ok(ticks.slice(1).every((tick, i) => tick >= ticks[i] + 100), `a timer fired early or twice: ${ticks}`);
    const { steps } = await ok(guests[1], "get-replay", { roomId });
    assert.deepEqual(steps.map((step) => step.view.ticks.length), [1, 2, 3, 4, 5, 6, 7, 8, 9]);
  });

  await t.test("echo each classic move once, in order", async (t) => {
    const [x, o] = await oneOnEach(t);
    const echoes = [x, o].map((socket) => {
      const boards = [];
      socket.on("success-player-turn", (board) => boards.push(board));
      return boards;
    });
    await next(x.emit("create-room", "classic", 3), "success-create-room");
    await Promise.all([next(x, "opponent-joined-room"), next(o.emit("join-room", "classic"), "success-join-room")]);
    const sent = [];
    for (const [turn, cell] of [0, 3, 1, 4, 2].entries()) {
      sent.push((sent.at(-1) ?? Array(9).fill(null)).with(cell, "XO"[turn % 2]));
      [x, o][turn % 2].emit("player-turn", sent.at(-1), "classic");
      await until(() => echoes.every((boards) => boards.length > turn));
    }
    x.emit("leave-room", "classic");
    await next(o, "opponent-leaved-room");
    assert.deepEqual(echoes, [sent, sent]);
  });

  for (const version of [2, 3, 4]) {
    await t.test(`serve ${version}.x clients by polling and upgrade, round robin`, async (t) => {
      const polling = await connect(t, balancer, { version, transports: ["polling"], reconnection: false });
      const upgraded = await connect(t, balancer, { version, reconnection: false });
      await until(() => upgraded.io.engine.transport.name === "websocket");
      await playGame([polling, upgraded]);
    });
  }

  for (const transport of ["xhr-polling", "xhr-streaming", "eventsource", "websocket"]) {
    await t.test(`serve REST, and STOMP over ${transport}, round robin`, async (t) => {
      const post = async (player, route, body) => {
        const reply = await fetch(`${balancer.url}/api/v1/${route}`, { method: "POST", headers: { player }, body: JSON.stringify(body) });
        assert.equal(reply.status, 200);
        return reply.text();
      };
      const id = (await post("ada", "create")).split(": ")[1];
      const states = [];
      const stomp = new Client({
        webSocketFactory: () => new SockJS(`${balancer.url}/game`, null, { transports: [transport], timeout: 30_000 }),
        reconnectDelay: 0,
        onConnect: () => stomp.subscribe(`/topic/gamestate/${id}`, (message) => states.push(JSON.parse(message.body))),
      });
      stomp.activate();
      cleanup(t, () => stomp.deactivate());
      await until(() => states.length === 1);

      await post("bob", `join/${id}`);
      await post("ada", `${id}/hide`, { count: 3 });
      await post("bob", `${id}/bet`, { count: 2 });
      await post("bob", `${id}/guess`, { guess: "ODD" });
      await until(() => states.length === 5);
      assert.deepEqual(
        states.map((state) => `${state.status} ${state.move} ${state.stake2}`),
        ["NEW HIDE 0", "IN_PROGRESS HIDE 10", "IN_PROGRESS BET 10", "IN_PROGRESS GUESS 10", "IN_PROGRESS HIDE 12"],
      );
    });
  }

  await t.test("judge a passed-on request's origin once", async () => {
    const polling = (node) => `${node.url}/socket.io/?EIO=4&transport=polling`;
    const { sid } = JSON.parse((await (await fetch(polling(nodes[0]))).text()).slice(1));
    const send = (headers) => fetch(`${polling(nodes[1])}&sid=${sid}`, { method: "POST", body: "40", headers });

    assert.equal((await send({ origin: "https://stranger.example" })).status, 403);
    assert.equal((await (await send({ "parlor-relay": "00 192.0.2.1:1" })).json()).message, "Session ID unknown");
    const reply = await send({ origin: "http://localhost:5173" });
    assert.equal(await reply.text(), "ok");
    assert.equal(reply.headers.get("access-control-allow-origin"), "http://localhost:5173");
    assert.equal(reply.headers.get("access-control-allow-credentials"), "true");
  });

  for (const node of nodes) assert.doesNotMatch(node.logs(), /ERROR/);
}, { always: true });
