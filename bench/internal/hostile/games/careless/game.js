// A game that hands players' values to a built-in and to a loop, unchecked.
export default {
  players: { min: 1, max: 1 },
  setup: () => ({ found: -1, moves: 0 }),
  active: () => [0],
  move(state, seat, move) {
    state.found = Array.prototype.indexOf.call(move.cards, "ace");
    state.moves++;
  },
  actions: {
    shuffle(state, seat, times, ctx) {
      for (let i = 0; i < times; i++) state.moves++;
      ctx.illegal("The cards are already shuffled");
    },
  },
  outcome: () => null,
  view: (state) => state,
};
