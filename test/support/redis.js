// A real Redis on loopback.
import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import { cleanup } from "./cleanup.js";
import { until } from "./client.js";
import { freePort, need, tempDir } from "./server.js";

/** Starts a Redis (or what REDIS_SERVER names) that keeps every write. Skips, and gives undefined, without one. */
export async function startRedis(t, { fsync = false } = {}) {
  const program = process.env.REDIS_SERVER ?? need(t, "redis-server");
  if (!program) return;
  const port = await freePort();
  const dir = tempDir(t);
  // A write outlives a killed Redis without fsync, which a busy disk can stall.
  const args = `--bind 127.0.0.1 --port ${port} --appendonly yes --appendfsync ${fsync ? "always" : "no"}`.split(" ");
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
    /** Resolves to a record's value, as text. */
    storedValue: (key) => redis.command(`HGET parlor:record:${key} value`),
    dropSubscriptions: () => redis.command("CLIENT KILL TYPE pubsub"),
    /** Resolves to the URL of a new user, and to switches for whether that user's nodes hear the others. */
    async addUser(name, password) {
      await redis.command(`ACL SETUSER ${name} on >${password} ~* &* +@all`);
      return {
        url: redis.url.replace("//", `//${name}:${password}@`),
        async deafen() {
          await redis.command(`ACL SETUSER ${name} -subscribe`);
          await redis.command(`CLIENT KILL TYPE pubsub USER ${name}`);
        },
        hear: () => redis.command(`ACL SETUSER ${name} +subscribe`),
      };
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
  cleanup(t, () => redis.kill());
  return redis.start();
}
