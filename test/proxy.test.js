// Games through real proxies, configured as docs/deploying.md shows.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import https from "node:https";
import path from "node:path";
import { test } from "node:test";
import { openBrowser, openPage } from "./support/browser.js";
import { cleanup } from "./support/cleanup.js";
import { connect, until } from "./support/client.js";
import { onEachStore, startNodes } from "./support/cluster.js";
import { ok } from "./support/play.js";
import { cleanEnv, freePort, need, root, tempDir } from "./support/server.js";
import { playGame } from "./support/tables.js";

const read = (file) => fs.readFileSync(path.join(root, file), "utf8").replaceAll("\r\n", "\n");
const shown = (language) => [...read("docs/deploying.md").matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map((block) => block[1]);
const [nginxConf, nginxPrefix] = shown("nginx");
const [caddyfile, caddyPrefix] = shown("caddyfile");

test("the docs show the files in deploy/", () => {
  assert.equal(nginxConf, read("deploy/nginx.conf"));
  assert.equal(caddyfile, read("deploy/Caddyfile"));
});

// Each takes the docs' configuration, changes only addresses and files, and gives its arguments and environment.
const proxies = {
  nginx({ dir, port, nodes, prefix }) {
    const site = nginxConf
      .replace(/server 127\.0\.0\.1:8080(.*;)/, (_line, rest) => nodes.map((node) => `server ${node}${rest}`).join(" "))
      .replace("listen 443", `listen 127.0.0.1:${port}`)
      .replaceAll("/etc/letsencrypt/live/game.example", dir)
      .replace("location / {", (line) => (prefix ? nginxPrefix : line));
    const temps = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${dir};`).join(" ");
    const config = `daemon off; master_process off; pid ${dir}/pid; events {} http { access_log off; ${temps}\n${site} }`;
    fs.writeFileSync(path.join(dir, "nginx.conf"), config);
    return { args: ["-e", "stderr", "-c", path.join(dir, "nginx.conf")] };
  },
  caddy({ dir, port, nodes, prefix }) {
    const local = `\tbind 127.0.0.1\n\ttls ${dir}/fullchain.pem ${dir}/privkey.pem\n`;
    const site = (prefix ? caddyPrefix : caddyfile).replace(/^\{\$SITE.*\n/m, (line) => line + local);
    fs.writeFileSync(path.join(dir, "Caddyfile"), `{\n\tadmin off\n\tauto_https off\n}\n${site}`);
    return { args: ["run"], env: { HOME: dir, SITE: `https://127.0.0.1:${port}`, NODES: nodes.join(" ") } };
  },
};

async function startProxy(t, name, nodes, prefix) {
  const program = need(t, name);
  const openssl = program && need(t, "openssl");
  if (!openssl) return;
  const dir = tempDir(t);
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  execFileSync(openssl, `${request} -keyout privkey.pem -out fullchain.pem`.split(" "), { cwd: dir, stdio: "pipe" });
  const ca = fs.readFileSync(path.join(dir, "fullchain.pem"), "utf8");

  const port = await freePort();
  const { args, env } = proxies[name]({ dir, port, prefix, nodes: nodes.map((node) => `127.0.0.1:${node.port}`) });
  const child = spawn(program, args, { cwd: dir, env: cleanEnv(env) });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const exited = once(child, "close");
  cleanup(t, () => child.kill("SIGKILL") && exited);

  const url = `https://127.0.0.1:${port}`;
  const send = async (route, options) => (await once(https.request(url + route, { ca, agent: false, ...options }).end(), "response"))[0];
  await until(() => {
    assert.equal(child.exitCode, null, log);
    return send(`${prefix}/healthz`).then((reply) => reply.resume(), () => false);
  });
  return { url, ca, send };
}

onEachStore("a cluster behind TLS", async (t, store) => {
  const nodes = await startNodes(t, store, 2, { TRUSTED_PROXIES: "127.0.0.1", CLIENT_URL: "https://friend.example" });

  for (const [name, prefix] of [["nginx", ""], ["nginx", "/play"], ["caddy", ""], ["caddy", "/play"]]) {
    await t.test(`through ${name} at ${prefix}/`, async (t) => {
      const proxy = await startProxy(t, name, nodes, prefix);
      if (!proxy) return;
      const get = async (route, options) => (await proxy.send(prefix + route, options)).resume();

      // The origin is not in CLIENT_URL: it passes only as the server's own.
      const options = { ca: proxy.ca, path: `${prefix}/socket.io`, extraHeaders: { origin: proxy.url }, reconnection: false };
      const polling = await connect(t, proxy, { ...options, transports: ["polling"] });
      const upgraded = await connect(t, proxy, options);
      await until(() => upgraded.io.engine.transport.name === "websocket");
      await playGame([polling, upgraded]);

      assert.match((await get("/")).headers["content-type"], /text\/html/);
      assert.equal((await get("/api/v1", { headers: { origin: "https://stranger.example" } })).statusCode, 403);
      if (prefix) assert.match((await get("")).headers.location, /\/play\/$/);

      // A stream's first frame must arrive while the stream is still open.
      let streamed = "";
      const stream = await proxy.send(`${prefix}/game/000/${name}${prefix.length}/xhr_streaming`, { method: "POST" });
      stream.on("data", (text) => (streamed += text));
      await until(() => streamed.endsWith("\no\n"));
      stream.destroy();
    });
  }

  await t.test("a rolling restart behind nginx refuses nobody", async (t) => {
    const proxy = await startProxy(t, "nginx", nodes, "");
    if (!proxy) return;
    const statuses = new Set();
    let answered = 0;
    let restarting = true;
    const visitor = (async () => {
      for (; restarting; answered++) statuses.add((await proxy.send("/")).resume().statusCode);
    })();
    try {
      for (const node of nodes) {
        await node.stop();
        const enough = answered + 2 * nodes.length; // for nginx to try the stopped node
        await until(() => answered > enough);
        await node.start();
      }
    } finally {
      restarting = false;
      await visitor;
    }
    assert.deepEqual([...statuses], [200]);
  });

  await t.test("the page works under a prefix", async (t) => {
    const proxy = await startProxy(t, "nginx", nodes, "/play");
    const browser = proxy && (await openBrowser(t));
    if (!browser) return;
    const host = await connect(t, nodes[0]);
    const { roomId } = await ok(host, "create-room", { game: "tictactoe" });
    const page = await openPage(t, browser, { ignoreHTTPSErrors: true });
    await page.goto(`${proxy.url}/play#/room/${roomId}`);
    await page.getByRole("button", { name: "Take a seat" }).click();
    await page.locator(".board").waitFor();
    assert.deepEqual(page.problems, []);
  });
});
