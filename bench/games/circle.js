// Eight seats, in a match that never ends, for players who only signal.

export default {
  players: { min: 8, max: 8 },
  setup: () => ({}),
  active: () => [0],
  move() {},
  outcome: () => null,
  view: (state) => state,
};
