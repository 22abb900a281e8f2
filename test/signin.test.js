// Sign-in, as real clients meet it. The claims and the key set's timing are tested in internal/door/signin.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { after, test } from "node:test";
import { exportJWK, generateKeyPair, UnsecuredJWT } from "jose";
import SockJS from "sockjs-client";
import WebSocket from "ws";
import { call, reserve, siteEnv, user } from "./support/backend.js";
import { cleanup } from "./support/cleanup.js";
import { connect, dial, next, patience, until } from "./support/client.js";
import { follow, newGame, play, post, stomp } from "./support/marbles.js";
import { ok, player, refused } from "./support/play.js";
import { run, startServer } from "./support/server.js";
import { sign, signInEnv } from "./support/signin.js";

const env = { ...signInEnv, STORE: "memory" };
const [open, closed] = await Promise.all([env, { ...env, AUTH_REQUIRED: "on" }].map((env) => startServer({ after }, { env })));

const now = () => Math.floor(Date.now() / 1000);
const guestToken = "a guest's own token";
/** Skew lets this claim pass for three seconds more. */
const nearlyExpired = () => ({ exp: now() - 27 });

/** Resolves to who the server takes a socket for. */
async function whoIs(socket, name) {
  const { room } = await ok(socket, "create-room", { game: "tictactoe", name });
  return { user: room.players[0].user, name: room.players[0].name };
}

/** Resolves to the code with which a connection is refused. */
async function refusal(t, server, options) {
  const error = await next(dial(t, server, options), options.version === 2 ? "error" : "connect_error");
  assert.match(error.message, /token|signed-in/);
  return error.data.code;
}

test("a token of 8 KiB signs in every client, wherever it can put one", async (t) => {
  const token = await sign({ sub: "auth0|ada", name: "Ada", groups: "g".repeat(6015) });
  assert.ok(token.length > 8150 && token.length <= 8192, String(token.length));
  const places = [{ query: { token } }, { extraHeaders: { authorization: `Bearer ${token}` } }, { auth: { token } }];
  for (const version of [2, 3, 4]) {
    for (const place of version === 2 ? places.slice(0, 2) : places) {
      for (const transport of ["polling", "websocket"]) {
        const socket = await connect(t, closed, { version, transports: [transport], ...place });
        assert.deepEqual(await whoIs(socket, "Mallory"), { user: "auth0|ada", name: "Ada" });
        socket.close();
      }
    }
  }
});

test("a refusal has a code, and the log has no token", async (t) => {
  const tokens = [
    ["token_expired", await sign({ sub: "ada", exp: now() - 60 })],
    ["token_invalid", await sign({ sub: "ada" }, Buffer.alloc(32))],
    ["token_invalid", await sign({ sub: "ada", exp: undefined })],
    ["token_invalid", new UnsecuredJWT({ sub: "ada", exp: now() + 60 }).encode()],
    ["token_invalid", (await sign({ sub: "ada" })).slice(0, 40)],
  ];
  for (const [code, token] of tokens) {
    for (const options of [{ auth: { token } }, { version: 3, auth: { token } }, { version: 2, query: { token } }]) {
      assert.equal(await refusal(t, open, options), code);
    }
  }
  assert.doesNotMatch(open.logs(), /eyJ/);
});

test("a gateway's key in every request signs nobody in, and makes no two guests one", async (t) => {
  const key = await sign({ role: "anon" });
  const options = { query: { token: "one key for every client" }, extraHeaders: { authorization: `Bearer ${key}` } };
  const [a, b] = [await connect(t, open, options), await connect(t, open, options)];
  const { roomId } = await ok(a, "create-room", { game: "tictactoe" });
  const { room } = await ok(b, "join-room", { roomId });
  assert.deepEqual(room.players.map((player) => player.user), [null, null]);
  await open.waitForLog(/as a guest.*needs a sub/);
});

test("a user is one player on every device, under the token's name", async (t) => {
  const phone = await user(t, open, "grace", { name: `Grace\n${"Hopper ".repeat(9)}` });
  const { roomId, token, room } = await ok(phone, "create-room", { game: "tictactoe" });
  assert.equal(token, "");
  assert.match(room.players[0].name, /^Grace ?Hopper.{10,20}$/);

  const laptop = await user(t, open, "grace", { name: "Grace" });
  assert.equal((await laptop.sees((state) => state.roomId === roomId)).seat, 0);
  assert.deepEqual(await whoIs(await user(t, open, "nameless"), "Chosen"), { user: "nameless", name: "Chosen" });
});

test("a guest cannot be a user, or pass for one", async (t) => {
  const sub = "a-user-id-as-long-as-a-token";
  const ada = await user(t, open, sub, { name: "Ada" });
  const { roomId } = await ok(ada, "create-room", { game: "tictactoe" });
  const token = await sign({ sub });
  for (const auth of [{ token: sub }, { pid: sub }, { token: guestToken, user: sub, sub }]) {
    const guest = await player(t, open, { auth });
    assert.equal((await ok(guest, "join-room", { roomId, spectate: true, name: "Ada", user: sub })).seat, null);
    await refused(guest, "join-room", { roomId, token }, "bad_request");
    await refused(guest, "my-matches", {}, "wrong_state");
    const heard = next(ada, "chat-message");
    await ok(guest, "chat", { roomId, text: "It is me" });
    assert.equal((await heard).user, null);
  }
  const heard = next(ada, "chat-message");
  await ok(ada, "chat", { roomId, text: "It is not" });
  assert.equal((await heard).user, sub);
});

test("a guest's token or pid does not change who is signed in", async (t) => {
  const guest = await player(t, open, { auth: { token: guestToken } });
  const { roomId } = await ok(guest, "create-room", { game: "tictactoe" });
  const token = await sign({ sub: "linus" });
  for (const options of [{ auth: { token, pid: guestToken } }, { auth: { token: guestToken }, query: { token } }]) {
    const socket = await player(t, open, options);
    await refused(socket, "join-room", { roomId, token: guestToken }, "bad_request");
    assert.equal((await ok(socket, "join-room", { roomId, spectate: true })).seat, null);
    assert.equal((await whoIs(socket)).user, "linus");
  }
});

test("a connection outlives its token, and a reconnection needs a fresh one", async (t) => {
  const stale = await sign({ sub: "ada", ...nearlyExpired() });
  let token = stale;
  const socket = await player(t, closed, { auth: (send) => send({ token }) });
  const webSocketFactory = () => new SockJS(`${closed.url}/game?token=${stale}`, null, { transports: ["xhr-polling"], timeout: patience });
  const listener = await stomp(t, closed, { webSocketFactory });
  await until(async () => (await fetch(`${closed.url}/api/v1?token=${stale}`)).status === 401);

  const { roomId } = await ok(socket, "create-room", { game: "tictactoe" });
  const bob = { player: "bob", authorization: `Bearer ${await sign({ sub: "bob" })}` };
  const states = await follow(listener, await newGame(closed, bob));
  await until(() => states.length > 0);
  assert.equal((await fetch(`${closed.url}/game/000/new/xhr?token=${stale}`, { method: "POST" })).status, 401);

  socket.io.engine.close();
  assert.equal((await next(socket, "connect_error")).data.code, "token_expired");
  token = await sign({ sub: "ada" });
  await next(socket.connect(), "room-state", (room) => room.roomId === roomId && room.seat === 0);
});

test("AUTH_REQUIRED turns guests away on every interface", async (t) => {
  for (const options of [{}, { auth: { token: guestToken } }, { auth: { pid: guestToken } }, { version: 3 }, { version: 2 }]) {
    assert.equal(await refusal(t, closed, options), "token_required");
  }
  assert.equal(await refusal(t, closed, { query: { token: await sign({}) } }), "token_invalid");

  assert.equal((await post(closed, { player: "ada", "player-token": guestToken }, "create")).status, 401);
  for (const route of ["/api/v1", "/game/info", "/game/000/guest/eventsource"]) assert.equal((await fetch(closed.url + route)).status, 401, route);
  const [error] = await once(new WebSocket(`${closed.url.replace("http", "ws")}/game/websocket`), "error");
  assert.match(error.message, /401/);
  await play(closed, { player: "ada", authorization: `Bearer ${await sign({ sub: "ada" })}` }, "create");
  await play(open, { player: "ada", authorization: `Bearer ${await sign({ sub: "ada", exp: 1 })}` }, "create");

  for (const route of ["/", "/healthz", "/readyz"]) assert.equal((await fetch(closed.url + route)).status, 200, route);
  assert.deepEqual(await run(["health"], { env: { PORT: String(closed.port) } }), { code: 0, output: "ok\n" });
});

test("classic tic-tac-toe lets a user in, and keeps their result", async (t) => {
  const [x, o] = await Promise.all(["x", "o"].map(async (sub) => connect(t, closed, { version: 2, query: { token: await sign({ sub }) } })));
  await next(x.emit("create-room", "classic", 3), "success-create-room");
  await next(o.emit("join-room", "classic"), "success-join-room");
  x.emit("leave-room", "classic");
  await next(o, "opponent-leaved-room");
  const { matches } = await ok(o, "my-matches", {});
  assert.deepEqual(matches.map(({ roomId, roster }) => [roomId, roster.map((player) => player.user)]), [["classic", ["x", "o"]]]);
});

test("without its settings, a JWT names nobody and nothing is kept or sent", async (t) => {
  const plain = await startServer(t, { env: { STORE: "memory", ADMIN_TOKEN: siteEnv.ADMIN_TOKEN } });
  const token = await sign({ sub: "ada", name: "Ada", role: "a claim that makes the token too long for a guest's" });
  assert.match((await next(dial(t, plain, { auth: { token } }), "connect_error")).message, /16 to 128/);
  const socket = await connect(t, plain, { query: { token }, extraHeaders: { authorization: `Bearer ${token}` } });
  assert.deepEqual(await whoIs(socket, "Guest"), { user: null, name: "Guest" });

  await call(plain, `DELETE /admin/api/room?id=${await reserve(plain, ["ada", "bob"])}`);
  assert.deepEqual((await call(plain, "GET /admin/api/matches")).body, { matches: [], cursor: null });
  assert.deepEqual((await call(plain, "GET /admin/api/webhooks")).body, { enabled: false, pending: 0, events: [], lastError: null });
  assert.equal((await call(plain, "POST /admin/api/webhooks/retry")).status, 501);
});

test("the settings list issuers and audiences, and choose the claim that names a player", async (t) => {
  for (const [AUTH_ISSUER, iss] of [["old, site", "site"], ["My Club", "My Club"]]) {
    const server = await startServer(t, { env: { ...siteEnv, STORE: "memory", AUTH_ISSUER, AUTH_AUDIENCE: "web app", AUTH_NAME_CLAIM: "nickname" } });
    const signed = async (claims) => ({ auth: { token: await sign({ sub: 42, iss, aud: "app", name: "Ada Lovelace", ...claims }) } });
    assert.deepEqual(await whoIs(await connect(t, server, await signed({ nickname: "Ada" })), "Typed"), { user: "42", name: "Ada" });
    assert.deepEqual(await whoIs(await connect(t, server, await signed({ nickname: "ada@site.example" })), "Typed"), { user: "42", name: "Typed" });
    assert.equal(await refusal(t, server, await signed({ iss: "elsewhere" })), "token_invalid");
    assert.equal(await refusal(t, server, await signed({ aud: "shop" })), "token_invalid");
  }
});

test("a client waits out a key set that is down, and each kind of key then works", async (t) => {
  const signers = await Promise.all(["RS256", "PS384", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"].map(async (alg) => ({ alg, ...(await generateKeyPair(alg)) })));
  const keys = await Promise.all(signers.map(async ({ alg, publicKey }) => ({ ...(await exportJWK(publicKey)), kid: alg, alg })));
  let up = false;
  const provider = http.createServer((_, response) => response.writeHead(up ? 200 : 503).end(JSON.stringify({ keys })));
  await once(provider.listen(0, "127.0.0.1"), "listening");
  cleanup(t, () => provider.close());
  const AUTH_JWKS_URL = `http://127.0.0.1:${provider.address().port}/keys?key=hush`;
  const server = await startServer(t, { env: { STORE: "memory", AUTH_JWKS_URL, AUTH_ISSUER: "site", AUTH_AUDIENCE: "parlor" } });
  const signed = async ({ alg, privateKey }, aud = "parlor") => ({ auth: { token: await sign({ sub: alg, iss: "site", aud }, privateKey, { alg, kid: alg }) } });

  const socket = dial(t, server, await signed(signers[0]));
  await next(socket.io, "reconnect_attempt");
  up = true;
  await next(socket, "connect");
  for (const signer of signers) assert.equal((await whoIs(await connect(t, server, await signed(signer)))).user, signer.alg);
  assert.equal(await refusal(t, server, await signed(signers[0], "shop")), "token_invalid");
  assert.match(server.logs(), /cannot fetch AUTH_JWKS_URL.*503/);
  assert.doesNotMatch(server.logs(), /hush/);
});
