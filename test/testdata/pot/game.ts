// A game with one of everything that the workbench shows.

type State = { pot: number; goal: number; turn: number; due: number; cards: number[]; seats: number[] };

function pass(state: State, ctx: any) {
  state.turn = ctx.seats.find((seat: number) => seat > state.turn) ?? ctx.seats[0];
  state.due = ctx.now + 30_000;
}

export default {
  title: "Pot",
  players: { min: 2, max: 3 },
  options: { properties: { goal: { title: "Goal", type: "integer", minimum: 5, default: 20 } } },
  setup: (ctx) => ({
    pot: 0,
    goal: ctx.options.goal,
    turn: ctx.opener,
    due: ctx.now + 30_000,
    cards: [0, 1, 2].map(() => Math.floor(ctx.random() * 1000)),
    seats: ctx.seats,
  }),
  active: (state) => [state.turn],
  move(state, seat, { add }, ctx) {
    if (![1, 2, 3, 4].includes(add) || add > 3) ctx.illegal("Add less");
    state.pot += add;
    console.log("the pot holds", state.pot);
    ctx.emit("added", { add });
    ctx.emit("thanks", undefined, { to: [seat] });
    pass(state, ctx);
  },
  actions: { double: (state) => void (state.pot *= 2) },
  join: (state, seat, ctx) => void (state.seats = ctx.seats),
  leave(state, seat, ctx) {
    state.seats = ctx.seats;
    if (state.turn === seat) pass(state, ctx);
  },
  audience: (state, seat, kind) => kind === "signal" && state.seats.filter((other) => other % 2 === seat % 2),
  deadline: (state) => state.due,
  timeout: pass,
  outcome: (state) => state.pot >= state.goal && { winners: [state.turn] },
  view: ({ pot, goal, cards }, seat) => ({ pot, goal, card: cards[seat] ?? null }),
  moves: () => [{ add: 1 }],
};
