// What an operator sees: the admin API, its page and the metrics.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import WebSocket from "ws";
import { accessibilityFaults, openBrowser, openPage } from "./support/browser.js";
import { ask, connect, next, until } from "./support/client.js";
import { startServer, tempDir } from "./support/server.js";

const token = "sésame-0123456789";
const guarded = ["/metrics", "/admin/api/rooms", "/admin/api/room?id=r", "/admin/api/games", "/admin/api/backup", "/admin/api/nothing"];

const start = (t, env) => startServer(t, { env: { ADMIN_TOKEN: token, STORE: "memory", ...env } });

function call(server, route, { bearer = token, method, headers } = {}) {
  const authorization = `Bearer ${Buffer.from(bearer).toString("latin1")}`;
  return fetch(server.url + route, { method, headers: { authorization, ...headers } });
}

const json = async (...args) => (await call(...args)).json();

/** Starts marbles in which ada has hidden 7. */
async function marbles(t, server, roomId, name = "ada") {
  const [ada, bob] = [await connect(t, server), await connect(t, server)];
  await ask(ada, "create-room", { game: "marbles", roomId, name, password: "hush" });
  await ask(bob, "join-room", { roomId, name: "bob", password: "hush" });
  assert.ok((await ask(ada, "player-turn", { roomId, move: { hide: 7 } })).ok);
  return ada;
}

function gamesDir(t) {
  const dir = tempDir(t);
  fs.writeFileSync(path.join(dir, "broken.js"), "export default {\n  title: ,\n};\n");
  return dir;
}

test("while ADMIN_TOKEN is unset, nothing opens", async (t) => {
  const server = await start(t, { ADMIN_TOKEN: undefined });
  for (const route of guarded) {
    for (const bearer of ["", token]) assert.equal((await call(server, route, { bearer })).status, 401, route);
  }
});

test("only the token opens it, and no reply has CORS headers", async (t) => {
  const server = await start(t, { CLIENT_URL: "*" });
  const headers = { origin: "https://any.example", "access-control-request-method": "GET" };
  for (const route of guarded) {
    const refused = [
      await fetch(server.url + route, { headers }),
      await fetch(server.url + route, { headers, method: "OPTIONS" }),
      await call(server, route, { headers, bearer: token.slice(0, -1) }),
    ];
    const opened = await call(server, route, { headers });
    assert.deepEqual(refused.map((reply) => reply.status), [401, 401, 401], route);
    assert.notEqual(opened.status, 401, route);
    for (const reply of [...refused, opened]) assert.doesNotMatch(String([...reply.headers.keys()]), /access-control/);
  }
  assert.doesNotMatch(server.logs(), /0123456/);
});

test("the token cannot be found by trying, and a guesser locks out nobody else", async (t) => {
  const server = await start(t, { TRUSTED_PROXIES: "127.0.0.1" });
  for (let i = 0; i < 30; i++) assert.equal((await call(server, "/admin/api/games")).status, 200);
  const headers = { "x-forwarded-for": "192.0.2.1" };
  const guess = async (bearer) => (await call(server, "/admin/api/games", { bearer, headers })).status;
  let tries = 0;
  while ((await guess("wrong")) === 401) assert.ok(++tries < 30);
  await until(async () => (await guess("wrong")) === 429 && (await guess(token)) === 429);
  assert.equal((await call(server, "/admin/api/games")).status, 200);
});

test("rooms are listed in pages, private ones included", async (t) => {
  const server = await start(t);
  const socket = await connect(t, server);
  const ids = ["..", "a/b?c#d", "e f", "g", "ü"];
  for (const roomId of ids) await ask(socket, "create-room", { game: "tictactoe", roomId });
  const seen = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await json(server, `/admin/api/rooms?${new URLSearchParams({ limit: 2, cursor })}`);
    assert.equal(page.total, 5);
    seen.push(page.rooms.map((room) => room.roomId));
    ({ cursor } = page);
  }
  assert.deepEqual(seen, [ids.slice(0, 2), ids.slice(2, 4), ids.slice(4)]);
  for (const id of ids) assert.equal((await json(server, `/admin/api/room?${new URLSearchParams({ id })}`)).roomId, id);
  for (const route of ["rooms?limit=0", "rooms?limit=x", "rooms?limit=501", "room"]) {
    assert.equal((await call(server, `/admin/api/${route}`)).status, 400, route);
  }
});

test("a search reads one page at a time, and finds a code at once", async (t) => {
  const server = await start(t);
  const socket = await connect(t, server);
  for (const [roomId, name] of [["A", "Zoe\u0308"], ["B", "bob"], ["C", "zoë b"], ["V8NBSH", "vi"]]) {
    await ask(socket, "create-room", { game: "tictactoe", roomId, name });
  }
  async function pages(find, cursor = "") {
    const page = await json(server, `/admin/api/rooms?${new URLSearchParams({ find, cursor, limit: 2 })}`);
    return [page.rooms.map((room) => room.roomId), ...(page.cursor ? await pages(find, page.cursor) : [])];
  }
  assert.deepEqual(await pages("ZOË"), [["A"], ["C"]]);
  assert.deepEqual(await pages("8nb"), [[], ["V8NBSH"]]);
  for (const code of ["v8nbsh", " v8n bsh "]) assert.deepEqual(await pages(code), [["V8NBSH"], []]);
  for (const text of ["nobody", "x".repeat(5000), "\0"]) assert.deepEqual(await pages(text), [[], []]);
});

test("an admin sees what a spectator sees, and may close the room", async (t) => {
  const server = await start(t);
  const ada = await marbles(t, server, "r");
  const { room } = await ask(await connect(t, server), "join-room", { roomId: "r", password: "hush", spectate: true });
  const seen = await json(server, "/admin/api/room?id=r");
  assert.deepEqual({ ...seen, now: 0 }, { ...room, now: 0 });
  assert.equal(seen.view.hidden, null);

  const closed = next(ada, "room-closed");
  assert.equal((await call(server, "/admin/api/room?id=r", { method: "DELETE" })).status, 200);
  assert.deepEqual(await closed, { roomId: "r", reason: "closed", seat: 0, game: "marbles", outcome: null, roster: [] });
  for (const method of ["GET", "DELETE"]) {
    const reply = await call(server, "/admin/api/room?id=r", { method });
    assert.deepEqual([reply.status, (await reply.json()).error.code], [404, "room_not_found"]);
  }
});

test("script games are listed with their load errors", async (t) => {
  const { games } = await json(await start(t, { GAMES_DIR: gamesDir(t) }), "/admin/api/games");
  assert.deepEqual(games.map((game) => game.name), ["broken"]);
  assert.match(games[0].error, /broken\.js:2/);
});

test("only the embedded store has a backup", async (t) => {
  assert.equal((await call(await start(t), "/admin/api/backup")).status, 501);
  const reply = await call(await start(t, { STORE: "embedded" }), "/admin/api/backup");
  assert.equal(reply.headers.get("content-type"), "application/x-tar");
  assert.equal(Buffer.from(await reply.arrayBuffer()).toString("latin1", 257, 262), "ustar");
});

test("metrics count what happened, under labels that no client chooses", async (t) => {
  const server = await start(t);
  const ada = await marbles(t, server, "invented");
  await ask(ada, "player-turn", { roomId: "invented", move: { hide: 1 } });
  await ask(ada, "create-room", { game: "invented" });
  await ask(ada, "invented");
  const rude = new WebSocket(`${server.url.replace("http", "ws")}/socket.io/?EIO=4&transport=websocket`);
  rude.on("open", () => rude.send("not a packet"));

  const text = await until(async () => {
    const scrape = await (await call(server, "/metrics")).text();
    return scrape.includes('{cause="protocol_error"} 1') && scrape.includes('parlor_connections{protocol="socketio"} 2') && scrape;
  });
  for (const line of [
    'parlor_connections{protocol="stomp"} 0',
    "parlor_rooms 1",
    'parlor_moves_total{game="marbles"} 1',
    'parlor_refusals_total{code="not_your_turn"} 1',
    'parlor_refusals_total{code="unknown_game"} 1',
    'parlor_dropped_clients_total{cause="protocol_error"} 1',
  ]) {
    assert.ok(text.includes(`\n${line}\n`), line);
  }
  assert.ok(Number(/^parlor_commit_seconds_count (\d+)/m.exec(text)[1]) >= 3);
  assert.doesNotMatch(text, /invented/);
});

test("the page signs in, shows names as text, and closes a room", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await start(t, { GAMES_DIR: gamesDir(t) });
  const [roomId, name] = ["<b>room</b>", "<img src=x onerror=alert(1)>"];
  const ada = await marbles(t, server, roomId, name);
  const page = await openPage(t, browser);
  const signIn = async (text) => {
    await page.getByLabel("Admin token").fill(text);
    await page.getByRole("button", { name: "Sign in" }).click();
  };

  await page.goto(`${server.url}/admin`);
  await signIn("wrong");
  await page.getByText("That is not the ADMIN_TOKEN").waitFor();
  await signIn(token);
  await page.getByRole("cell", { name: `${name}, bob` }).waitFor();
  await page.getByText(/broken\.js:2/).waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);

  await page.getByRole("button", { name: roomId }).click();
  await page.getByText('"hidden": null').waitFor();
  page.once("dialog", (dialog) => dialog.accept());
  const closed = next(ada, "room-closed");
  await page.getByRole("button", { name: "Close this room" }).click();
  await closed;
  await page.getByText("No rooms at the moment.").waitFor();
  assert.deepEqual(page.problems.filter((problem) => !problem.includes("401")), []);
});
