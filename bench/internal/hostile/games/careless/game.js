// A game that hands a player's value to a built-in, unchecked.
export default {
  players: { min: 1, max: 1 },
  setup: () => ({ found: -1, moves: 0 }),
  active: () => [0],
  move(state, seat, move) {
    state.found = Array.prototype.indexOf.call(move.cards, "ace");
    state.moves++;
  },
  outcome: () => null,
  view: (state) => state,
};
