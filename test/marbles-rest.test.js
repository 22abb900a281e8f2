import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import { ask, connect, next, until } from "./support/client.js";
import { follow, gameState, listGames, newGame, play, post, stomp } from "./support/marbles.js";
import { startServer } from "./support/server.js";

const s = await startServer({ after }, { env: { RATE_LIMITS: "off", CLIENT_URL: "https://app.example" } });

const listed = async (id) => (await listGames(s)).find((game) => game.gameId === id);

async function refused(who, path, body, message) {
  const { status, type, text } = await post(s, who, path, body);
  assert.equal(status, 400, text);
  assert.match(type, /^application\/json/);
  const error = JSON.parse(text);
  assert.deepEqual(Object.keys(error), ["status", "timestamp", "message"]);
  assert.equal(error.status, "BAD_REQUEST");
  assert.match(error.timestamp, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/);
  (message instanceof RegExp ? assert.match : assert.equal)(error.message, message);
}

test("every route gives its exact reply, and the list follows the game", async () => {
  const created = await post(s, "ada", "create");
  assert.match(created.type, /^text\/plain/);
  const [, id] = /^ada started a new game: ([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$/.exec(created.text);
  assert.deepEqual(await listed(id), gameState(id, { status: "NEW", player2: null, stake1: 0, stake2: 0 }));
  const joined = await post(s, "bob", `join/${id}`);
  assert.match(joined.type, /^application\/json/);
  assert.deepEqual(JSON.parse(joined.text), gameState(id));

  const second = { stake1: 8, stake2: 12 };
  const third = { stake1: 3, stake2: 17 };
  const won = { status: "ENDED", stake1: 0, stake2: 20, turn: "PLAYER_2", move: "GUESS", hidden: 2, bet: 9, winner: "bob" };
  for (const [who, route, body, reply, state] of [
    ["ada", "hide", { count: 3 }, "ada hid: 3 marbles", { turn: "PLAYER_2", move: "BET" }],
    ["bob", "bet", { count: 2 }, "bob bet: 2 marbles", { turn: "PLAYER_2", move: "GUESS" }],
    ["bob", "guess", { guess: "ODD" }, "bob guessed correctly", { ...second, turn: "PLAYER_2" }],
    ["bob", "hide", { count: "5" }, "bob hid: 5 marbles", { ...second, move: "BET" }],
    ["ada", "bet", '\uFEFF{"count": 1, "note": "x"}\r\n', "ada bet: 1 marbles", { ...second, move: "GUESS" }],
    ["ada", "guess", { guess: "even" }, "ada guessed incorrectly", third],
    ["ada", "hide", { count: 2 }, "ada hid: 2 marbles", { ...third, turn: "PLAYER_2", move: "BET" }],
    ["bob", "bet", { count: 9 }, "bob bet: 9 marbles", { ...third, turn: "PLAYER_2", move: "GUESS" }],
    ["bob", "guess", { guess: "EVEN" }, "PLAYER_2 won the game", won],
    ["bob", "restart", undefined, `bob restarted game: ${id}`, {}],
    ["ada", "hide", { count: 10 }, "ada hid: 10 marbles", { turn: "PLAYER_2", move: "BET" }],
    ["ada", "restart", undefined, `ada restarted game: ${id}`, {}],
  ]) {
    assert.equal(await play(s, who, `${id}/${route}`, body), reply);
    assert.deepEqual(await listed(id), gameState(id, state), reply);
  }
  assert.equal(await play(s, "bob", `${id}/quit`), `bob quit game: ${id}`);
  assert.equal(await listed(id), undefined);
});

test("a missing player header comes before everything else", async () => {
  for (const headers of [{}, { player: "  " }]) {
    for (const path of ["create", "join/x", "x/hide", "x/bet", "x/guess", "x/restart", "x/quit"]) {
      const { status, type, text } = await post(s, headers, path);
      assert.deepEqual([status, text], [400, `player header is missing${path === "create" ? "" : "."}`]);
      assert.match(type, /^text\/plain/);
    }
  }
});

test("refusals come in their order, and change nothing", async () => {
  // Each request is also wrong in every way that is checked later.
  for (const id of [randomUUID(), "hide", "x".repeat(200)]) {
    await refused("eve", `join/${id}`, undefined, `Game: ${id} does not exist`);
    for (const route of ["hide", "bet", "guess", "restart", "quit"]) await refused("eve", `${id}/${route}`, "{", `Game: ${id} does not exist`);
  }

  const id = await newGame(s, "ada");
  const notInProgress = async (who) => {
    await refused(who, `${id}/hide`, { count: 0 }, `Game: ${id} is not in progress`);
    await refused(who, `${id}/bet`, { count: 0 }, `Game ${id} is not in progress`);
    await refused(who, `${id}/guess`, { guess: "?" }, `Game: ${id} is not in progress`);
  };
  const closedToOthers = async () => {
    await refused("eve", `${id}/restart`, undefined, `Can't restart as eve is not playing the game: ${id}`);
    await refused("eve", `${id}/quit`, undefined, `eve is not playing the game: ${id}`);
  };
  const full = async () => {
    for (const who of ["ada", "bob", "eve"]) await refused(who, `join/${id}`, undefined, `Game: ${id} is already in progress`);
  };
  await notInProgress("ada");
  await notInProgress("eve");
  await closedToOthers();
  await refused("ada", `join/${id}`, undefined, /another name/);
  await refused("ada", `${id}/restart`, undefined, /second player/);

  await play(s, "bob", `join/${id}`);
  await full();
  await closedToOthers();
  for (const who of ["ada", "bob", "eve"]) await refused(who, `${id}/bet`, { count: 0 }, "Invalid move. Current move is: HIDE");
  for (const who of ["bob", "eve", "Ada"]) await refused(who, `${id}/hide`, { count: 0 }, "Invalid turn. Waiting for ada to play");
  for (const body of [{ count: 0 }, { count: -1 }, { count: 11 }, { count: 1.5 }, { count: 1e30 }, { count: null }, {}]) {
    await refused("ada", `${id}/hide`, body, "Invalid count. Can only hide marbles >0 and <=10");
  }
  for (const body of [undefined, "count=3", "[3]", '{"count": 3} x', { count: "three" }]) await refused("ada", `${id}/hide`, body, /must be JSON/);
  await refused("ada", `${id}/hide`, { count: 1, padding: "x".repeat(5000) }, /larger than/);
  assert.deepEqual(await listed(id), gameState(id));

  await play(s, "ada", `${id}/hide`, { count: 4 });
  await refused("bob", `${id}/guess`, { guess: "ODD" }, "Invalid move. Current move is: BET");
  await play(s, "bob", `${id}/bet`, { count: 1 });
  await refused("ada", `${id}/hide`, { count: 1 }, "Invalid move. Current move is: GUESS");
  await refused("ada", `${id}/guess`, { guess: "?" }, "Invalid turn. Waiting for bob to play");
  for (const body of [{ guess: "MAYBE" }, {}]) await refused("bob", `${id}/guess`, body, /ODD or EVEN/);
  await play(s, "bob", `${id}/guess`, { guess: "ODD" });
  await refused("bob", `${id}/hide`, { count: 7 }, "Invalid count. Can only hide marbles >0 and <=6");
  await play(s, "bob", `${id}/hide`, { count: 1 });
  await refused("ada", `${id}/bet`, { count: 15 }, "Invalid count. Can only bet marbles >0 and <=14");
  await play(s, "ada", `${id}/bet`, { count: 14 });
  assert.equal(await play(s, "ada", `${id}/guess`, { guess: "ODD" }), "PLAYER_1 won the game");
  await notInProgress("bob");
  await full();
});

test("other paths and methods are refused in the same shape", async () => {
  for (const [method, path, status] of [
    ["POST", "/x/steal", "NOT_FOUND"],
    ["GET", "/a/b/c", "NOT_FOUND"],
    ["GET", "/create", "METHOD_NOT_ALLOWED"],
    ["POST", "", "METHOD_NOT_ALLOWED"],
  ]) {
    const response = await fetch(`${s.url}/api/v1${path}`, { method, headers: { player: "ada" } });
    assert.deepEqual([response.status, (await response.json()).status], [status === "NOT_FOUND" ? 404 : 405, status]);
  }
  assert.ok(Array.isArray(await (await fetch(`${s.url}/api/v1/`, { redirect: "error" })).json()));
});

test("of requests made at once, one takes effect", async () => {
  const id = await newGame(s, "ada");
  const accepted = async (requests) => (await Promise.all(requests)).filter((reply) => reply.status === 200).length;
  assert.equal(await accepted(["bob", "bob", "bob", "eve", "eve"].map((who) => post(s, who, `join/${id}`))), 1);
  assert.equal(await accepted([1, 2, 3, 4].map((count) => post(s, "ada", `${id}/hide`, { count }))), 1);
});

test("a player-token guards its seat, and no name stands in for it", async () => {
  const token = randomUUID();
  const ada = { player: "ada", "player-token": token };
  const id = await newGame(s, ada);
  await refused("ada", `join/${id}`, undefined, /another name/);
  await refused({ ...ada, player: "bob" }, `join/${id}`, undefined, /already in/);
  await play(s, token.slice(0, 32), `join/${id}`);

  for (const impostor of ["ada", { player: "ada", "player-token": randomUUID() }]) {
    await refused(impostor, `${id}/hide`, { count: 1 }, "Invalid turn. Waiting for ada to play");
    await refused(impostor, `${id}/restart`, undefined, /is not playing/);
    await refused(impostor, `${id}/quit`, undefined, /is not playing/);
  }
  await refused({ player: "ada", "player-token": "short" }, `${id}/hide`, { count: 1 }, /16 to 128/);
  await play(s, ada, `${id}/hide`, { count: 1 });

  // A name is public, so the same text must be worth nothing as a token.
  await refused({ player: "x", "player-token": token.slice(0, 32) }, `${id}/bet`, { count: 1 }, /^Invalid turn/);
  assert.ok(!JSON.stringify(await listGames(s)).includes(token) && !s.logs().includes(token));
});

test("names stay text, in whichever encoding they come", async () => {
  const utf8 = (name) => Buffer.from(name).toString("latin1"); // fetch sends a byte for each character
  const odd = '<b>"%41\\ 名前 🎉';
  const id = await newGame(s, "José");
  await refused(utf8("José"), `join/${id}`, undefined, /another name/);
  assert.deepEqual(JSON.parse(await play(s, utf8(odd), `join/${id}`)), gameState(id, { player1: "José", player2: odd }));
  assert.equal(await play(s, utf8("José"), `${id}/hide`, { count: 1 }), "José hid: 1 marbles");
  assert.equal(await play(s, utf8(odd), `${id}/bet`, { count: 1 }), `${odd} bet: 1 marbles`);

  assert.equal((await listed(await newGame(s, utf8("é".repeat(32))))).player1, "é".repeat(32));
  await refused("x".repeat(33), "create", undefined, /32 characters/);
});

test("a browser on an allowed origin gets in, and any other gets 403", async () => {
  const preflight = await fetch(`${s.url}/api/v1/create`, {
    method: "OPTIONS",
    headers: {
      origin: "https://app.example",
      "access-control-request-method": "POST",
      "access-control-request-headers": "content-type,player,player-token",
    },
  });
  assert.ok(preflight.ok);
  assert.equal(preflight.headers.get("access-control-allow-origin"), "https://app.example");
  assert.deepEqual(preflight.headers.get("access-control-allow-headers").toLowerCase().split(/, */), ["content-type", "player", "player-token"]);

  for (const route of ["GET /api/v1", "POST /api/v1/create", "GET /game/info", "POST /game/0/origins/xhr"]) {
    const [method, path] = route.split(" ");
    const from = (origin) => fetch(s.url + path, { method, headers: { origin, player: "ada" } });
    assert.equal((await from("https://other.example")).status, 403, route);
    const { status, headers } = await from("https://app.example");
    assert.deepEqual([status, headers.get("access-control-allow-credentials")], [200, "true"], route);
  }
});

test("a native player joins a REST game, a spectator watches, and all see every move", async (t) => {
  const roomId = await newGame(s, "ada");
  const states = await follow(await stomp(t, s), roomId);
  const [player, watcher] = await Promise.all([connect(t, s), connect(t, s)]);
  assert.equal((await ask(watcher, "join-room", { roomId, spectate: true })).ok, true);
  assert.equal((await ask(player, "join-room", { roomId })).seat, 1);
  await refused("Player 2", `${roomId}/quit`, undefined, /is not playing/);

  const seen = async (phase, act) => {
    const views = [player, watcher].map((socket) => next(socket, "room-state", (room) => room.view?.phase === phase));
    await act();
    return (await Promise.all(views)).map(({ view }) => [view.hidden, view.bet]);
  };
  const move = (move) => async () => assert.equal((await ask(player, "player-turn", { roomId, move })).ok, true);
  assert.deepEqual(await seen("bet", () => play(s, "ada", `${roomId}/hide`, { count: 7 })), [[null, null], [null, null]]);
  assert.deepEqual(await seen("guess", move({ bet: 4 })), [[null, 4], [null, null]]);
  await seen("hide", move({ guess: "odd" }));
  await seen("bet", move({ hide: 5 }));
  await seen("hide", () => ask(player, "reset-board", { roomId }));
  await ask(player, "leave-room", { roomId });

  await until(() => states.at(-1).status === "ENDED");
  const game = (changes) => gameState(roomId, { player2: "Player 2", ...changes });
  assert.deepEqual(states, [
    game({ status: "NEW", player2: null, stake1: 0, stake2: 0 }),
    game(),
    game({ turn: "PLAYER_2", move: "BET" }),
    game({ turn: "PLAYER_2", move: "GUESS" }),
    game({ stake1: 6, stake2: 14, turn: "PLAYER_2" }),
    game({ stake1: 6, stake2: 14, move: "BET" }),
    game(),
    game({ status: "ENDED" }),
  ]);
  assert.equal(await listed(roomId), undefined);
});

test("quitting in mid-round gives away neither count, and closes the room for native players", async (t) => {
  const roomId = await newGame(s, "ada");
  const bob = await connect(t, s);
  await ask(bob, "join-room", { roomId, name: "bob" });
  await play(s, "ada", `${roomId}/hide`, { count: 7 });
  await ask(bob, "player-turn", { roomId, move: { bet: 9 } });
  const states = await follow(await stomp(t, s), roomId);
  assert.equal((await ask(bob, "get-replay", { roomId, match: 1 })).ok, false);

  const closed = next(bob, "room-closed");
  await play(s, "ada", `${roomId}/quit`);
  await Promise.all([closed, until(() => states.length === 2)]);
  const round = { turn: "PLAYER_2", move: "GUESS" };
  assert.deepEqual(states, [gameState(roomId, round), gameState(roomId, { ...round, status: "ENDED" })]);
});

test("rooms made natively do not exist for REST or STOMP", async (t) => {
  const [roomId, token] = [randomUUID(), randomUUID()];
  const [host, guest] = await Promise.all([connect(t, s, { auth: { token } }), connect(t, s)]);
  assert.equal((await ask(host, "create-room", { game: "marbles", roomId, public: true })).ok, true);
  const client = await stomp(t, s);
  const states = await follow(client, roomId);
  await refused("bob", `join/${roomId}`, undefined, `Game: ${roomId} does not exist`);
  assert.equal((await ask(guest, "join-room", { roomId })).ok, true);
  for (const route of ["hide", "restart", "quit"]) {
    await refused({ player: "ada", "player-token": token }, `${roomId}/${route}`, { count: 1 }, `Game: ${roomId} does not exist`);
  }
  assert.equal(await listed(roomId), undefined);
  await follow(client, randomUUID()); // a round trip, behind anything sent so far
  assert.deepEqual(states, []);
});

test("a game and its subscriber carry on after kill -9", async (t) => {
  const server = await startServer(t);
  const ada = { player: "ada", "player-token": randomUUID() };
  const id = await newGame(server, ada, "bob");
  const states = [];
  const client = await stomp(t, server, { transport: "websocket", reconnectDelay: 50 });
  client.onConnect = () => client.subscribe(`/topic/gamestate/${id}`, (message) => states.push(JSON.parse(message.body)));
  await play(server, ada, `${id}/hide`, { count: 10 });
  await play(server, "bob", `${id}/bet`, { count: 3 });

  await server.kill();
  await server.start();
  await until(() => states.length > 0);
  assert.equal((await post(server, "ada", `${id}/quit`)).status, 400);
  assert.equal(await play(server, "bob", `${id}/guess`, { guess: "ODD" }), "PLAYER_1 won the game");
  await until(() => states.length === 2);
  const round = { turn: "PLAYER_2", move: "GUESS" };
  const won = gameState(id, { ...round, status: "ENDED", stake1: 20, stake2: 0, hidden: 10, bet: 3, winner: "ada" });
  assert.deepEqual(states, [gameState(id, round), won]);
  assert.deepEqual(await listGames(server), [won]);
  assert.equal(await server.stop(), 0);
});

test("a flood is answered 429 in the same shape", async (t) => {
  const server = await startServer(t, { env: { STORE: "memory" } });
  let reply;
  for (let sent = 0; sent < 5000 && reply?.status !== 429; sent++) reply = await post(server, "ada", "create");
  assert.deepEqual([reply.status, JSON.parse(reply.text).status], [429, "TOO_MANY_REQUESTS"]);
});

test("CLASSIC_API=off closes REST and STOMP", async (t) => {
  const server = await startServer(t, { env: { CLASSIC_API: "off" } });
  for (const route of ["GET /api/v1", "POST /api/v1/create", "GET /game/info", "GET /game/websocket", "POST /game/0/a/xhr"]) {
    const [method, path] = route.split(" ");
    assert.equal((await fetch(server.url + path, { method, headers: { player: "ada" } })).status, 404, route);
  }
});
