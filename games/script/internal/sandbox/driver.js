// Runs before a game's script, in the same context, and then calls its rules.
// Arguments and answers are JSON, several values to an answer a line each.

/** @type {any} */
const world = globalThis;
const { parse, stringify } = JSON;
const { isArray } = Array;
const { getPrototypeOf, keys } = Object;
const { parlor$random: secretRandom, parlor$print: print } = world;
delete world.parlor$random;
delete world.parlor$print;
// Views are most of a step's cost, and a flaw in one harms no match, so they are
// searched for impurities only while a game is being checked.
const checking = print !== undefined;

/** @type {any} */
let exported;
/** @type {any} */
let rules;
world.parlor$loaded = (/** @type {any} */ module) => {
  exported = module;
  rules = module.default;
  delete world.parlor$loaded;
};

// Only code that may change the state draws on the match's secret sequence. The
// top level and views get a fixed one, which gives nothing away.
let fixed = 1;
const fixedRandom = () => (fixed = (fixed * 48271) % 2147483647) / 2147483647;
let source = fixedRandom;
const random = (Math.random = () => source());

// One assignment to a huge index makes an array that a built-in walks for
// minutes. Looking up a hole now passes a proxy, where the engine can be stopped.
Object.setPrototypeOf(Array.prototype, new Proxy({}, Object.create(null)));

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
  error.stack = "<eval>:" + (rules?.[name]?.lineNumber ?? 0);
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
 * Encodes what the named function made.
 * @param {string} name
 * @param {unknown} value
 * @param {boolean} [strict] whether to look for what JSON would change
 * @returns {string}
 */
function encode(name, value, strict = true) {
  if (value === undefined) fail(name, name + "() returned nothing");
  let text;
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
 * Calls a function that changes the state or returns a new one.
 * @param {string} name
 * @param {unknown} state
 * @param {unknown[]} args
 */
function change(name, state, ...args) {
  const returned = rules[name](state, ...args);
  if (returned === undefined) return encode(name, state);
  if (typeof state === "object" && state !== null && (typeof returned !== "object" || returned === null)) {
    fail(name, name + "() must return nothing or the new state, not " + (returned === null ? "null" : "a " + typeof returned));
  }
  return encode(name, returned);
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
 * Draws the view that authors forget, and says so if it fails.
 * @param {string} state
 */
function spectate(state) {
  try {
    return look("view", state, null);
  } catch (error) {
    if (error instanceof TypeError) error.message += ", in the view for a spectator, whose seat is null";
    throw error;
  }
}

/** Lets `condition && value` stand for a value or null. */
const orNull = (/** @type {any} */ value) => (value === false ? null : (value ?? null));

/**
 * Answers with a status, the state, the spectator's view, and then each seat's
 * view (empty if it is the spectator's) and moves (empty if it has none).
 * @param {string} state
 * @param {number[]} seats
 */
function answer(state, seats) {
  source = fixedRandom;
  fixed = 1;
  const copy = parse(state);
  const outcome = encode("outcome", orNull(rules.outcome(copy)));
  const over = outcome !== "null";
  const active = over ? [] : rules.active(copy);
  if (!isArray(active)) fail("active", "active() must return an array of seats");
  const deadline = over ? null : orNull(rules.deadline?.(copy));
  if (checking && deadline > 0 && deadline < now / 2) {
    fail("deadline", "deadline() must return a time, such as ctx.now + 30000 kept in the state, and not a duration");
  }
  const open = encode("view", spectate(state), checking);
  let text = `{"active":${encode("active", active)},"deadline":${encode("deadline", deadline)},"outcome":${outcome}}`;
  text += "\n" + state + "\n" + open;
  for (const seat of seats) {
    const view = encode("view", look("view", state, seat), checking);
    text += "\n" + (view === open ? "" : view) + "\n";
    if (!rules.moves || !active.includes(seat)) continue;
    const moves = look("moves", view, seat);
    if (!isArray(moves)) fail("moves", "moves() must return an array");
    text += encode("moves", moves, checking);
  }
  return text;
}

/**
 * Applies a move. A refusal stands even if the script forgets to return it, or catches it.
 * @param {unknown} state
 * @param {number} seat
 * @param {string} moveText
 * @param {object} ctx
 * @returns {{state: string} | {illegal: string}}
 */
function move(state, seat, moveText, ctx) {
  /** @type {{illegal: string} | undefined} */
  let refusal;
  const illegal = (/** @type {unknown} */ why) => {
    refusal ??= { illegal: String(why ?? "") };
    throw refusal;
  };
  let value;
  try {
    value = parse(moveText);
  } catch {
    return { illegal: "That move is nested too deeply" };
  }
  try {
    const next = change("move", state, seat, value, { ...ctx, illegal });
    return refusal ?? { state: next };
  } catch (error) {
    if (refusal) return refusal;
    throw error;
  }
}

function describe() {
  if (typeof rules !== "object" || rules === null) fail("", "the file must `export default` an object of rules");
  /** @type {Record<string, string>} */
  const types = {};
  for (const name of "setup active move outcome view moves bot deadline timeout leave scramble".split(" ")) {
    types[name] = typeof rules[name];
    if (rules[name]?.[Symbol.toStringTag] === "AsyncFunction") fail(name, name + "() cannot be async");
  }
  const { title, description, players, options } = rules;
  return stringify({ types, title, description, players, options });
}

/**
 * @param {string} op loaded, describe, bot, setup, move, timeout, leave or scramble
 * @param {string} requestText
 * @param {string} stateText for a bot, its view
 * @param {string} moveText
 * @returns {string}
 */
export default function call(op, requestText, stateText, moveText) {
  if (op === "loaded") return String(exported !== undefined);
  if (op === "describe") return describe();
  const { seat, table, ...given } = parse(requestText);
  const ctx = { ...given, random };
  now = given.now ?? 0;
  source = secretRandom;
  switch (op) {
    case "bot":
      return encode(op, rules.bot(parse(stateText), seat, ctx) ?? null);
    case "setup":
      return answer(encode(op, rules.setup(ctx)), table);
    case "move": {
      const result = move(parse(stateText), seat, moveText, ctx);
      return "state" in result ? answer(result.state, table) : stringify(result);
    }
    case "timeout":
      return answer(change(op, parse(stateText), ctx), table);
    default:
      return answer(change(op, parse(stateText), seat, ctx), table);
  }
}
