// The tic-tac-toe of ../boardgameio/server.js, as a Parlor script.

const LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

export default {
  players: { min: 2, max: 2 },
  setup: (ctx) => ({ board: Array(9).fill(null), x: ctx.opener, turn: ctx.opener }),
  active: (state) => [state.turn],
  move(state, seat, { cell }, ctx) {
    if (!Number.isInteger(cell) || state.board[cell] !== null) return ctx.illegal("Mark an empty cell");
    state.board[cell] = seat === state.x ? "X" : "O";
    state.turn = 1 - seat;
  },
  outcome({ board, turn }) {
    if (LINES.some(([a, b, c]) => board[a] !== null && board[a] === board[b] && board[a] === board[c])) {
      return { winners: [1 - turn] };
    }
    return board.includes(null) ? null : { winners: [] };
  },
  view: (state) => state,
};
