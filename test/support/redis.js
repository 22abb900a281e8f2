// A real Redis on loopback, and clusters of real servers on it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import os from "node:os";
import fs from "node:fs";
import path from "node:path";
import { until } from "./client.js";
import { need, startServer } from "./server.js";

/** Resolves to a port that was free a moment ago, for programs that cannot pick their own. */
export async function freePort() {
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** Starts a Redis (or what REDIS_SERVER names) that keeps every write. Skips, and gives undefined, without one. */
export async function startRedis(t) {
  const program = process.env.REDIS_SERVER ?? need(t, "redis-server");
  if (!program) return;
  const port = await freePort();
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), "parlor-redis-"));
  // A write outlives a killed Redis without fsync, which a busy disk can stall.
  const args = `--bind 127.0.0.1 --port ${port} --appendonly yes --appendfsync no`.split(" ");
  let child;
  let exited;

  const redis = {
    url: `redis://127.0.0.1:${port}`,
    dir,
    /** Sends an inline command, and resolves to the start of the raw reply. */
    async command(line) {
      const socket = net.connect(port, "127.0.0.1");
      socket.write(`${line}\r\n`);
      return String(await once(socket, "data").finally(() => socket.destroy()));
    },
    async start() {
      child = spawn(program, [...args, "--dir", dir], { stdio: "ignore" });
      exited = once(child, "exit");
      await until(async () => (await redis.command("PING").catch(String)) === "+PONG\r\n");
      return redis;
    },
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
  t.after(async () => {
    await redis.kill();
    fs.rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  });
  return redis.start();
}

/** Resolves to {redis, nodes}. Skips, and gives {}, without a Redis. */
export async function startCluster(t, size, env = {}) {
  const redis = await startRedis(t);
  if (!redis) return {};
  const start = () => startServer(t, { env: { STORE: redis.url, RATE_LIMITS: "off", ...env } });
  return { redis, nodes: await Promise.all(Array.from({ length: size }, start)) };
}
