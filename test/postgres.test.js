// What only PostgreSQL has: a synchronous standby, and poolers.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { startBalancer } from "./support/balancer.js";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, until } from "./support/client.js";
import { startNodes } from "./support/cluster.js";
import { startPostgres, unprivileged } from "./support/postgres.js";
import { freePort, need, run, tempDir } from "./support/server.js";
import { insist, playGame, seat, startLoad } from "./support/tables.js";

const host = (store) => new URL(store.url).host;
const connectToEach = (t, nodes) => Promise.all(nodes.map((node) => connect(t, node)));

// A lost move would put the next one out of turn.
test("a failover to a synchronous standby loses no acknowledged move", async (t) => {
  const primary = await startPostgres(t);
  if (!primary) return;
  const standby = await startPostgres(t, { standbyOf: primary });
  await primary.command("ALTER SYSTEM SET synchronous_standby_names = '*'");
  await primary.command("SELECT pg_reload_conf()");
  await until(async () => (await primary.command("SELECT sync_state FROM pg_stat_replication")) === "sync");
  const nodes = await startNodes(t, { url: `postgres://parlor@${host(standby)},${host(primary)}/site` }, 2);
  const [x, o] = await connectToEach(t, nodes);
  const move = { roomId: await seat([x, o]), move: { cell: 4 }, moveId: "the first" };
  const load = await startLoad(t, await startBalancer(t, nodes), [["websocket"], ["websocket"], ["polling"]]);
  await load.progress();

  // The worst case: the primary goes on for a while with nobody to copy its writes.
  await standby.kill();
  for (let tries = 0; tries < 3; tries++) assert.equal((await ask(x, "player-turn", move)).error?.code, "unavailable");
  await primary.kill();
  await standby.start();
  assert.equal(await standby.command("SELECT pg_promote()"), "t");

  await load.progress();
  await insist(x, "player-turn", move);
  await insist(o, "player-turn", { roomId: move.roomId, move: { cell: 0 } });
  await load.finish();
});

test("a node goes over to a second login, and the first is then turned off", async (t) => {
  const postgres = await startPostgres(t);
  if (!postgres) return;
  const [first] = await startNodes(t, postgres, 1);
  const [second] = await startNodes(t, await postgres.addUser("next", "its-password"), 1);
  await playGame(await connectToEach(t, [first, second]));
  await Promise.all([first.stop(), second.stop()]);
  await postgres.command("ALTER ROLE parlor NOLOGIN");
  await second.start();
  await playGame(await connectToEach(t, [second, second]));
});

/** Starts PgBouncer in front of a server, and resolves to a store's URL for each of its modes. */
async function startPooler(t, program, postgres) {
  const [port, dir, { hostname, port: serverPort }] = [await freePort(), tempDir(t), new URL(postgres.url)];
  const modes = ["session", "transaction", "statement"];
  const databases = modes.map((mode) => `${mode} = host=${hostname} port=${serverPort} dbname=site user=parlor pool_mode=${mode}`);
  const settings = ["listen_addr = 127.0.0.1", `listen_port = ${port}`, "unix_socket_dir =", "auth_type = any"];
  const file = path.join(dir, "pgbouncer.ini");
  fs.writeFileSync(file, ["[databases]", ...databases, "[pgbouncer]", ...settings, ""].join("\n"));
  fs.chmodSync(dir, 0o755);
  const pooler = spawn(program, [file], unprivileged);
  cleanup(t, () => pooler.kill("SIGKILL"));
  let log = "";
  pooler.stderr.on("data", (text) => (log += text));
  await until(() => log.includes("process up"));
  return Object.fromEntries(modes.map((mode) => [mode, `postgres://parlor:hunter2@127.0.0.1:${port}/${mode}`]));
}

test("a pooler that breaks LISTEN is named, and one in session mode works", async (t) => {
  const program = need(t, "pgbouncer");
  const postgres = program && (await startPostgres(t));
  if (!postgres) return;
  const urls = await startPooler(t, program, postgres);
  for (const STORE of [urls.transaction, urls.statement]) {
    const { code, output } = await run([], { env: { PORT: "0", STORE } });
    assert.equal(code, 1);
    assert.match(output, /LISTEN hears nothing.*pooler in transaction mode.*direct address/);
    assert.doesNotMatch(output, /hunter2/);
    const sitesPath = execFileSync(postgres.program("psql"), ["-XAt", "-c", "SHOW search_path", STORE], { encoding: "utf8" });
    assert.match(sitesPath, /public/, "Parlor's settings reached the site's sessions");
  }
  await playGame(await connectToEach(t, await startNodes(t, { url: urls.session }, 2)));
});
