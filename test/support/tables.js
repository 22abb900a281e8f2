// Games of tic-tac-toe between real clients, for tests of what lies under them.
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { cleanup } from "./cleanup.js";
import { connect, next, patience, until } from "./client.js";
import { ok } from "./play.js";

/** Seats two sockets in a new room, and resolves to its id. */
export async function seat([x, o], options) {
  const { roomId } = await ok(x, "create-room", { game: "tictactoe", options });
  await ok(o, "join-room", { roomId });
  return roomId;
}

/** Plays a game that the first socket wins. Each move must be pushed to the other. */
export async function playGame(sockets) {
  const roomId = await seat(sockets);
  let room;
  for (const [turn, cell] of [0, 3, 1, 4, 2].entries()) {
    const pushed = next(sockets[1 - (turn % 2)], "room-state", (state) => state.roomId === roomId && state.view?.board[cell]);
    await ok(sockets[turn % 2], "player-turn", { roomId, move: { cell } });
    room = await pushed;
  }
  assert.deepEqual(room.outcome, { winners: [0], reason: "win" });
}

/** Sends a request as a careful client does: again after `unavailable` or a lost connection. */
export async function insist(socket, event, payload) {
  const reply = await until(async () => {
    const answer = await socket.timeout(patience).emitWithAck(event, payload).catch(() => null);
    return answer?.error?.code !== "unavailable" && answer;
  });
  assert.equal(reply.ok, true, `${event} ${JSON.stringify(payload)}: ${JSON.stringify(reply.error)}`);
  return reply;
}

/**
 * Keeps games going through a server until finish(), which checks that every
 * player has been shown exactly the moves that were acknowledged.
 */
export async function startLoad(t, server, transportsByTable) {
  let playing = true;
  cleanup(t, () => (playing = false));

  async function play(table) {
    // Filled in order, the board has no winner before this cell.
    const cells = 600;
    for (let game = 0; playing; game++) {
      const roomId = `table ${table.id} game ${game}`;
      await insist(table.sockets[0], "create-room", { roomId, game: "tictactoe", options: { size: 25 } });
      await insist(table.sockets[1], "join-room", { roomId });
      table.acknowledged.set(roomId, 0);
      for (let cell = 0; playing && cell < cells; cell++) {
        await insist(table.sockets[cell % 2], "player-turn", { roomId, move: { cell }, moveId: String(cell) });
        table.acknowledged.set(roomId, cell + 1);
        table.moves++;
        await delay(5); // bounds the load
      }
    }
  }

  const tables = await Promise.all(
    transportsByTable.map(async (transports, id) => {
      const sockets = [await connect(t, server, { transports }), await connect(t, server, { transports })];
      const shown = sockets.map((socket) => {
        const marks = new Map();
        socket.on("room-state", (room) => marks.set(room.roomId, room.view?.board.filter(Boolean).length));
        return marks;
      });
      return { id, sockets, shown, acknowledged: new Map(), moves: 0 };
    }),
  );
  const ended = Promise.all(tables.map(play));
  ended.catch(() => {}); // reported by whichever of these is called next

  return {
    /** Resolves once every table has made more moves. */
    progress() {
      const before = tables.map((table) => table.moves);
      return Promise.race([ended, until(() => tables.every((table, i) => table.moves >= before[i] + 6))]);
    },
    async finish() {
      playing = false;
      await ended;
      for (const { shown, acknowledged } of tables) {
        for (const [roomId, moves] of acknowledged) await until(() => shown.every((marks) => marks.get(roomId) === moves));
      }
    },
  };
}
