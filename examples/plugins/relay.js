// A room with no rules, for those who come from a plain Socket.IO relay. Nobody wins, and it never ends.
//
//   With a relay                       Here a client emits                                   and the room gets
//   socket.join(roomId)                create-room {game: "relay", roomId} and start-game,   room-state
//                                      or after `room_exists`, join-room {roomId}
//   socket.to(roomId).emit(…)          signal {roomId, data}: quick, and not stored          signal {seat, data}
//   socket.to(socketId).emit(…)        signal {roomId, data, to: [seat]}
//   io.to(roomId).emit(…)              player-action {roomId, action: "emit", data}:         game-event {data: {seat, data}}
//                                      everyone gets these in the same order
//   an object in the server's memory   player-turn {roomId, move: {key: value}}: stored,     room-state {view}
//                                      and so there for latecomers. Null deletes a key.

/** In characters of JSON. Everyone is sent all of it after each change. */
const MOST_SHARED = 16_000;

/** @type {import("../../types/game.js").Rules<{ seats: number[], shared: object }, unknown, object>} */
export default {
  title: "Relay",
  description: "A room with no rules, which passes messages on and keeps a shared object.",
  players: { min: 1, max: 16 },

  setup: (ctx) => ({ seats: ctx.seats, shared: {} }),
  join: (state, _seat, ctx) => ({ ...state, seats: ctx.seats }),
  leave: (state, _seat, ctx) => ({ ...state, seats: ctx.seats }),
  active: (state) => state.seats,
  outcome: () => null,
  view: (state) => state.shared,

  move(state, _seat, changes, ctx) {
    if (typeof changes !== "object" || Array.isArray(changes)) return ctx.illegal("Send an object of keys and values");
    const entries = Object.entries({ ...state.shared, ...changes });
    state.shared = Object.fromEntries(entries.filter(([, value]) => value !== null));
    if (JSON.stringify(state.shared).length > MOST_SHARED) ctx.illegal("The shared object is full: delete some keys");
  },

  actions: {
    emit: (_state, seat, data, ctx) => ctx.emit("message", { seat, data }),
  },
};
