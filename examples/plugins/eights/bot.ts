// A bot sees only its seat's view, so it can also stand in for a player who is away.

import type { BotContext, Seat } from "../../../types/game.js";
import { isWild, pointsOf, suitOf } from "./cards.js";
import type { Move, Options, View } from "./game.js";

/** How likely each level is to remember its call, and to notice that another forgot. */
const ALERTNESS = { easy: 0.3, medium: 0.7, hard: 1 };

export function chooseMove({ players, hand }: View, seat: Seat, ctx: BotContext<Move, Options>): Move {
  const plays = ctx.moves.filter((move) => "play" in move);
  const uncalled = players.filter((player) => !player.called);
  if (ctx.random() < ALERTNESS[ctx.level]) {
    if (uncalled.some((player) => player.seat !== seat && player.cards === 1)) return { say: "catch" };
    const lastCard = hand.length === (plays.length > 0 ? 2 : 1);
    if (lastCard && uncalled.some((player) => player.seat === seat)) return { say: "call" };
  }
  if (plays.length === 0) return ctx.moves[0];
  if (ctx.level === "easy") return plays[Math.floor(ctx.random() * plays.length)];

  // Keep the eights, stay in a long suit, and shed the dear cards first.
  const scores = plays.map(({ play, suit = suitOf(play) }) => {
    const followers = hand.filter((card) => card !== play && !isWild(card) && suitOf(card) === suit);
    return 10 * followers.length + (isWild(play) ? -200 : pointsOf(play));
  });
  return plays[scores.indexOf(Math.max(...scores))];
}
