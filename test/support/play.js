// Playing through the native events.
import assert from "node:assert/strict";
import { ask, dial, next, until } from "./client.js";

/** Like ask, but fails unless the reply is ok. */
export async function ok(socket, event, request) {
  const reply = await ask(socket, event, request);
  assert.equal(reply.ok, true, `${event}: ${JSON.stringify(reply)}`);
  return reply;
}

/** Fails unless the request is refused with this code, and resolves to the message. */
export async function refused(socket, event, request, code) {
  const reply = await ask(socket, event, request);
  assert.equal(reply.error?.code, code, `${event} ${JSON.stringify(request)}: ${JSON.stringify(reply)}`);
  return reply.error.message;
}

/** Connects a socket that keeps its room-state pushes in `states`; `sees(test)` waits for the newest to pass. */
export async function player(t, server, options) {
  const socket = dial(t, server, options);
  socket.states = [];
  socket.on("room-state", (state) => socket.states.push(state));
  socket.sees = (test = () => true) => until(() => socket.states.slice(-1).find(test));
  await next(socket, "connect");
  return socket;
}

/** Seats two new players in a new room. */
export async function match(t, server, request, options = []) {
  const [a, b] = await Promise.all([player(t, server, options[0]), player(t, server, options[1] ?? options[0])]);
  const { roomId } = await ok(a, "create-room", { name: "ada", ...request });
  await ok(b, "join-room", { roomId, name: "bob" });
  return { a, b, roomId, move: (socket, move, more) => ok(socket, "player-turn", { roomId, move, ...more }) };
}

/** Resolves once all that the server sent to these sockets before now has arrived. */
export function drained(...sockets) {
  return Promise.all(sockets.map((socket) => ask(socket, "list-games", {})));
}
