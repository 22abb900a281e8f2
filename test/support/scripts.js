// A server with script games, and players seated at them.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { ask, connect, until } from "./client.js";
import { root, startServer } from "./server.js";

export const examples = path.join(root, "examples", "plugins");

/** Starts a server that does not mind being asked for its games over and over. */
export const serve = (t, env, options) => startServer(t, { env: { RATE_LIMITS: "off", ...env }, ...options });

/** Saves a file in a server's games folder as careful editors do, by renaming. */
export function save(server, name, text) {
  const file = path.join(server.dir, "plugins", name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(`${file}.tmp`, text);
  fs.renameSync(`${file}.tmp`, file);
}

/** Asks, and expects to be obliged. */
export async function must(socket, event, payload) {
  const reply = await ask(socket, event, payload);
  assert.ok(reply.ok, `${event}: ${JSON.stringify(reply.error)}`);
  return reply;
}

/** Resolves to a game's entry in the list, once the entry (undefined if there is none) passes the test. */
export async function listed(socket, name, test = Boolean) {
  let entry;
  await until(async () => test((entry = (await must(socket, "list-games", {})).games.find((game) => game.name === name))));
  return entry;
}

/** Connects a client that keeps its newest room-state in `room`, and all that it was pushed in `heard`. */
export async function player(t, server) {
  const socket = await connect(t, server, { transports: ["websocket"], auth: { token: crypto.randomUUID() } });
  socket.heard = [];
  socket.onAny((...event) => socket.heard.push(event));
  socket.on("room-state", (room) => (socket.room = room));
  /** Resolves to the newest room-state once it passes the test. */
  socket.sees = async (test) => (await until(() => socket.room && test(socket.room))) && socket.room;
  return socket;
}

/** Seats players at a new match. */
export async function table(t, server, game, { count = 2, options } = {}) {
  const players = await Promise.all(Array.from({ length: count }, () => player(t, server)));
  const { maxPlayers } = await listed(players[0], game);
  const { roomId } = await must(players[0], "create-room", { game, options });
  for (const socket of players.slice(1)) await must(socket, "join-room", { roomId });
  if (count < maxPlayers) await must(players[0], "start-game", { roomId });
  await Promise.all(players.map((socket) => socket.sees((room) => room.status !== "waiting")));
  return {
    roomId,
    players,
    play: (seat, move) => must(players[seat], "player-turn", { roomId, move }),
    refusal: async (seat, move) => (await ask(players[seat], "player-turn", { roomId, move })).error,
  };
}
