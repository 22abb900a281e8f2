// A real PostgreSQL on loopback.
import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { promisify } from "node:util";
import { cleanup } from "./cleanup.js";
import { until } from "./client.js";
import { freePort, missing, root, tempDir } from "./server.js";

const run = promisify(execFile);

const debian = "/usr/lib/postgresql";
const debians = fs.existsSync(debian) ? fs.readdirSync(debian).map((version) => path.join(debian, version, "bin")) : [];
const initdb = [...process.env.PATH.split(path.delimiter), ...debians].map((folder) => path.join(folder, "initdb")).find(fs.existsSync);
/** The folder of PostgreSQL's programs: those on the PATH, or Debian's. */
const programs = initdb && path.dirname(fs.realpathSync(initdb));

/** Options for spawn. PostgreSQL refuses to run as root. */
export const unprivileged = { cwd: os.tmpdir(), ...(process.getuid?.() === 0 && { uid: 65534, gid: 65534 }) };

/** Makes a folder that PostgreSQL owns until t ends, as a copy of another if one is given. */
function dataFolder(t, from) {
  const dir = tempDir(t);
  if (from) execFileSync("cp", ["-R", `${from}/.`, dir]);
  if (unprivileged.uid) execFileSync("chown", ["-R", `${unprivileged.uid}:${unprivileged.gid}`, dir]);
  return dir;
}

/** Returns a data folder to copy, so that all tests share one initdb. It has a database and its owner, who is no superuser. */
function template(t) {
  const version = /[\d.]+/.exec(execFileSync(path.join(programs, "postgres"), ["--version"]));
  const kept = path.join(root, ".cache", `postgres-${version}`);
  if (fs.existsSync(kept)) return kept;
  const dir = dataFolder(t);
  execFileSync(initdb, ["-D", dir, "-U", "postgres", "--auth=trust", "--no-sync", "--no-locale", "-E", "UTF8"], unprivileged);
  const input = "CREATE ROLE parlor LOGIN\nCREATE DATABASE site OWNER parlor\n";
  execFileSync(path.join(programs, "postgres"), ["--single", "-F", "-D", dir, "postgres"], { ...unprivileged, input });
  // Test files run side by side, and the first to finish its draft wins.
  const draft = `${kept}.${process.pid}`;
  fs.cpSync(dir, draft, { recursive: true });
  try {
    fs.renameSync(draft, kept);
  } catch (error) {
    if (!fs.existsSync(kept)) throw error;
  }
  fs.rmSync(draft, { recursive: true, force: true });
  return kept;
}

/**
 * Starts a PostgreSQL with an empty database. Skips, and gives undefined, without one.
 * Its writes outlive a kill without fsync, which a busy disk can stall, so that is off unless asked for.
 * With standbyOf, it is a standby of that server.
 */
export async function startPostgres(t, { fsync = false, standbyOf } = {}) {
  if (!programs) return missing(t, "PostgreSQL is not installed");
  const port = await freePort();
  const dir = dataFolder(t, standbyOf ? undefined : template(t));
  if (standbyOf) {
    const primary = standbyOf.url.replace("parlor@", "postgres@");
    await run(path.join(programs, "pg_basebackup"), ["-d", primary, "-D", dir, "--write-recovery-conf", "--checkpoint=fast", "--no-sync"], unprivileged);
  }
  const settings = { port, listen_addresses: "127.0.0.1", unix_socket_directories: "", fsync, dynamic_shared_memory_type: "mmap" };
  const args = ["-D", dir, ...Object.entries(settings).map(([name, value]) => `--${name}=${value}`)];
  let child;
  let exited;

  const postgres = {
    url: `postgres://parlor@127.0.0.1:${port}/site`,
    dir,
    /** Returns the path of one of PostgreSQL's programs, such as pg_dump. */
    program: (name) => path.join(programs, name),
    /** Runs SQL as the superuser, and resolves to the rows as text. */
    async command(sql) {
      const { stdout } = await run(postgres.program("psql"), ["-XAtq", "-c", sql, `postgres://postgres@127.0.0.1:${port}/site`]);
      return stdout.trim();
    },
    /** Resolves to a record's value, as text. */
    storedValue: (key) => postgres.command(`SELECT encode(value, 'escape') FROM parlor.records WHERE key = '${key}'`),
    /** Ends the sessions that listen, which are those that hold an advisory lock. */
    dropSubscriptions: (user = "parlor") =>
      postgres.command(`SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND usename = '${user}'`),
    /** Resolves to the URL of a new user, and to switches for whether that user's nodes hear the others. */
    async addUser(name, password) {
      await postgres.command(`CREATE ROLE ${name} LOGIN PASSWORD '${password}' IN ROLE parlor`);
      return {
        url: postgres.url.replace("parlor@", `${name}:${password}@`),
        async deafen() {
          await postgres.command(`ALTER ROLE ${name} NOLOGIN`);
          await postgres.dropSubscriptions(name);
        },
        hear: () => postgres.command(`ALTER ROLE ${name} LOGIN`),
      };
    },
    async start() {
      await until(async () => {
        // It exits at once while the processes of a killed server are still going.
        if (!child || child.exitCode !== null || child.signalCode !== null) {
          child = spawn(postgres.program("postgres"), args, { ...unprivileged, stdio: "ignore" });
          exited = once(child, "exit");
        }
        return postgres.command("SELECT 1").catch(() => false);
      });
      return postgres;
    },
    /** Kills the server and each of its processes, which would otherwise finish what they are doing. */
    async kill() {
      child.kill("SIGSTOP");
      const children = String(spawnSync("pgrep", ["-P", String(child.pid)]).stdout).match(/\d+/g) ?? [];
      for (const pid of children) process.kill(Number(pid), "SIGKILL");
      child.kill("SIGKILL");
      await exited;
    },
  };
  cleanup(t, async () => {
    child.kill("SIGQUIT"); // as quick as a kill, and frees the shared memory
    await exited;
  });
  return postgres.start();
}
