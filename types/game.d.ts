// The types of a script game's rules. docs/writing-a-game.md is the manual.

/** A place at the table, counted from 0. There may be gaps: see `Context.seats`. */
export type Seat = number;

/** All that the rules may know of the world. */
export interface Context<Options = {}> {
  /** The occupied seats, ascending. A player who has left is not among them. */
  seats: Seat[];
  /** The seat that should open this match. */
  opener: Seat;
  /** The room's options, checked, with defaults filled in. */
  options: Options;
  /** The match's clock, in milliseconds. It stands still while the server is down. */
  now: number;
  /** A number from 0 up to but not including 1, which no player can predict. */
  random(): number;
}

export interface MoveContext<Options = {}> extends Context<Options> {
  /** Refuses the move and undoes any change. The player is shown the message. */
  illegal(message: string): never;
}

export interface BotContext<Move, Options = {}> {
  level: "easy" | "medium" | "hard";
  /** What `moves` listed, or nothing if the rules have no `moves`. */
  moves: Move[];
  options: Options;
  random(): number;
}

export interface Outcome {
  /** None for a draw. */
  winners: Seat[];
  reason?: "win" | "draw" | "forfeit" | "timeout";
}

/** The default export of a game's rules. State, Move and View are plain JSON. */
export interface Rules<State, Move, View = State, Options = {}> {
  title?: string;
  /** The rules in a line. */
  description?: string;
  players: { min: number; max: number };
  /** A JSON Schema of the room's options. */
  options?: { type?: "object"; properties: { [Name in keyof Options]: object }; [keyword: string]: unknown };

  setup(ctx: Context<Options>): State;
  /** Who may move now. With several seats, they move at the same time. */
  active(state: State): Seat[];
  /** Changes the state or returns a new one. A client can send anything as `move`: check it. */
  move(state: State, seat: Seat, move: Move, ctx: MoveContext<Options>): State | void;
  /** Null until the match ends. */
  outcome(state: State): Outcome | null | false;
  /** What a seat may see. A spectator's seat is null. */
  view(state: State, seat: Seat | null): View;

  /** The legal moves of an active seat. They give the game bots, and buttons if it has no page. */
  moves?(view: View, seat: Seat): Move[];
  /** Chooses a bot's move, or null to wait. Without it a bot picks from `moves` at random. */
  bot?(view: View, seat: Seat, ctx: BotContext<Move, Options>): Move | null;
  /** When `timeout` is due, on the clock of `ctx.now`. */
  deadline?(state: State): number | null | false;
  timeout?(state: State, ctx: Context<Options>): State | void;
  /** Takes a seat out of the match. Without it, the others win when anyone leaves. */
  leave?(state: State, seat: Seat, ctx: Context<Options>): State | void;
  /** Changes at random all that `viewer` must not know, so that `parlor game check` can find leaks. */
  scramble?(state: State, viewer: Seat | null, ctx: Context<Options>): State | void;
}
