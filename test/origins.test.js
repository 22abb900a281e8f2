// Who is let in: origins, CORS, and clients behind a proxy.
import assert from "node:assert/strict";
import { test } from "node:test";
import WebSocket from "ws";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, until } from "./support/client.js";
import { startServer } from "./support/server.js";

const polling = "/socket.io/?EIO=4&transport=polling";
const websocket = "/socket.io/?EIO=4&transport=websocket";

const start = (t, env) => startServer(t, { env: { STORE: "memory", ...env } });

/** Resolves to the status with which a WebSocket upgrade is answered. */
function upgrade(t, server, route, headers) {
  const socket = new WebSocket(server.url.replace("http", "ws") + route, { headers });
  cleanup(t, () => socket.terminate());
  return new Promise((resolve, reject) => {
    socket.on("open", () => resolve({ status: 101, socket }));
    socket.on("unexpected-response", (_request, response) => resolve({ status: response.statusCode }));
    socket.on("error", reject);
  });
}

async function assertAllowed(server, origin) {
  const reply = await fetch(server.url + polling, { headers: { origin } });
  assert.equal(reply.status, 200, origin);
  assert.equal(reply.headers.get("access-control-allow-origin"), origin);
  assert.equal(reply.headers.get("access-control-allow-credentials"), "true");
}

const statusFor = async (server, origin) => (await fetch(server.url + polling, { headers: { origin } })).status;

test("CLIENT_URL matches the origins it means, in place of loopback", async (t) => {
  const server = await start(t, {
    CLIENT_URL: "https://slash.example/, https://path.example/play,  https://port.example:443,HTTPS://Caps.Example, bare.example",
  });
  for (const name of ["slash", "path", "port", "caps", "bare"]) await assertAllowed(server, `https://${name}.example`);
  await assertAllowed(server, server.url);
  assert.equal(await statusFor(server, "http://localhost:5173"), 403);
  assert.equal(await statusFor(server, "http://slash.example"), 403);
});

test("CLIENT_URL lets in a page from a file, and a domain's subdomains", async (t) => {
  const server = await start(t, { CLIENT_URL: "https://*.game.example,null" });
  for (const origin of ["null", "https://pr-7.game.example"]) await assertAllowed(server, origin);
  assert.equal(await statusFor(server, "https://mygame.example"), 403);
});

test("under * the origin is echoed, with credentials", async (t) => {
  await assertAllowed(await start(t, { CLIENT_URL: "*" }), "https://any.example");
});

test("a foreign origin gets 403 on every route, and the log names CLIENT_URL", async (t) => {
  const server = await start(t);
  const origin = "https://foreign.example";
  await assertAllowed(server, "http://localhost:5173");
  for (const route of [polling, "/", "/healthz", "/metrics", "/admin/api/rooms", "/api/v1", "/game/info"]) {
    for (const method of ["GET", "POST", "OPTIONS"]) {
      const reply = await fetch(server.url + route, { method, headers: { origin } });
      assert.equal(reply.status, 403, `${method} ${route}`);
      assert.equal(reply.headers.get("access-control-allow-origin"), null);
    }
  }
  for (const route of [websocket, "/game", "/game/0/abc/websocket"]) {
    assert.equal((await upgrade(t, server, route, { origin })).status, 403, route);
  }
  await server.waitForLog(/CLIENT_URL.*foreign\.example/);
});

test("preflights allow the headers that clients send", async (t) => {
  const server = await start(t);
  const asked = "authorization,content-type,player,player-token";
  const reply = await fetch(`${server.url}/api/v1/create`, {
    method: "OPTIONS",
    headers: { origin: "http://localhost:5173", "access-control-request-method": "POST", "access-control-request-headers": asked },
  });
  assert.equal(reply.status, 204);
  assert.equal(reply.headers.get("access-control-allow-headers"), asked);
});

/** Opens WebSockets that claim to come from one address, until one is refused. */
async function fill(t, server, address, most) {
  const sockets = [];
  while (sockets.length < most) {
    const { socket, status } = await upgrade(t, server, websocket, { "x-forwarded-for": address });
    if (!socket) return { sockets, status };
    sockets.push(socket);
  }
  return { sockets };
}

const perAddress = 500;

test("behind a trusted proxy, each client address has its own connections", async (t) => {
  const server = await start(t, { TRUSTED_PROXIES: "127.0.0.0/8" });
  const { sockets, status } = await fill(t, server, "192.0.2.1", perAddress + 1);
  assert.deepEqual([sockets.length, status], [perAddress, 429]);
  assert.equal((await fill(t, server, "192.0.2.2, 192.0.2.1", 1)).status, 429, "a client cannot name its own address");

  const other = await connect(t, server, { extraHeaders: { "x-forwarded-for": "192.0.2.2" } });
  assert.ok((await ask(other, "list-games")).ok);
  sockets[0].terminate();
  await until(async () => (await fill(t, server, "192.0.2.1", 1)).sockets.length);
});

test("without TRUSTED_PROXIES the header is ignored, and the log says so", async (t) => {
  const server = await start(t);
  await fill(t, server, "192.0.2.1", perAddress);
  assert.equal((await fill(t, server, "192.0.2.2", 1)).status, 429);
  await server.waitForLog(/X-Forwarded.*TRUSTED_PROXIES/);
});

test("RATE_LIMITS=off lifts the limit", async (t) => {
  const server = await start(t, { RATE_LIMITS: "off" });
  assert.equal((await fill(t, server, "192.0.2.1", perAddress + 1)).sockets.length, perAddress + 1);
});
