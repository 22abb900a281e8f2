// Turns what the rules return into JSON, and says which of them is to blame if it will not go.

const { parse, stringify } = JSON;
const { isArray } = Array;
const { getPrototypeOf, keys } = Object;

/** @type {(value: unknown) => string | undefined} */
let plainEncoder = () => undefined;
/** @type {any} */
let blamable;

/**
 * @param {unknown} rules
 * @param {typeof plainEncoder} encoder the host's, in plain.go
 */
export function prepare(rules, encoder) {
  blamable = rules;
  plainEncoder = encoder;
}

export const isSeat = (/** @type {any} */ value) => Number.isInteger(value) && value >= 0 && value < 2 ** 31;
export const isSeats = (/** @type {unknown} */ value) => isArray(value) && [...value].every(isSeat);

/**
 * Reports a broken promise, at the line where the named function begins.
 * @param {string} name
 * @param {string} message must hold no game state
 * @param {string} [secret] may
 * @returns {never}
 */
export function fail(name, message, secret) {
  const error = new Error(secret ? message + "\n" + secret : message);
  error.name = "RulesError";
  const blamed = name.startsWith("actions.") ? blamable.actions[name.slice("actions.".length)] : blamable?.[name];
  if (typeof blamed === "function") error.stack = `<eval>:${blamed.lineNumber}:${blamed.columnNumber}`;
  throw error;
}

/**
 * Finds a value that JSON would silently change, and returns its kind and path.
 * @param {any} value
 * @returns {[string, string] | undefined}
 */
export function impurity(value) {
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
export function encode(name, value, strict = true) {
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

/** @type {unknown} */
let lastCopy;

/**
 * Returns a copy of a value. The last one serves again if nobody has changed it,
 * which is quicker to find out than it is to parse another.
 * @param {string} text
 */
export function copyOf(text) {
  if (lastCopy === undefined || plain(lastCopy) !== text) lastCopy = parse(text);
  return lastCopy;
}

/**
 * Words a value for the console. A server prints nothing, so this must not throw.
 * @param {unknown} value
 */
export function show(value) {
  try {
    return typeof value === "object" && !(value instanceof Error) ? stringify(value, spellOut) : String(value);
  } catch (error) {
    return `[${error}]`;
  }
}

/** @type {(key: string, value: unknown) => unknown} */
function spellOut(_, value) {
  if (value instanceof Map || value instanceof Set) return [...value];
  const lost = typeof value === "bigint" || value instanceof Error || (typeof value === "number" && !Number.isFinite(value));
  return lost ? String(value) : value;
}
