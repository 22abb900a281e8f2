// Settings as people really write them, through the real binary.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cleanup } from "./support/cleanup.js";
import { ask, connect } from "./support/client.js";
import { sharedStores } from "./support/cluster.js";
import { root, run, startServer, tempDir } from "./support/server.js";

function folderWith(t, dotEnv) {
  const cwd = tempDir(t);
  fs.writeFileSync(path.join(cwd, ".env"), dotEnv);
  return cwd;
}

async function handshake(server, headers) {
  const reply = await fetch(`${server.url}/socket.io/?EIO=4&transport=polling`, { headers });
  return reply.ok ? JSON.parse((await reply.text()).slice(1)) : reply.status;
}

async function opensMetrics(server, token) {
  return (await fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${token}` } })).ok;
}

const clean = "MAX_PAYLOAD=4321\n# a comment\nPING_INTERVAL=30\nADMIN_TOKEN=xTv$27WORD-and-more\nCLIENT_URL= # none yet\n";
const windows = clean.replaceAll("\n", "\r\n");

for (const [form, bytes] of Object.entries({
  "a clean file": clean,
  "a BOM": `\uFEFF${clean}`,
  CRLF: windows,
  "shared with another program": `[app]\n${clean}KEY="-----BEGIN KEY-----\nMAX_PAYLOAD=\n-----END KEY-----"\n`,
  "UTF-16 from PowerShell": Buffer.from(`\uFEFF${windows}`, "utf16le"),
})) {
  test(`.env: ${form}`, async (t) => {
    const server = await startServer(t, { cwd: folderWith(t, bytes) });
    const { maxPayload, pingInterval } = await handshake(server, { origin: "http://localhost:5173" });
    assert.deepEqual({ maxPayload, pingInterval }, { maxPayload: 4321, pingInterval: 30_000 });
    assert.ok(await opensMetrics(server, "xTv$27WORD-and-more"));
    assert.doesNotMatch(server.logs(), /xTv/);
  });
}

test("a flag wins over the environment, which wins over .env", async (t) => {
  const server = await startServer(t, {
    cwd: folderWith(t, "PING_INTERVAL=1\nPING_TIMEOUT=1\nMAX_PAYLOAD=5000"),
    env: { PING_INTERVAL: "2", PING_TIMEOUT: "2" },
    args: ["--ping-interval", "3"],
  });
  const { pingInterval, pingTimeout, maxPayload } = await handshake(server);
  assert.deepEqual([pingInterval, pingTimeout, maxPayload], [3000, 2000, 5000]);
});

test("values keep working with the quotes that docker run --env-file leaves on", async (t) => {
  const server = await startServer(t);
  const { port } = server;
  await server.stop();
  await server.start({ PORT: `"${port}"`, ADMIN_TOKEN: "'the-admin-token-to-hush'", GRACE_PERIOD: "30" });
  assert.equal(server.port, port);
  assert.ok(await opensMetrics(server, "the-admin-token-to-hush"));
});

test("a Windows path is kept as typed", { skip: process.platform === "win32" }, async (t) => {
  const cwd = tempDir(t);
  fs.writeFileSync(path.join(cwd, ".env"), String.raw`DATA_DIR="C:\new\games"`);
  const server = await startServer(t, { cwd });
  await server.stop();
  assert.ok(fs.existsSync(path.join(cwd, String.raw`C:\new\games`)));
});

test("a bad line is told by its number, with none of the file's values", async (t) => {
  const { code, output } = await run([], { cwd: folderWith(t, "PORT=0\nSTORE hush\nADMIN_TOKEN=hush\n") });
  assert.equal(code, 2);
  assert.match(output, /line 2 of \.env/);
  assert.doesNotMatch(output, /hush/);
});

test("a bad value stops the server with the setting's name", async (t) => {
  const cwd = tempDir(t);
  const names = "PORT STORE STATIC_DIR GRACE_PERIOD ROOM_TTL PING_INTERVAL PING_TIMEOUT MAX_PAYLOAD MAX_ROOMS RATE_LIMITS TRUSTED_PROXIES CLASSIC_API PUBLIC_LOBBY LOG_LEVEL LOG_FORMAT";
  const bad = [
    ...names.split(" ").map((name) => [name, "nonsense"]),
    ["STORE", "postgres://user:hush@127.0.0.1/db"],
    ["ADMIN_TOKEN", "hush"],
    ["CLIENT_URL", "https://*.example"],
    ["HOST", "http://127.0.0.1"],
  ];
  for (const [name, value] of bad) {
    const { code, output } = await run([], { cwd, env: { PORT: "0", [name]: value } });
    assert.ok(code > 0, `${name}: exit code ${code}`);
    assert.ok(output.includes(name), `${name}: ${output}`);
    assert.doesNotMatch(output, /hush/);
  }
  assert.deepEqual(fs.readdirSync(cwd), [], "a server that never started leaves no data folder");
});

test("a likely mistake gets a warning, and a plain meaning none", async (t) => {
  const warnings = async (dotEnv) => (await startServer(t, { cwd: folderWith(t, dotEnv) })).logs().match(/WARN.*/g) ?? [];
  const warned = await warnings("GRACE_PERIOD=30000\nPING_TIMEOUT=500\nREDIS_URL=redis://:hush@127.0.0.1:${REDIS_PORT}");
  assert.equal(warned.length, 3);
  assert.match(String(warned), /put the URL in STORE.*GRACE_PERIOD=30000 counts seconds: write 30000ms.*PING_TIMEOUT=500 /);
  assert.doesNotMatch(String(warned), /hush/);
  assert.match(String(await warnings("DATABASE_URL=postgres://127.0.0.1/site")), /DATABASE_URL is not Parlor's setting: put the URL in STORE/);
  assert.deepEqual(await warnings("GRACE_PERIOD=30000s\nROOM_TTL=86400\nREDIS_URL=redis://127.0.0.1\nSTORE=embedded"), []);
});

test(".env.example works when copied", async (t) => {
  const server = await startServer(t, { cwd: folderWith(t, fs.readFileSync(path.join(root, ".env.example"))) });
  assert.ok((await ask(await connect(t, server), "create-room", { game: "marbles" })).ok);
  assert.equal(await opensMetrics(server, ""), false);
});

test("--help, .env.example and the docs agree on the settings and their defaults", async () => {
  const { output } = await run(["--help"]);
  const settings = [...output.matchAll(/^ {2}--[a-z-]+ +([A-Z_]+) .*?(?:\(default (\S+)\))?$/gm)];
  const example = fs.readFileSync(path.join(root, ".env.example"), "utf8");
  const docs = fs.readFileSync(path.join(root, "docs/settings.md"), "utf8");
  assert.deepEqual(example.match(/^[A-Z_]+=.*/gm).sort(), settings.map(([, name, value = ""]) => `${name}=${value}`).sort());
  for (const [, name, value] of settings) assert.ok(docs.includes(`| \`${name}\` | ${value ? `\`${value}\`` : ""}`), name);
});

test("MAX_ROOMS bounds the rooms", async (t) => {
  const socket = await connect(t, await startServer(t, { env: { MAX_ROOMS: "1" } }));
  assert.ok((await ask(socket, "create-room", { game: "marbles" })).ok);
  assert.equal((await ask(socket, "create-room", { game: "marbles" })).ok, false);
});

for (const store of ["embedded", ...Object.keys(sharedStores)]) {
  test(`the start-up line names the ${store} store, and says when it is new`, async (t) => {
    const shared = store !== "embedded" && (await sharedStores[store](t));
    if (shared === undefined) return;
    const server = await startServer(t, { env: { LOG_FORMAT: "json", STORE: shared ? shared.url : "embedded" } });
    await server.stop();
    await server.start();
    const at = shared ? new URL(shared.url).host : path.join(fs.realpathSync(server.dir), "data");
    const lines = server.logs().match(/.*Parlor is ready.*/g).map((line) => JSON.parse(line));
    assert.deepEqual(lines.map((line) => [line.store, line.at, line.new]), [[store, at, true], [store, at, false]]);
  });
}

test("the image declares no volume, and warns if its data is on none", { skip: process.platform !== "linux" }, async (t) => {
  const dockerfile = fs.readFileSync(path.join(root, "Dockerfile"), "utf8");
  assert.doesNotMatch(dockerfile, /^VOLUME/im);
  const [, PARLOR_IMAGE] = /^ENV .*PARLOR_IMAGE=(\S+)/m.exec(dockerfile);
  const mounted = fs.mkdtempSync("/dev/shm/parlor-");
  cleanup(t, () => fs.rmSync(mounted, { recursive: true }));
  for (const DATA_DIR of [tempDir(t), mounted]) {
    const server = await startServer(t, { env: { PARLOR_IMAGE, DATA_DIR } });
    await server.stop();
    assert.equal(/DATA_DIR is on no volume/.test(server.logs()), fs.statSync(DATA_DIR).dev === fs.statSync("/").dev, DATA_DIR);
  }
});

test("STORE=memory writes nothing", async (t) => {
  const server = await startServer(t, { env: { STORE: "memory" } });
  assert.ok((await ask(await connect(t, server), "create-room", { game: "marbles" })).ok);
  assert.deepEqual(fs.readdirSync(server.dir), []);
});

test("STATIC_DIR replaces the page, and may hold the client library", async (t) => {
  const site = tempDir(t);
  fs.mkdirSync(path.join(site, "socket.io"));
  fs.writeFileSync(path.join(site, "index.html"), "<p>mine</p>");
  fs.writeFileSync(path.join(site, "socket.io", "socket.io.js"), "// offline");
  const server = await startServer(t, { env: { STATIC_DIR: site } });
  const get = (route) => fetch(server.url + route, { redirect: "manual" });
  assert.equal(await (await get("/")).text(), "<p>mine</p>");
  assert.equal(await (await get("/socket.io/socket.io.js")).text(), "// offline");
  assert.match((await get("/socket.io/socket.io.min.js")).headers.get("location"), /^https:\/\/cdn\.socket\.io\//);
  assert.ok((await handshake(server)).sid);
});

test("STATIC_DIR gives an app its routes, and no API's", async (t) => {
  const site = tempDir(t);
  fs.writeFileSync(path.join(site, "index.html"), "<p>mine</p>");
  for (const CLASSIC_API of ["on", "off"]) {
    const server = await startServer(t, { env: { STATIC_DIR: site, CLASSIC_API } });
    const isPage = async (route) => (await (await fetch(server.url + route, { headers: { accept: "text/html" } })).text()) === "<p>mine</p>";
    assert.ok(await isPage("/board"));
    assert.equal(await isPage("/game/7"), CLASSIC_API === "off");
    for (const route of ["/none.js", "/api/v1/x", "/api/v2", "/game/info", "/socket.io/x", "/admin/x", "/admin/api/x", "/metrics", "/healthz/"]) {
      assert.equal(await isPage(route), false, route);
    }
  }
});

test("LOG_FORMAT=json makes every line JSON", async (t) => {
  const server = await startServer(t, { env: { LOG_FORMAT: "json" } });
  await server.stop();
  for (const line of server.logs().trim().split("\n")) assert.ok(JSON.parse(line).msg, line);
});
