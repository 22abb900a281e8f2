// A form for a game's options, made from its JSON Schema. The server is what checks them.

/** @import { Schema } from "../../../types/parlor" */
import { field, h } from "../dom.js";
import { capitalize, humanize } from "../words.js";

/** @param {Schema} schema */
export function optionFields(schema) {
  const options = Object.entries(schema?.properties ?? {}).map(([key, property]) => ({
    key,
    property,
    ...control(property),
  }));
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
