// The wire, as real clients and hand-made requests meet it in the real binary.
import assert from "node:assert/strict";
import { on, once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer, request } from "node:http";
import { test } from "node:test";
import WebSocket from "ws";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, dial, next, patience, until } from "./support/client.js";
import { startServer } from "./support/server.js";

const versions = [2, 3, 4];
const separator = "\x1e";

const start = (t, env) => startServer(t, { env: { RATE_LIMITS: "off", STORE: "memory", ...env } });
const times = (n, make) => Array.from({ length: n }, (_, i) => make(i));
const transportOf = (socket) => socket.io.engine.transport.name;
const upgraded = (socket) => until(() => transportOf(socket) === "websocket");
const engineURL = (server, query) => `${server.url}/socket.io/?${query}`;

async function answers(socket) {
  assert.equal((await ask(socket, "list-games")).ok, true);
}

/** Opens a long-polling session by hand, in the main namespace. */
async function pollingSession(server, version = 4) {
  const handshake = engineURL(server, `EIO=${version}&transport=polling`);
  const [, sid] = /"sid":"([^"]+)"/.exec(await (await fetch(handshake)).text());
  const session = {
    poll: async () => (await fetch(`${handshake}&sid=${sid}`)).text(),
    post: (body) => fetch(`${handshake}&sid=${sid}`, { method: "POST", body }),
  };
  if (version === 4) {
    await session.post("40");
    assert.match(await session.poll(), /^40\{/);
  }
  return session;
}

/** Opens a WebSocket session by hand, in the main namespace. */
async function socketSession(t, server) {
  const socket = new WebSocket(engineURL(server, "EIO=4&transport=websocket"));
  if (t) cleanup(t, () => socket.terminate());
  const messages = on(socket, "message", { close: ["close"] });
  const read = async () => (await messages.next()).value?.[0].toString();
  assert.match(await read(), /^0\{/);
  socket.send("40");
  assert.match(await read(), /^40\{/);
  return { socket, read };
}

test("every client plays on every transport", async (t) => {
  const server = await start(t);
  for (const version of versions) {
    for (const transports of [["polling"], ["websocket"], ["polling", "websocket"]]) {
      await t.test(`${version}.x over ${transports.join(" then ")}`, async (t) => {
        const players = await Promise.all(times(2, () => connect(t, server, { version, transports })));
        if (transports.length > 1) await Promise.all(players.map(upgraded));
        assert.deepEqual(players.map(transportOf), times(2, () => transports.at(-1)));

        const { roomId } = await ask(players[0], "create-room", { game: "tictactoe", name: "Zoë 🎉" });
        const started = next(players[0], "room-state", (room) => room.status === "playing");
        const { room } = await ask(players[1], "join-room", { roomId });
        assert.equal(room.players[0].name, "Zoë 🎉");

        const [first] = (await started).active;
        const finished = players.map((player) => next(player, "room-state", (room) => room.status === "finished"));
        for (const [turn, cell] of [0, 3, 1, 4, 2].entries()) {
          const reply = await ask(players[(first + turn) % 2], "player-turn", { roomId, move: { cell } });
          assert.equal(reply.ok, true, JSON.stringify(reply));
        }
        await Promise.all(finished);
      });
    }
  }
});

test("100 clients emit through the upgrade, and nothing is lost, doubled or reordered", async (t) => {
  const server = await start(t);
  const chatter = async (i) => {
    const socket = dial(t, server, { version: versions[i % 3], reconnection: false });
    const heard = [];
    // Without a callback a refusal comes as an event, so a double would show.
    let sent = 0;
    const emit = () => {
      const n = sent++;
      socket.on(`error-unknown-${n}`, () => heard.push(n));
      socket.emit(`unknown-${n}`);
    };
    await until(() => {
      emit();
      return socket.connected && transportOf(socket) === "websocket";
    });
    times(5, emit);
    await answers(socket);
    assert.deepEqual(heard, times(sent, (n) => n));
  };
  await Promise.all(times(100, chatter));
});

test("Engine.IO 3 lengths count UTF-16 units, both ways", async (t) => {
  const session = await pollingSession(await start(t), 3);
  const counted = (packet) => `${packet.length}:${packet}`;
  const create = counted('421["create-room",{"game":"tictactoe","name":"🎉"}]');
  assert.equal((await session.post(`23:42["chat message","🎉"]${create}`)).status, 200);

  const packets = [];
  for (let rest = await session.poll(); rest; ) {
    const [prefix, length] = /^(\d+):/.exec(rest);
    packets.push(rest.slice(prefix.length, prefix.length + Number(length)));
    rest = rest.slice(prefix.length + Number(length));
  }
  const [reply] = JSON.parse(packets.find((packet) => packet.startsWith("431")).slice(3));
  assert.equal(reply.room.players[0].name, "🎉");
});

test("an idle client stays when the ping interval is longer than the timeout", async (t) => {
  const server = await start(t, { PING_INTERVAL: "5s", PING_TIMEOUT: "4s" });
  const idle = async (version, transport) => {
    const socket = await connect(t, server, { version, transports: [transport], reconnection: false });
    let beats = 0;
    socket.io.engine.on("packet", ({ type }) => (beats += type === "ping" || type === "pong"));
    await until(() => beats > 0 || socket.disconnected);
    assert.equal(socket.connected, true);
    await answers(socket);
  };
  await Promise.all(versions.flatMap((version) => [idle(version, "polling"), idle(version, "websocket")]));
});

test("bad input and odd requests harm nobody else", async (t) => {
  const server = await start(t, { MAX_PAYLOAD: "100000" });
  const bystander = await connect(t, server, { reconnection: false });

  await t.test("a malformed packet closes its connection", async (t) => {
    for (const packet of ['4599999999999-["x"]', "42[null]", `42["list-games",${"[".repeat(9000)}${"]".repeat(9000)}]`]) {
      const { socket, read } = await socketSession(t, server);
      socket.send(packet);
      assert.equal(await read(), undefined);
    }
  });

  await t.test("200 events in one POST get 200 acknowledgements", async () => {
    const session = await pollingSession(server);
    await session.post(times(200, (id) => `42${id}["list-games"]`).join(separator));
    const ids = (await session.poll()).split(separator).map((packet) => /^43(\d+)\[\{"ok":true/.exec(packet)?.[1]);
    assert.deepEqual(ids, times(200, String));
  });

  await t.test("a POST over MAX_PAYLOAD gets 413, and the log says why", async () => {
    const session = await pollingSession(server);
    assert.equal((await session.post("4".repeat(100_001))).status, 413);
    await server.waitForLog(/MAX_PAYLOAD/);
  });

  await t.test("an unknown sid gets Node's error", async () => {
    const response = await fetch(engineURL(server, "EIO=4&transport=polling&sid=nope"));
    assert.deepEqual([response.status, await response.text()], [400, '{"code":1,"message":"Session ID unknown"}']);
  });

  await t.test("a URL path taken for a namespace is refused by name", async (t) => {
    const { socket, read } = await socketSession(t, server);
    socket.send("40/api,");
    assert.equal(await read(), '44/api,{"message":"Invalid namespace"}');
    await assert.rejects(connect(t, { url: `${server.url}/api` }), /Invalid namespace/);
  });

  await t.test("the path is served without its trailing slash", async () => {
    const response = await fetch(`${server.url}/socket.io?EIO=4&transport=polling`, { redirect: "manual" });
    assert.equal(response.status, 200);
    assert.match(await response.text(), /^0\{"sid"/);
  });

  await t.test("the client library is redirected to a pinned version", async () => {
    for (const file of ["socket.io.js", "socket.io.min.js", "socket.io.esm.min.js"]) {
      const response = await fetch(`${server.url}/socket.io/${file}`, { redirect: "manual" });
      assert.equal(response.headers.get("location"), `https://cdn.socket.io/4.8.1/${file}`);
    }
  });

  await t.test("an object sent as a JSON string gets a reply that names the cause", async () => {
    const { error } = await ask(bystander, "create-room", JSON.stringify({ game: "tictactoe" }));
    assert.equal(error.code, "bad_request");
    assert.match(error.message, /string/);
  });

  await t.test("an event that nobody handles gets bad_request, with binary data too", async (t) => {
    for (const version of versions) {
      for (const transport of ["polling", "websocket"]) {
        const socket = await connect(t, server, { version, transports: [transport], reconnection: false });
        assert.equal((await ask(socket, "no-such-event", {})).error.code, "bad_request");
        assert.equal((await ask(socket, "no-such-event", Buffer.from([0, 255]), "🎉")).error.code, "bad_request");
        await answers(socket);
      }
    }
  });

  await answers(bystander);
});

test("behind a proxy that drops Upgrade, polling carries on and the log hints at the proxy", async (t) => {
  const server = await start(t);
  const refused = [];
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, connection: "close" };
    delete headers.upgrade;
    const forwarded = request(server.url + incoming.url, { method: incoming.method, headers }, (response) => {
      if (incoming.url.includes("transport=websocket")) refused.push(response.statusCode);
      response.pipe(outgoing.writeHead(response.statusCode, response.headers));
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
    outgoing.on("close", () => forwarded.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  cleanup(t, () => proxy.close().closeAllConnections());

  const socket = await connect(t, { url: `http://127.0.0.1:${proxy.address().port}` }, { reconnection: false });
  assert.equal(await until(() => refused[0]), 400);
  await server.waitForLog(/proxy in front/);
  await answers(socket);
  assert.equal(transportOf(socket), "polling");
});

test("a member that stops reading delays nobody, and is closed", async (t) => {
  const server = await start(t);
  const host = await connect(t, server, { transports: ["websocket"], reconnection: false });
  const { roomId } = await ask(host, "create-room", { game: "tictactoe" });
  const { socket, read } = await socketSession(t, server);
  socket.send(`421${JSON.stringify(["join-room", { roomId }])}`);
  while (!(await read()).startsWith("431"));

  socket.pause();
  await until(async () => {
    times(500, (id) => socket.send(`42${id}["list-games"]`));
    assert.equal((await ask(host, "chat", { roomId, text: "still there?" })).ok, true);
    return /send_queue_full/.test(server.logs());
  });
  await answers(host);
});

test("5,000 abrupt disconnects leave no descriptors behind", async (t) => {
  if (process.platform !== "linux") return t.skip("descriptors are counted in /proc");
  const server = await start(t);
  const bystander = await connect(t, server, { transports: ["websocket"], reconnection: false });
  const descriptors = () => readdirSync(`/proc/${server.pid}/fd`).length;
  const before = descriptors();
  for (let round = 0; round < 25; round++) {
    const sessions = await Promise.all(times(200, () => socketSession(null, server)));
    for (const { socket } of sessions) socket.terminate();
  }
  await until(() => descriptors() <= before);
  await answers(bystander);
});

test("after SIGTERM and a restart, every client reconnects by itself", { timeout: 3 * patience }, async (t) => {
  const server = await start(t);
  const sockets = await Promise.all(
    versions.flatMap((version) => ["polling", "websocket"].map((name) => connect(t, server, { version, transports: [name] }))),
  );
  const gone = sockets.map((socket) => next(socket, "disconnect"));
  assert.equal(await server.stop(), 0);
  for (const reason of await Promise.all(gone)) assert.match(reason, /^transport /);
  await server.start();
  await Promise.all(sockets.map(answers));
});
