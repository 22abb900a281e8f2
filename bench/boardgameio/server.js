// The tic-tac-toe of ../games/noughts.js on boardgame.io's own server, with its
// default store, which is memory.

import { createRequire } from "node:module";

const require = createRequire(import.meta.url); // its entry points are CommonJS folders
const { Server } = require("boardgame.io/server");
const { INVALID_MOVE } = require("boardgame.io/core");

const LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]];

const game = {
  name: "/", // a game's name is its namespace, and the load's client speaks only the main one
  setup: () => ({ board: Array(9).fill(null) }),
  turn: { minMoves: 1, maxMoves: 1 },
  moves: {
    mark({ G, playerID }, cell) {
      if (!Number.isInteger(cell) || G.board[cell] !== null) return INVALID_MOVE;
      G.board[cell] = playerID === "0" ? "X" : "O";
    },
  },
  endIf({ G: { board }, ctx }) {
    if (LINES.some(([a, b, c]) => board[a] !== null && board[a] === board[b] && board[a] === board[c])) {
      return { winner: ctx.currentPlayer };
    }
    return board.includes(null) ? undefined : { draw: true };
  },
};

// It hands `port` to net.Server.listen, which is the only way to name a host.
const { appServer } = await Server({ games: [game], origins: [] }).run({ port: { host: "127.0.0.1", port: 0 } });
const { address, port } = appServer.address();
console.log(`url=http://${address}:${port} `);
