// Runs before a game's script, in the same context, and then calls its rules.
// Arguments and answers are JSON, several values to an answer a line each.

/** @type {any} */
const world = globalThis;
const { parse, stringify } = JSON;
const { isArray } = Array;
const { getPrototypeOf, keys } = Object;

/** @type {() => number} */
let secretRandom;
/** @type {(value: unknown) => string | undefined} */
let plainEncoder;
/** @type {((line: string) => void) | undefined} */
let print;
// Views are most of a step's cost, and a flaw in one harms no match, so they are
// searched for impurities only while a game is being checked.
let checking = false;
/** @type {any} */
let rules;

// Only code that may change the state draws on the match's secret sequence. The
// top level and views get a fixed one, which gives nothing away.
let fixed = 1;
const fixedRandom = () => (fixed = (fixed * 48271) % 2147483647) / 2147483647;
let source = fixedRandom;
const random = (Math.random = () => source());

/** What the step did besides making a state, as members of a JSON object. */
let drew = "";
let events = "";
let shown = "";
function stepRandom() {
  drew = ',"drew":true';
  return secretRandom();
}

let now = 0;
if (world.Date.tame) world.Date.now = () => now;
else delete world.Date;

const log = (/** @type {unknown[]} */ ...values) =>
  print?.(values.map((v) => (typeof v === "object" ? stringify(v) : String(v))).join(" "));
world.console = { log, info: log, warn: log, error: log, debug: log, dir: log, table: log, trace: log };

// The usual way to make a new state from the old, which the engine lacks.
world.structuredClone = (/** @type {unknown} */ value) => {
  if (impurity(value)) throw new TypeError("structuredClone copies only plain JSON here");
  return typeof value === "object" ? parse(stringify(value)) : value;
};

/**
 * Reports a broken promise, at the line where the named function begins.
 * @param {string} name
 * @param {string} message must hold no game state
 * @param {string} [secret] may
 * @returns {never}
 */
function fail(name, message, secret) {
  const error = new Error(secret ? message + "\n" + secret : message);
  error.name = "RulesError";
  const blamed = name.startsWith("actions.") ? rules.actions[name.slice("actions.".length)] : rules?.[name];
  if (typeof blamed === "function") error.stack = `<eval>:${blamed.lineNumber}:${blamed.columnNumber}`;
  throw error;
}

/**
 * Finds a value that JSON would silently change, and returns its kind and path.
 * @param {any} value
 * @returns {[string, string] | undefined}
 */
function impurity(value) {
  switch (typeof value) {
    case "number":
      return value - value === 0 ? undefined : ["NaN or Infinity", ""];
    case "function":
    case "symbol":
    case "bigint":
      return ["a " + typeof value, ""];
    case "object":
      break;
    default:
      return undefined;
  }
  if (value === null) return undefined;
  if (isArray(value)) {
    for (let i = 0; i < value.length; i++) {
      const item = value[i];
      if (item === null || typeof item === "string") continue;
      const found = impurity(item);
      if (found) return [found[0], "[" + i + "]" + found[1]];
    }
    return undefined;
  }
  const proto = getPrototypeOf(value);
  if (proto !== Object.prototype && proto !== null) return ["a " + (proto.constructor?.name || "class instance"), ""];
  for (const key of keys(value)) {
    const found = impurity(value[key]);
    if (found) return [found[0], "." + key + found[1]];
  }
  return undefined;
}

/**
 * Quickly encodes a value that holds only what JSON.parse could have made. It may decline.
 * @param {unknown} value
 */
const plain = (value) => ("toJSON" in Array.prototype ? undefined : plainEncoder(value));

/**
 * Encodes what the named function made.
 * @param {string} name
 * @param {unknown} value
 * @param {boolean} [strict] whether to look for what JSON would change
 * @returns {string}
 */
function encode(name, value, strict = true) {
  if (value === undefined) fail(name, name + "() returned nothing");
  let text = plain(value);
  if (text !== undefined) return text;
  try {
    text = stringify(value);
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    fail(name, name + "() made a value that is not plain JSON: it holds itself, or a bigint");
  }
  const found = strict || text === undefined ? impurity(value) : undefined;
  if (found) fail(name, name + "() made a value that is not plain JSON: it holds " + found[0], found[1] && "at " + found[1]);
  return text;
}

/**
 * Encodes the state after a function that changes it or returns a new one.
 * @param {string} name
 * @param {unknown} state
 * @param {unknown} returned
 */
function changed(name, state, returned) {
  if (returned === undefined) return encode(name, state);
  if (typeof state === "object" && state !== null && (typeof returned !== "object" || returned === null)) {
    fail(name, name + "() must return nothing or the new state, not " + (returned === null ? "null" : "a " + typeof returned));
  }
  return encode(name, returned);
}

/** @type {unknown} */
let lastCopy;

/**
 * Returns a copy of a value. The last one serves again if nobody has changed it,
 * which is quicker to find out than it is to parse another.
 * @param {string} text
 */
function copyOf(text) {
  if (lastCopy === undefined || plain(lastCopy) !== text) lastCopy = parse(text);
  return lastCopy;
}

/**
 * Calls a function that only looks. Each gets a copy, so none affects another.
 * @param {string} name
 * @param {string} text
 * @param {unknown[]} args
 */
function look(name, text, ...args) {
  fixed = 1;
  return rules[name](parse(text), ...args);
}

/**
 * Is look for view(), which a step calls most.
 * @param {string} state
 * @param {number | null} seat
 */
function viewOf(state, seat) {
  fixed = 1;
  return rules.view(copyOf(state), seat);
}

/**
 * Draws the view that authors forget, and says so if it fails.
 * @param {string} state
 */
function spectate(state) {
  try {
    return viewOf(state, null);
  } catch (error) {
    if (error instanceof TypeError) error.message += ", in the view for a spectator, whose seat is null";
    throw error;
  }
}

/** Lets `condition && value` stand for a value or null. */
const orNull = (/** @type {any} */ value) => (value === false ? null : (value ?? null));

const isSeat = (/** @type {any} */ value) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;
const isSeats = (/** @type {unknown} */ value) => isArray(value) && [...value].every(isSeat);

/**
 * Is ctx.emit. Its errors name no function, and so blame the line that called it.
 * @param {unknown} type
 * @param {unknown} [data]
 * @param {{to?: unknown}} [options]
 */
function emit(type, data, options) {
  if (source === fixedRandom) fail("", "ctx.emit() works only in the function that was given that ctx");
  if (typeof type !== "string" || type === "") fail("", "ctx.emit() needs a type, which is text");
  // Taking a mistaken { to } for none would tell the whole room a secret.
  const to = options?.to ?? undefined;
  const named = options == null || (typeof options === "object" && keys(options).every((key) => key === "to"));
  if (!named || isArray(options) || (to !== undefined && !isSeats(to))) fail("", "ctx.emit() takes { to }, an array of seats");
  const payload = data === undefined ? "" : ',"data":' + encode("ctx.emit", data);
  events += `${events && ","}{"type":${stringify(type)},"to":${stringify(to ?? null)}${payload}}`;
}

/**
 * Asks who hears each seat, so that passing on a signal needs no script.
 * @param {unknown} state
 * @param {number[]} seats
 */
function audiences(state, seats) {
  /** @type {Record<string, Record<number, unknown>>} */
  const found = {};
  for (const kind of ["chat", "signal"]) {
    for (const seat of seats) {
      const hearers = orNull(rules.audience(state, seat, kind));
      if (hearers === null) continue;
      if (!isSeats(hearers)) fail("audience", "audience() must return null or an array of seats");
      (found[kind] ??= {})[seat] = [...hearers];
    }
  }
  return keys(found).length > 0 ? ',"audience":' + stringify(found) : "";
}

/**
 * Answers with a status, the state, the spectator's view, and then each seat's
 * view (empty if it is the spectator's) and moves (empty if it has none).
 * @param {string} state
 * @param {{table: number[], seats: number[]}} request
 */
function answer(state, { table, seats }) {
  source = fixedRandom;
  fixed = 1;
  const copy = copyOf(state);
  const outcome = encode("outcome", orNull(rules.outcome(copy)));
  const over = outcome !== "null";
  const active = over ? [] : rules.active(copy);
  if (!isArray(active)) fail("active", "active() must return an array of seats");
  const deadline = over ? null : orNull(rules.deadline?.(copy));
  if (checking && deadline > 0 && deadline < now / 2) {
    fail("deadline", "deadline() must return a time, such as ctx.now + 30000 kept in the state, and not a duration");
  }
  const open = encode("view", spectate(state), checking);
  let text = `{"active":${encode("active", active)},"deadline":${encode("deadline", deadline)},"outcome":${outcome}`;
  if (!over && typeof rules.audience === "function") text += audiences(copy, seats);
  if (events) text += `,"events":[${events}]`;
  text += drew + shown + "}\n" + state + "\n" + open;
  for (const seat of table) {
    const view = encode("view", viewOf(state, seat), checking);
    text += "\n" + (view === open ? "" : view) + "\n";
    if (!rules.moves || !active.includes(seat)) continue;
    const moves = look("moves", view, seat);
    if (!isArray(moves)) fail("moves", "moves() must return an array");
    text += encode("moves", moves, checking);
  }
  return text;
}

/**
 * Takes a step that the rules may refuse. A refusal stands even if the script
 * forgets to return it, or catches it.
 * @param {string} op move, action or join
 * @param {any} request
 * @param {unknown} state
 * @param {string} moveText
 * @param {any} ctx
 */
function attempt(op, request, state, moveText, ctx) {
  const { seat, action } = request;
  /** @type {{illegal: string} | undefined} */
  let refusal;
  ctx.illegal = (/** @type {unknown} */ why) => {
    refusal ??= { illegal: String(why ?? "") };
    throw refusal;
  };
  let move = null;
  try {
    if (op !== "join") move = parse(moveText);
  } catch {
    return stringify({ illegal: `That ${op} is nested too deeply` });
  }
  let next = "";
  try {
    if (op === "action") next = changed("actions." + action, state, rules.actions[action](state, seat, move, ctx));
    else next = changed(op, state, op === "move" ? rules.move(state, seat, move, ctx) : rules.join(state, seat, ctx));
  } catch (error) {
    if (!refusal) throw error;
  }
  if (refusal) return stringify(refusal);
  source = fixedRandom;
  if (move !== null && typeof rules.redact === "function") {
    shown = ',"shown":' + encode("redact", look("redact", moveText, seat, action ?? null) ?? null);
  }
  return answer(next, request);
}

/**
 * Returns a member if it is well formed. One that is not fails only a check: a
 * script that predates the member may use its name for its own ends.
 * @param {any} value
 * @param {(value: any) => boolean} fits
 * @param {string} complaint
 */
function optional(value, fits, complaint) {
  if (value === undefined || fits(value)) return value;
  if (checking) fail("", complaint);
}

function describe() {
  if (typeof rules !== "object" || rules === null) fail("", "the file must `export default` an object of rules");
  const isFunction = (/** @type {unknown} */ value) => typeof value === "function";
  const mustNotWait = (/** @type {string} */ name, /** @type {any} */ value) => {
    if (value?.[Symbol.toStringTag] === "AsyncFunction") fail(name, name + "() cannot be async");
  };
  /** @type {Record<string, string>} */
  const types = {};
  for (const name of "setup active move outcome view moves bot deadline timeout leave scramble".split(" ")) {
    types[name] = typeof rules[name];
  }
  for (const name of ["join", "audience", "redact", "samples"]) {
    types[name] = typeof optional(rules[name], isFunction, name + " must be a function");
  }
  for (const name of keys(types)) mustNotWait(name, rules[name]);

  const isActions = (/** @type {any} */ all) => all && typeof all === "object" && !isArray(all) && Object.values(all).every(isFunction);
  const actions = keys(optional(rules.actions, isActions, "actions must be an object of functions") ?? {});
  for (const name of actions) mustNotWait("actions." + name, rules.actions[name]);

  const { title, description, players, options } = rules;
  const isStay = (/** @type {any} */ n) => isSeat(n) && n >= 1 && n <= players.min && isFunction(rules.leave);
  return stringify({
    types,
    title,
    description,
    rules: optional(rules.rules, (text) => typeof text === "string", "rules must be text"),
    players: { min: players?.min, max: players?.max },
    stay: optional(players?.stay, isStay, "players.stay must be a whole number from 1 to min, and needs leave()"),
    actions: actions.length > 0 ? actions : undefined,
    options,
  });
}

/**
 * @param {string} op describe, samples, bot, setup, move, action, join, timeout, leave or scramble
 * @param {string} requestText
 * @param {string} stateText for a bot, its view
 * @param {string} moveText
 * @param {string} playersText
 * @returns {string}
 */
function call(op, requestText, stateText, moveText, playersText) {
  if (op === "describe") return describe();
  const request = parse(requestText);
  if (op === "samples") return encode(op, look(op, stateText, request));
  const { seat, options } = request;
  source = stepRandom;
  if (op === "bot") {
    const ctx = { level: request.level, moves: request.moves, options, random };
    return encode(op, rules.bot(parse(stateText), seat, ctx) ?? null);
  }
  now = request.now;
  /** @type {unknown} */
  let players;
  const ctx = {
    seats: request.seats.slice(),
    opener: request.opener,
    options,
    now,
    random,
    emit,
    // Most steps never look, and are spared the parsing.
    get players() {
      return (players ??= parse(playersText));
    },
    set players(value) {
      players = value;
    },
  };
  if (op === "setup") return answer(encode(op, rules.setup(ctx)), request);
  const state = parse(stateText);
  if (op === "timeout") return answer(changed(op, state, rules.timeout(state, ctx)), request);
  if (op === "leave" || op === "scramble") return answer(changed(op, state, rules[op](state, seat, ctx)), request);
  return attempt(op, request, state, moveText, ctx);
}

/**
 * Takes the host's functions before the script loads, and its rules after.
 * @param {typeof secretRandom} draw
 * @param {typeof plainEncoder} encoder
 * @param {typeof print} printer
 * @param {unknown} check
 */
export default function connect(draw, encoder, printer, check) {
  secretRandom = draw;
  plainEncoder = encoder;
  print = printer;
  checking = Boolean(check);
  return (/** @type {unknown} */ exported) => {
    rules = exported;
    return call;
  };
}
