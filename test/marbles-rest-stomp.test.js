import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { Versions } from "@stomp/stompjs";
import WebSocket from "ws";
import { cleanup } from "./support/cleanup.js";
import { until } from "./support/client.js";
import { follow, gameState, newGame, play, stomp } from "./support/marbles.js";
import { startServer } from "./support/server.js";

const s = await startServer({ after }, { env: { RATE_LIMITS: "off" } });
const transports = ["websocket", "xhr-streaming", "xhr-polling", "eventsource", "bare"];

for (const transport of transports) {
  test(`${transport}: a subscriber sees every change, and no secret early`, async (t) => {
    const name = "100% Zoë";
    const id = await newGame(s, name);
    const client = await stomp(t, s, { transport });
    const states = await follow(client, id, { id: "a:b\\%zz\né" });
    await play(s, "bob", `join/${id}`);
    await play(s, name, `${id}/hide`, { count: 7 });
    await play(s, "bob", `${id}/bet`, { count: 10 });
    await play(s, "bob", `${id}/guess`, { guess: "ODD" });
    await play(s, name, `${id}/restart`);
    await play(s, name, `${id}/restart`);
    await play(s, "bob", `${id}/quit`);

    await until(() => states.length === 8);
    const guessing = { turn: "PLAYER_2", move: "GUESS" };
    const changes = [
      { status: "NEW", player2: null, stake1: 0, stake2: 0 },
      {},
      { turn: "PLAYER_2", move: "BET" },
      guessing,
      { ...guessing, status: "ENDED", stake1: 0, stake2: 20, hidden: 7, bet: 10, winner: "bob" },
      {},
      {},
      { status: "ENDED" },
    ];
    assert.deepEqual(states, changes.map((change) => gameState(id, { player1: name, ...change })));

    let receipt;
    client.onDisconnect = (frame) => (receipt = frame);
    await client.deactivate();
    await until(() => receipt);
  });

  test(`${transport}: an ERROR frame names the cause before the close`, async (t) => {
    const events = [];
    const client = await stomp(t, s, {
      transport,
      onStompError: (frame) => events.push(frame.headers.message),
      onWebSocketClose: () => events.push("closed"),
    });
    client.publish({ destination: `/topic/gamestate/${await newGame(s, "ada")}`, body: "{}" });
    await until(() => events.length === 2);
    assert.deepEqual(events, ["clients of this server may subscribe, but not SEND", "closed"]);
  });
}

test("heart-beats arrive on every transport", async (t) => {
  await Promise.all(
    transports.map(async (transport) => {
      let beats = 0;
      const config = { heartbeatIncoming: 1000, heartbeatToleranceMultiplier: 60, onHeartbeatReceived: () => beats++ };
      await stomp(t, s, { transport, ...config });
      await until(() => beats > 0);
    }),
  );
});

for (const version of ["1.0", "1.1", "1.2"]) {
  test(`STOMP ${version}, in frames cut small`, async (t) => {
    const id = await newGame(s, "ada", "bob");
    const client = await stomp(t, s, { stompVersions: new Versions([version]), splitLargeFrames: true, maxWebSocketChunkSize: 5 });
    assert.deepEqual([client.connectedVersion, client.webSocket.protocol], [version, `v${version.replace(".", "")}.stomp`]);
    assert.deepEqual(await follow(client, id), [gameState(id)]);
  });
}

test("binary WebSocket messages are understood, and only game topics exist", async (t) => {
  let error;
  const client = await stomp(t, s, { forceBinaryWSFrames: true, onStompError: (frame) => (error = frame.headers.message) });
  client.subscribe("/queue/all", () => {});
  assert.match(await until(() => error), /\/topic\/gamestate\/ID/);
});

test("a stream that reaches its limit is continued without loss", async (t) => {
  const id = await newGame(s, "ada", "bob");
  const clients = await Promise.all(["xhr-streaming", "eventsource"].map((transport) => stomp(t, s, { transport })));
  const padding = "x".repeat(10_000); // each message repeats the subscription's id
  const lists = await Promise.all(clients.map((client) => follow(client, id, { id: padding })));
  for (let round = 1; round <= 10; round++) {
    await play(s, "ada", `${id}/hide`, { count: 1 });
    await play(s, "ada", `${id}/restart`);
    await until(() => lists.every((states) => states.length === 1 + 2 * round));
  }
  const moves = Array.from({ length: 21 }, (_, i) => (i % 2 ? "BET" : "HIDE"));
  for (const states of lists) assert.deepEqual(states.map((game) => game.move), moves);
});

/** Speaks as stomp_dart_client does: at one fixed URL, and without waiting for the open frame. */
async function flutterApp(t) {
  const socket = new WebSocket(`${s.url.replace("http", "ws")}/game/123/abcd1234/websocket`);
  cleanup(t, () => socket.terminate());
  const heard = [];
  socket.on("message", (data) => heard.push(String(data)));
  const send = (text) => socket.send(JSON.stringify([text]));
  socket.on("open", () => send("CONNECT\naccept-version:1.0,1.1,1.2\nheart-beat:5000,5000\n\n\0"));
  const frames = () => heard.flatMap((text) => (text[0] === "a" ? JSON.parse(text.slice(1)) : [])).filter((frame) => frame !== "\n");
  let read = 0;
  const receive = async () => {
    const frame = await until(() => frames()[read]);
    read++;
    return frame;
  };
  assert.match(await receive(), /^CONNECTED\n(.+\n)*version:1\.2\n(.+\n)*heart-beat:\d+,\d+\n/);
  assert.equal(heard[0], "o");
  return { send, receive };
}

test("the Flutter app's frames, with a reconnect while its old socket is still open", async (t) => {
  const id = await newGame(s, "ada", "bob");
  const expectGame = async (app, changes) => {
    const [, head, body] = /^MESSAGE\n(.*?)\n\n(.*)\0$/s.exec(await app.receive());
    const headers = head.split("\n");
    for (const header of ["subscription:sub-0", "content-type:application/json", `content-length:${body.length}`]) {
      assert.ok(headers.includes(header), `${header} in ${head}`);
    }
    assert.deepEqual(JSON.parse(body), gameState(id, changes));
  };
  const apps = [await flutterApp(t), await flutterApp(t)];
  for (const app of apps) {
    app.send(`SUBSCRIBE\nid:sub-0\ndestination:/topic/gamestate/${id}\n\n\0`);
    app.send("\n");
    await expectGame(app);
  }
  await play(s, "ada", `${id}/hide`, { count: 3 });
  for (const app of apps) {
    await expectGame(app, { turn: "PLAYER_2", move: "BET" });
    app.send("DISCONNECT\nreceipt:disconnect-0\n\n\0");
    assert.equal(await app.receive(), "RECEIPT\nreceipt-id:disconnect-0\n\n\0");
  }
});

test("a WebSocket from a foreign origin gets 403", async () => {
  for (const path of ["/game/websocket", "/game/0/a/websocket"]) {
    const [error] = await once(new WebSocket(s.url.replace("http", "ws") + path, { origin: "https://other.example" }), "error");
    assert.match(error.message, /403/);
  }
});

test("SIGTERM closes subscribers on every transport, and exits 0", async (t) => {
  const server = await startServer(t);
  const id = await newGame(server, "ada");
  let closed = 0;
  for (const transport of transports) await follow(await stomp(t, server, { transport, onWebSocketClose: () => closed++ }), id);
  assert.equal(await server.stop(), 0);
  await until(() => closed === transports.length);
});
