// Lowball: three to eight players, who all move at once, in secret and against a clock.

/** @typedef {{ rounds: number, highest: number, roundSeconds: number }} Options */
/** @typedef {{ seat: number, score: number, pick: number | null }} Player */
/** @typedef {{ picks: { seat: number, pick: number | null }[], winner: number | null }} Round */
/** @typedef {{ players: Player[], past: Round[], rounds: number, highest: number, due: number }} State */
/**
 * @typedef {object} View
 * @property {{ seat: number, score: number, ready: boolean }[]} players
 * @property {number | null} pick Your own.
 * @property {Round[]} past
 * @property {number} rounds
 * @property {number} highest
 */
/** @typedef {import("../../../types/game.js").Context<Options>} Context */

/** @type {import("../../../types/game.js").Rules<State, { pick: number }, View, Options>} */
export default {
  title: "Lowball",
  description: "All pick a number in secret. The lowest that nobody else picked scores its value.",
  players: { min: 3, max: 8 },
  options: {
    type: "object",
    properties: {
      rounds: { title: "Rounds", type: "integer", minimum: 1, maximum: 20, default: 5 },
      highest: { title: "Highest number", type: "integer", minimum: 3, maximum: 12, default: 6 },
      roundSeconds: { title: "Seconds per round", type: "integer", minimum: 1, maximum: 600, default: 30 },
    },
  },

  setup: (ctx) => ({
    players: ctx.seats.map((seat) => ({ seat, score: 0, pick: null })),
    past: [],
    rounds: ctx.options.rounds,
    highest: ctx.options.highest,
    due: ctx.now + 1000 * ctx.options.roundSeconds,
  }),

  active: (state) => state.players.filter((player) => player.pick === null).map((player) => player.seat),

  move(state, seat, { pick }, ctx) {
    if (!Number.isInteger(pick) || pick < 1 || pick > state.highest) {
      return ctx.illegal(`Pick a whole number from 1 to ${state.highest}`);
    }
    for (const player of state.players) if (player.seat === seat) player.pick = pick;
    revealIfReady(state, ctx);
  },

  // Whoever has not picked in time sits the round out.
  deadline: (state) => state.due,
  timeout: reveal,

  leave(state, seat, ctx) {
    state.players = state.players.filter((player) => player.seat !== seat);
    revealIfReady(state, ctx);
  },

  outcome({ players, past, rounds }) {
    if (past.length < rounds) return null;
    const best = Math.max(...players.map((player) => player.score));
    const leaders = players.filter((player) => player.score === best);
    return { winners: leaders.length === players.length ? [] : leaders.map((player) => player.seat) };
  },

  // The view is built up, not cut down, so a field added to the state stays secret.
  view: ({ players, past, rounds, highest }, viewer) => ({
    players: players.map(({ seat, score, pick }) => ({ seat, score, ready: pick !== null })),
    pick: players.find((player) => player.seat === viewer)?.pick ?? null,
    past,
    rounds,
    highest,
  }),

  scramble(state, viewer, ctx) {
    for (const player of state.players) {
      if (player.seat !== viewer && player.pick !== null) player.pick = 1 + Math.floor(ctx.random() * state.highest);
    }
  },

  moves: (view) => Array.from({ length: view.highest }, (_, i) => ({ pick: i + 1 })),
};

/** @type {(state: State, ctx: Context) => void} */
function revealIfReady(state, ctx) {
  if (state.players.every((player) => player.pick !== null)) reveal(state, ctx);
}

/** @type {(state: State, ctx: Context) => void} */
function reveal(state, ctx) {
  /** @type {Round} */
  const round = { picks: state.players.map(({ seat, pick }) => ({ seat, pick })), winner: null };
  for (let number = 1; number <= state.highest && round.winner === null; number++) {
    const pickers = state.players.filter((player) => player.pick === number);
    if (pickers.length !== 1) continue;
    pickers[0].score += number;
    round.winner = pickers[0].seat;
  }
  state.past.push(round);
  for (const player of state.players) player.pick = null;
  state.due = ctx.now + 1000 * ctx.options.roundSeconds;
}
