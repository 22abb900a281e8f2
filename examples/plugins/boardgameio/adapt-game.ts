// Makes Parlor's rules from a boardgame.io Game. That package's own reducer plays it, so phases,
// stages and plugins behave as they do there. README.md lists what does not carry over.

import type { Game, PlayerID, State as Match } from "boardgame.io";
import { CreateGameReducer, getFilterPlayerView, InitializeGame, ProcessGameConfig } from "boardgame.io/internal";
import type { Rules, Seat } from "../../../types/game.js";

/** As `ai.enumerate` lists them. */
export type Move = { move?: string; event?: string; args?: unknown[] };
/** `seats[0]` is the seat of player "0", and so on. */
export type State<G> = { seats: Seat[]; match: Match<G> };
export type View<G> = Pick<Match<G>, "G" | "ctx" | "plugins"> & { seats: Seat[]; playerID: PlayerID | null };

/** Unless the game's `events` says otherwise, a client may send only these, which give up its own turn. */
const CLIENT_EVENTS = { endTurn: true, endStage: true, pass: true };

/** `winners` reads `ctx.gameover`. Without it, that is `{ winner }` or `{ winners }`, and anything else is a draw. */
export function adaptGame<G>(
  source: Game<G, any>,
  winners = (gameover: any): PlayerID[] => [gameover?.winners ?? gameover?.winner ?? []].flat(),
): Rules<State<G>, Move, View<G>, any> {
  const game = ProcessGameConfig({ ...source, disableUndo: true });
  const reduce = CreateGameReducer({ game });
  const filter = getFilterPlayerView(game);
  const events = Object.entries({ ...CLIENT_EVENTS, ...game.events }).flatMap(([name, allowed]) => (allowed ? [name] : []));
  const { ai, minPlayers = Math.min(2, game.maxPlayers ?? 2), maxPlayers = Math.max(2, minPlayers) } = game;

  // moveMap has those of phases and stages, by keys such as "phase.move".
  const redacted = Object.entries<any>({ ...game.moves, ...game.flow.moveMap }).flatMap(([key, move]) => (move.redact ? [key.split(".").pop()] : []));

  return {
    title: source.name,
    players: { min: minPlayers, max: maxPlayers },

    setup({ seats, opener, options, random }) {
      // boardgame.io would take its seed from the clock, which a player can guess.
      const seed = game.seed ?? `${random()} ${random()}`;
      const match = InitializeGame({ game: { ...game, seed }, numPlayers: seats.length, setupData: options });
      const first = seats.indexOf(opener);
      return { seats: [...seats.slice(first), ...seats.slice(0, first)], match };
    },

    active: ({ seats, match: { G, ctx } }) => seats.filter((_, id) => game.flow.isPlayerActive(G, ctx, String(id))),

    move(state, seat, { move, event, args = [] }, ctx) {
      const name = move ?? event;
      // The reducer alone would take "constructor" for a move, and "endGame" from any player.
      if (!name || !(move ? game.moveNames : events).includes(name)) return ctx.illegal("There is no such move, or event that a player may send");
      if (!Array.isArray(args)) return ctx.illegal("args must be an array");
      const payload = { type: name, args, playerID: String(state.seats.indexOf(seat)), credentials: "" };
      const { transients, deltalog, ...match } = reduce(state.match, move ? { type: "MAKE_MOVE", payload } : { type: "GAME_EVENT", payload });
      if (transients?.error) return ctx.illegal(transients.error.type === "action/unavailable_move" ? "That move is not available now" : "That move is not allowed");
      return { ...state, match };
    },

    outcome({ seats, match: { ctx } }) {
      return ctx.gameover !== undefined && { winners: winners(ctx.gameover).map((id) => seats[Number(id)]) };
    },

    view({ seats, match }, seat) {
      const playerID = seat === null ? null : String(seats.indexOf(seat));
      const { G, ctx, plugins } = filter(playerID, { type: "update", args: ["", match] }).args[1] as Match<G>;
      return { G, ctx, plugins, seats, playerID };
    },

    redact: (move) => (redacted.includes(move.move) ? { move: move.move } : move),
    moves: ai && (({ G, ctx, playerID }) => ai.enumerate(G, ctx, playerID!) as Move[]),
  };
}
