// What the bot and the page both know about moves and pieces.

import type { PieceSymbol, Square } from "chess.js";

/** In pawns. A king is never taken: its worth only makes it the last to join an exchange. */
export const WORTH: Record<PieceSymbol, number> = { p: 1, n: 3, b: 3, r: 5, q: 9, k: 99 };

/** Reads a legal move such as "Nxe5+" or "e8=Q". Castling has no `to`. */
export function readMove(san: string) {
  return {
    piece: (/^[NBRQK]/.exec(san)?.[0].toLowerCase() ?? "p") as PieceSymbol,
    to: san.match(/[a-h][1-8]/g)?.at(-1) as Square | undefined,
    takes: san.includes("x"),
    promotion: /=(.)/.exec(san)?.[1].toLowerCase() as PieceSymbol | undefined,
    check: san.endsWith("+"),
    mate: san.endsWith("#"),
  };
}
