// The relay example, used as the comment at its top says.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ask, until } from "./support/client.js";
import { heard, serveExample } from "./support/examples.js";
import { must, player } from "./support/scripts.js";

const roomId = "our whiteboard";

test("the relay", async (t) => {
  const server = await serveExample(t, "relay.js");

  /** What `socket.join` does on a plain relay. */
  async function enter() {
    const socket = await player(t, server);
    const created = await ask(socket, "create-room", { game: "relay", roomId });
    await must(socket, created.error?.code === "room_exists" ? "join-room" : "start-game", { roomId });
    await socket.sees((room) => room.status === "playing");
    return socket;
  }
  const share = (socket, move) => must(socket, "player-turn", { roomId, move });
  const [ada, bo, cy] = [await enter(), await enter(), await enter()];

  await t.test("passes a message to the others, or to one of them", async () => {
    await must(ada, "signal", { roomId, data: "just for Bo", to: [1] });
    await must(ada, "signal", { roomId, data: { x: 3, y: 4 } });
    await must(bo, "signal", { roomId, data: "hello", to: [0] });
    await until(() => heard(ada, "signal").length && heard(bo, "signal").length === 2 && heard(cy, "signal").length);
    const signals = (socket) => heard(socket, "signal").map(({ seat, data }) => [seat, data]);
    assert.deepEqual(signals(ada), [[1, "hello"]]);
    assert.deepEqual(signals(bo), [[0, "just for Bo"], [0, { x: 3, y: 4 }]]);
    assert.deepEqual(signals(cy), [[0, { x: 3, y: 4 }]]);
  });

  await t.test("gives everyone what is emitted, in one order", async () => {
    const all = [ada, bo, cy];
    await Promise.all(all.flatMap((socket) => [1, 2, 3].map((data) => must(socket, "player-action", { roomId, action: "emit", data }))));
    const messages = (socket) => heard(socket, "game-event").map(({ data }) => data);
    await until(() => all.every((socket) => messages(socket).length === 9));
    for (const socket of [bo, cy]) assert.deepEqual(messages(socket), messages(ada));
    assert.deepEqual(messages(ada).filter(({ seat }) => seat === 2).map(({ data }) => data), [1, 2, 3]);
  });

  await t.test("refuses what is not an object, or is too much", async () => {
    const refusal = async (move) => (await ask(ada, "player-turn", { roomId, move })).error.message;
    for (const move of ["text", [1]]) assert.match(await refusal(move), /an object/);
    const long = "x".repeat(7000);
    for (const key of ["a", "b"]) await share(ada, { [key]: long });
    assert.match(await refusal({ c: long }), /full/);
    await share(ada, { a: null, b: null });
  });

  await t.test("keeps the shared object for a latecomer, through departures and a crash", async () => {
    await Promise.all([share(ada, { title: "Plans", draft: true }), share(bo, { notes: ["milk"] })]);
    await share(cy, { draft: null });
    for (const socket of [ada, bo]) await must(socket, "leave-room", { roomId });
    await server.kill();
    await server.start();
    const di = await enter();
    assert.deepEqual(di.room.view, { title: "Plans", notes: ["milk"] });
    await share(di, { title: "New plans" });
    await cy.sees((room) => room.view.title === "New plans");
  });
});
