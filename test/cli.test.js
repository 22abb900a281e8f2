// The program: its commands, its start and its end.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import { test } from "node:test";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, next, until } from "./support/client.js";
import { run, startServer, tempDir } from "./support/server.js";

const noSignals = { skip: process.platform === "win32" && "Windows has no SIGTERM" };

async function listen(t, onConnection) {
  const listener = net.createServer(onConnection).listen(0, "127.0.0.1");
  await once(listener, "listening");
  cleanup(t, () => void listener.close());
  return String(listener.address().port);
}

test("help names the commands and the settings, and no secret", async () => {
  for (const args of [["--help"], ["-h"], ["help"]]) {
    const { code, output } = await run(args, { env: { ADMIN_TOKEN: "hush" } });
    assert.equal(code, 0);
    for (const word of ["health", "version", "--client-url", "CLIENT_URL"]) assert.ok(output.includes(word), word);
    assert.doesNotMatch(output, /hush/);
    assert.equal(output.match(/^ {2}parlor version/gm).length, 1);
  }
});

test("version", async () => {
  for (const args of [["version"], ["--version"]]) {
    const { code, output } = await run(args);
    assert.equal(code, 0);
    assert.match(output, /^parlor \S+ /);
  }
});

test("an unknown command or flag points to --help", async () => {
  for (const arg of ["helth", "--prot=1"]) {
    const { code, output } = await run([arg]);
    assert.equal(code, 2);
    assert.match(output, /(helth|-prot)[^]*--help/);
  }
});

test("a taken port is a clear error, and no data folder is made", async (t) => {
  const cwd = tempDir(t);
  const PORT = await listen(t);
  const { code, output } = await run([], { cwd, env: { PORT } });
  assert.equal(code, 1);
  assert.match(output, new RegExp(`${PORT}.*in use.*PORT`));
  assert.deepEqual(fs.readdirSync(cwd), []);
});

test("the probes answer", async (t) => {
  const server = await startServer(t);
  for (const route of ["/healthz", "/readyz"]) {
    const reply = await fetch(server.url + route);
    assert.deepEqual([reply.status, await reply.text()], [200, "ok\n"]);
  }
});

test("/socket.io is served without its slash, not redirected", async (t) => {
  const server = await startServer(t);
  const reply = await fetch(`${server.url}/socket.io?EIO=4&transport=polling`, { redirect: "manual" });
  assert.match(await reply.text(), /^0\{"sid"/);
});

test("health exits 0 only when it is answered", async (t) => {
  const server = await startServer(t);
  const PORT = String(server.port);
  assert.equal((await run(["health"], { env: { PORT } })).code, 0);
  assert.equal((await run(["health", "--port", PORT], { env: { HOST: undefined } })).code, 0);
  await server.stop();
  assert.equal((await run(["health"], { env: { PORT } })).code, 1);
});

test("health gives up on a listener that says nothing", async (t) => {
  const PORT = await listen(t, (socket) => socket.on("error", () => {}).resume());
  const { code, output } = await run(["health"], { env: { PORT } });
  assert.equal(code, 1);
  assert.match(output, /no answer/);
});

for (const transport of ["polling", "websocket"]) {
  test(`SIGTERM drains and exits 0, and a ${transport} client comes back by itself`, noSignals, async (t) => {
    const server = await startServer(t);
    const socket = await connect(t, server, { transports: [transport], auth: { token: "a-token-of-sixteen" } });
    const { roomId } = await ask(socket, "create-room", { game: "marbles" });
    const dropped = next(socket, "disconnect");
    assert.equal(await server.stop(), 0);
    assert.notEqual(await dropped, "io server disconnect");
    assert.doesNotMatch(server.logs(), /level=(WARN|ERROR)/);

    const back = next(socket, "room-state", (room) => room.roomId === roomId && room.players[0].connected);
    await server.start();
    assert.equal((await back).seat, 0);
  });
}

test("SIGINT exits 0, though a client has sent half a request", noSignals, async (t) => {
  const server = await startServer(t);
  const stalled = net.connect(server.port, "127.0.0.1").on("error", () => {});
  cleanup(t, () => stalled.destroy());
  stalled.write("POST /api/v1/create HTTP/1.1\r\nHost: x\r\n");
  await fetch(`${server.url}/healthz`);
  assert.equal(await server.stop("SIGINT"), 0);
});

/** Starts a server, and a request that holds up its stopping until the socket is closed. */
async function startHeldUp(t) {
  const token = "the-admin-token-of-a-test";
  const server = await startServer(t, { env: { ADMIN_TOKEN: token } });
  const request = net.connect(server.port, "127.0.0.1").on("error", () => {});
  cleanup(t, () => request.destroy());
  request.write(`POST /admin/api/rooms HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer ${token}\r\nContent-Length: 2\r\nExpect: 100-continue\r\n\r\n`);
  assert.match(String(await once(request, "data")), /100 Continue/, "the handler waits for the body");
  return { server, request };
}

test("a Ctrl-C that arrives twice, as under npm, counts once", noSignals, async (t) => {
  const { server, request } = await startHeldUp(t);
  server.stop("SIGINT");
  await server.waitForLog(/Parlor is stopping/);
  const exited = server.stop("SIGINT");
  request.destroy();
  assert.equal(await exited, 0);
});

test("a later Ctrl-C ends it at once", noSignals, async (t) => {
  const { server } = await startHeldUp(t);
  let code;
  await until(() => {
    server.stop("SIGINT").then((exited) => (code = exited));
    return code !== undefined;
  });
  assert.equal(code, null);
});
