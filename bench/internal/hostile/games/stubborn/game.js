// A game whose bot never answers.
export default {
  players: { min: 2, max: 2 },
  setup: () => ({}),
  active: () => [0, 1],
  move() {},
  outcome: () => null,
  view: (state) => state,
  bot() {
    for (;;);
  },
};
