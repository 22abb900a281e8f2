// Runs the real binary for a test, on loopback and in a folder of its own.
import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { cleanup } from "./cleanup.js";
import { patience, until } from "./client.js";

/** The top of the checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

const exe = process.platform === "win32" ? ".exe" : "";
let built = process.env.PARLOR_BIN;

/** Runs `go build` or `go test`, and returns its output. All use the same flags, so that the dependencies compile once. */
export function go(cwd, command, ...args) {
  const env = { ...process.env, CGO_ENABLED: "0" };
  return execFileSync("go", [command, "-trimpath", "-buildvcs=false", ...args], { cwd, env, encoding: "utf8" });
}

/** Returns the path of the binary: PARLOR_BIN, or else one built from the checkout. */
export function binary() {
  built ??= build();
  return built;
}

function build() {
  const target = path.join(root, ".cache", `parlor${exe}`);
  // Test files run side by side, so each builds under its own name. Starting
  // from the last binary lets Go skip the link when nothing has changed.
  const draft = `${target}.${process.pid}`;
  fs.mkdirSync(path.dirname(target), { recursive: true });
  try {
    if (fs.existsSync(target)) fs.copyFileSync(target, draft);
    go(root, "build", "-o", draft, ".");
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  return target;
}

/** Resolves to a port that was free a moment ago, for programs that cannot pick their own. */
export async function freePort() {
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** Makes a folder that is removed when the test ends. */
export function tempDir(t) {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "parlor-"));
  cleanup(t, () => fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** An environment with none of the developer's own settings. Undefined values unset a name. */
export function cleanEnv(env = {}) {
  const { PATH, SystemRoot, TMPDIR, TEMP } = process.env;
  const all = { PATH, SystemRoot, TMPDIR, TEMP, HOST: "127.0.0.1", ...env };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

/** Runs the binary to its end. Resolves to its exit code and all that it wrote. */
export function run(args, { env, bin = binary(), ...options } = {}) {
  return new Promise((resolve) => {
    const child = execFile(bin, args, { cwd: os.tmpdir(), env: cleanEnv(env), timeout: patience, ...options }, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, output: stdout + stderr }),
    );
  });
}

/**
 * Starts a server and stops it when the test ends. For one shared by a whole
 * file, pass node:test's `{ after }` as t.
 *
 * Options: env, args, cwd (a new folder unless given), bin (a binary other than
 * ours) and spawn (more options for child_process.spawn).
 */
export async function startServer(t, { env = {}, args = [], cwd, bin = binary(), spawn: extra } = {}) {
  let child;
  let exited;
  let output = "";
  let expectExit = false;

  const running = () => child?.pid !== undefined && child.exitCode === null && child.signalCode === null;
  const signal = (name) => {
    expectExit = true;
    if (running()) child.kill(name);
    return exited;
  };

  async function launch() {
    const from = output.length;
    let closed = false;
    child = spawn(bin, args, { cwd: server.dir, env: cleanEnv({ PORT: String(server.port), ...env }), ...extra });
    child.on("error", (error) => (output += `${error}\n`));
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
    exited = new Promise((resolve) => {
      child.on("close", (code) => {
        closed = true;
        resolve(code);
      });
    });
    const ready = () => /Parlor is ready.*?(http:\/\/[^\s"]+:(\d+))[^\n]*\n/.exec(output.slice(from));
    await until(() => closed || ready());
    if (closed) throw new Error(`the server exited with ${child.exitCode}:\n${output.slice(from)}`);
    const [, url, port] = ready();
    Object.assign(server, { url, port: Number(port), pid: child.pid });
  }

  const server = {
    url: "",
    port: 0,
    pid: 0,
    dir: cwd ?? tempDir(t),
    /** Everything written so far, over all starts. */
    logs: () => output,
    /** Resolves to the match once the log has one. */
    waitForLog: (pattern) =>
      until(() => pattern.exec(output)).catch(() => {
        throw new Error(`the log never matched ${pattern}:\n${output}`);
      }),
    /** Sends SIGTERM, or another signal, and resolves to the exit code. */
    stop: (name = "SIGTERM") => signal(name),
    kill: () => signal("SIGKILL"),
    /** Starts again on the same port and folder. The changes to the environment last, and so does another binary. */
    async start(changes = {}, nextBin = bin) {
      [env, bin] = [{ ...env, ...changes }, nextBin];
      expectExit = true;
      await launch();
      expectExit = false;
      return server;
    },
  };

  cleanup(t, async () => {
    const died = !running() && !expectExit;
    await server.kill();
    if (died) throw new Error(`The server ended by itself:\n${output}`);
  });
  return server.start();
}

const aliases = { chromium: ["chromium", "chromium-browser", "google-chrome"], "redis-server": ["redis-server", "valkey-server"] };

/** Skips the test and returns undefined; under CI=true, where nothing may be missing, fails it. */
export function missing(t, what) {
  if (process.env.CI === "true") throw new Error(`${what}, and CI=true allows no skipping`);
  t.skip(what);
}

/** Returns the path of a program. Without it, acts as `missing`: the caller should return. */
export function need(t, program) {
  const folders = [...process.env.PATH.split(path.delimiter), "/usr/sbin"];
  const paths = (aliases[program] ?? [program]).flatMap((name) => folders.map((folder) => path.join(folder, name + exe)));
  return paths.find((file) => fs.existsSync(file)) ?? missing(t, `${program} is not installed`);
}
