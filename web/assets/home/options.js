// A form for a game's options, made from its JSON Schema. The server is what checks them.

/** @import { Schema } from "../../../types/parlor" */
import { field, h } from "../dom.js";
import { capitalize, duration, humanize } from "../words.js";

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const CLOCKS = [10, 30, MINUTE, 2 * MINUTE, 10 * MINUTE, HOUR, 8 * HOUR, DAY, 3 * DAY, 7 * DAY, 14 * DAY];

/** @param {Schema} schema */
export function optionFields(schema) {
  const options = Object.entries(schema?.properties ?? {}).map(([key, property]) =>
    key === "turnSeconds" && property.default === 0 ? clockOption(property) : { key, property, ...control(property) },
  );
  return {
    elements: options.map(({ key, property, element }) =>
      field(property.title ?? humanize(key), element, property.description),
    ),

    /** Leaves out what is at its default, because quick match has defaults of its own. */
    read() {
      const chosen = options.filter(
        ({ property, read }) => JSON.stringify(read()) !== JSON.stringify(property.default),
      );
      return Object.fromEntries(chosen.map(({ key, read }) => [key, read()]));
    },
  };
}

/**
 * The turn clock that the server gives to games, as a list of usual lengths.
 *
 * @param {Schema} schema
 */
function clockOption(schema) {
  const lengths = CLOCKS.filter((seconds) => seconds <= (schema.maximum ?? Infinity));
  const element = h(
    "select",
    {},
    [0, ...lengths].map((value) => h("option", { value }, value ? duration(value) : "No clock")),
  );
  const property = { ...schema, title: "Time per move", description: "Quick match has a minute, unless you choose." };
  return { key: "turnSeconds", property, element, read: () => Number(element.value) };
}

/**
 * @param {Schema} property
 * @returns {{element: HTMLElement, read: () => unknown}}
 */
function control({ type, enum: choices, default: initial, minimum, maximum }) {
  if (choices) {
    const values = initial === undefined ? [undefined, ...choices] : choices;
    const element = h(
      "select",
      {},
      values.map((value) => h("option", { selected: value === initial }, capitalize(show(value) || "default"))),
    );
    return { element, read: () => values[element.selectedIndex] };
  }
  if (type === "boolean") {
    const element = h("input", { type: "checkbox", checked: initial === true });
    return { element, read: () => element.checked };
  }
  const numeric = (type === "integer" || type === "number") && {
    type: "number",
    min: minimum,
    max: maximum,
    step: type === "integer" ? 1 : "any",
  };
  const element = h("input", { value: show(initial), placeholder: "Default", ...numeric });
  const parse = numeric ? Number : type === "string" ? String : parseLoosely;
  return { element, read: () => (element.value === "" ? undefined : parse(element.value)) };
}

/** @param {unknown} value */
const show = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @param {string} text */
function parseLoosely(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
