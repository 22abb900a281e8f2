// A casual opponent, which weighs what a move takes and what it risks. A bot's thinking has
// the time limit of any step, so it judges each move from the board as it stands, and plays none out.

import { Chess, type Color, type PieceSymbol, type Square } from "chess.js";
import type { BotContext } from "../../../types/game.js";
import type { Move, Options, View } from "./game.js";
import { readMove, WORTH } from "./notation.js";

/** By how many pawns each level may misjudge a move. */
const BLUR = { easy: 9, medium: 2, hard: 0.3 };

export function chooseMove({ fen, legal }: View, ctx: BotContext<Move, Options>): string {
  const chess = new Chess(fen);
  const scores = legal.map((san) => weigh(chess, san) + ctx.random() * BLUR[ctx.level]);
  return legal[scores.indexOf(Math.max(...scores))];
}

function weigh(chess: Chess, san: string): number {
  const { piece, to, takes, promotion, check, mate } = readMove(san);
  if (mate) return Infinity;
  if (!to) return 0.8; // Castling.
  const us = chess.turn();
  const reaching = chess.attackers(to, us);
  // A pawn that steps forward is not among a square's attackers.
  const from = piece === "p" && !takes ? undefined : reaching.find((square) => chess.get(square)?.type === piece);

  const gain = (takes ? WORTH[chess.get(to)?.type ?? "p"] : 0) + (promotion ? WORTH[promotion] - 1 : 0);
  const risk = danger(chess, promotion ?? piece, to, reaching.some((square) => square !== from));
  const rescue = from ? danger(chess, piece, from, chess.isAttacked(from, us)) : 0;
  const progress = from ? (offCentre(from) - offCentre(to)) / (2 + WORTH[piece]) : 0.5 - offCentre(to) / 8 + chess.moveNumber() / 80;
  return gain - risk + rescue + progress + (check ? 0.2 : 0);
}

/** What the side to move stands to lose with a piece on a square. */
function danger(chess: Chess, piece: PieceSymbol, square: Square, defended: boolean): number {
  const them: Color = chess.turn() === "w" ? "b" : "w";
  const attackers = chess.attackers(square, them).map((from) => WORTH[chess.get(from)!.type]);
  if (attackers.length === 0 || piece === "k") return 0;
  return Math.max(0, WORTH[piece] - (defended ? Math.min(...attackers) : 0));
}

const offCentre = (square: Square) => Math.hypot("abcdefgh".indexOf(square[0]) - 3.5, Number(square[1]) - 4.5);
