// The limits on requests, connects and headers.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { WebSocket } from "ws";
import { cleanup } from "./support/cleanup.js";
import { ask, connect } from "./support/client.js";
import { startServer } from "./support/server.js";

/** Both buckets gain a token in 20 ms, so the bounds hold however slow the machine is. */
const gained = (since) => (performance.now() - since) / 20;

test("the dearer requests count as several", async (t) => {
  const server = await startServer(t);
  for (const [event, weight] of Object.entries({ "list-games": 4, "my-rooms": 4, ping: 1, "list-rooms": 4, "watch-lobby": 4, "get-replay": 10 })) {
    const socket = await connect(t, server, { transports: ["websocket"] });
    const began = performance.now();
    const replies = await Promise.all(Array.from({ length: 800 / weight }, () => ask(socket, event, {})));
    const spent = weight * replies.filter((reply) => reply.error?.code !== "rate_limited").length;
    assert.ok(spent >= 400 && spent <= 400 + gained(began), `${event} was served for ${spent} tokens`);
  }
});

test("connecting again over one connection is limited", async (t) => {
  const server = await startServer(t);
  const began = performance.now();
  const ws = new WebSocket(`ws://127.0.0.1:${server.port}/socket.io/?EIO=4&transport=websocket`);
  cleanup(t, () => ws.terminate());
  await once(ws, "message");

  let accepted = 0;
  await new Promise((resolve, reject) => {
    ws.on("close", resolve);
    ws.on("message", (data) => {
      const packet = String(data);
      if (packet === "2") ws.send("3");
      if (packet.startsWith("44")) reject(new Error("a connect_error would end the client's reconnection"));
      if (!packet.startsWith("40")) return;
      if (++accepted > 2000 + gained(began)) return reject(new Error(`${accepted} connects were accepted`));
      ws.send("41");
      ws.send("40");
    });
    ws.send("40");
  });
  assert.ok(accepted >= 2000, `closed after ${accepted} connects`);
});

test("a request's headers may take 64 KiB", async (t) => {
  const server = await startServer(t);
  const status = async (kib) => (await fetch(server.url, { headers: { "x-padding": "x".repeat(kib << 10) } })).status;
  assert.equal(await status(63), 200);
  assert.equal(await status(73), 431); // net/http allows itself some slack
});
