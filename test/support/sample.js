// The sample data folder of format 1, which every later release must open.
// Running this file writes it anew: do that only before format 1 is released.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { connect, until } from "./client.js";
import { root, startServer } from "./server.js";
import { ok } from "./tables.js";

export const folder = path.join(root, "test/testdata/format-1");
/** What describe() said of the folder when it was made. */
export const description = `${folder}.json`;
export const password = "sample password";

/** Connects the two players who sit in the sample's rooms. */
export function players(t, server) {
  return Promise.all([0, 1].map((seat) => connect(t, server, { auth: { token: `sample-token-of-seat-${seat}` } })));
}

export const look = async (socket, roomId) => (await ok(socket, "join-room", { roomId })).room;

/** Makes each [seat, move] in turn, with its JSON for a move id. */
export async function play(sockets, roomId, ...moves) {
  for (const [seat, move] of moves) await ok(sockets[seat], "player-turn", { roomId, move, moveId: JSON.stringify(move) });
}

/** All that the players can learn of a room, but for times and presence. */
export async function describe(sockets, roomId) {
  const room = await look(sockets[0], roomId);
  const { game, options, match, status, host, active, outcome } = room;
  const seated = room.players.map(({ seat, name, bot, wins }) => ({ seat, name, bot, wins }));
  const views = [];
  for (const { seat, bot } of seated) if (!bot) views.push((await look(sockets[seat], roomId)).view);
  const replay = status === "finished" ? (await ok(sockets[0], "get-replay", { roomId })).steps : null;
  return { game, options, match, status, host, active, outcome, timed: room.deadline !== null, seated, views, replay };
}

async function generate(t) {
  const server = await startServer(t);
  let sockets = await players(t, server);
  const ids = [];
  async function open(game, state, { options, alone, ...rest } = {}) {
    const roomId = `${game} ${state}`;
    ids.push(roomId);
    await ok(sockets[0], "create-room", { roomId, game, options, name: "Zoë", ...rest });
    if (!alone) await ok(sockets[1], "join-room", { roomId, ...rest });
    return roomId;
  }
  const cells = (...list) => list.map((cell, turn) => [turn % 2, { cell }]);

  await play(sockets, await open("tictactoe", "finished"), ...cells(0, 3, 1, 4, 2));
  await play(sockets, await open("marbles", "finished"), [0, { hide: 3 }], [1, { bet: 10 }], [1, { guess: "odd" }]);
  const words = await open("wordgrid", "finished", { alone: true, options: { target: 1, roundSeconds: 5, preRoundSeconds: 0, postRoundSeconds: 0 } });
  await ok(sockets[0], "add-bot", { roomId: words, level: "hard" });
  await until(async () => (await look(sockets[0], words)).status === "finished");
  await play(sockets, await open("tictactoe", "playing", { options: { turnSeconds: 600 } }), ...cells(4, 0));

  // What comes before the restart is in the tables, and what comes after only in the journal.
  await server.stop();
  for (const socket of sockets) socket.close();
  sockets = await players(t, await server.start());
  await play(sockets, "tictactoe playing", ...cells(1, 8));
  await play(sockets, await open("marbles", "playing", { password }), [0, { hide: 3 }], [1, { bet: 10 }]);
  const round = await open("wordgrid", "playing", { options: { roundSeconds: 600, preRoundSeconds: 0 } });
  const board = await until(async () => (await look(sockets[0], round)).view.board);
  await play(sockets, round, [0, { word: board.slice(0, 4).join("") }], [1, { word: board.slice(5, 10).join("") }]);
  await open("tictactoe", "waiting", { alone: true, public: true });

  const rooms = {};
  for (const id of ids) rooms[id] = await describe(sockets, id);
  await server.kill();
  fs.rmSync(folder, { recursive: true, force: true });
  fs.cpSync(path.join(server.dir, "data"), folder, { recursive: true });
  const lines = Object.entries(rooms).map(([id, room]) => `  ${JSON.stringify(id)}: ${JSON.stringify(room)}`);
  fs.writeFileSync(description, `{\n${lines.join(",\n")}\n}\n`);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const cleanups = [];
  try {
    await generate({ after: (cleanup) => cleanups.push(cleanup) });
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
