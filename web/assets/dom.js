// Building elements. Strings become text nodes, so nothing a player writes is ever markup.

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * Makes an element. Attributes that are false or nullish are left out, functions
 * become listeners (`onclick`), and `--names` become custom properties.
 *
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} [attributes]
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, String(value));
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  return children
    .flat()
    .filter((child) => child !== false && child != null)
    .map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/**
 * Replaces the children of parent, unless they would look the same: a click in
 * progress or a running animation is then left alone. Focus returns to the
 * element with the same `data-key`.
 *
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function redraw(parent, ...children) {
  const next = nodes(children);
  if (next.length === parent.childNodes.length && next.every((node, i) => node.isEqualNode(parent.childNodes[i])))
    return;
  const key = parent.querySelector(":focus")?.getAttribute("data-key");
  parent.replaceChildren(...next);
  if (key) /** @type {HTMLElement | null} */ (parent.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus();
}

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {Parameters<typeof h>[1]} [attributes]
 */
export function button(label, onclick, attributes) {
  return h("button", { type: "button", "data-key": label, onclick: () => onclick(), ...attributes }, label);
}

/**
 * @param {Parameters<typeof h>[1]} attributes
 * @param {() => unknown} submit
 * @param {...(Child | Child[])} children
 */
export function form(attributes, submit, ...children) {
  const element = h("form", attributes, ...children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return element;
}

/**
 * A control with its label.
 *
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  return h("label", { class: "field" }, h("span", {}, label), control, hint && h("small", {}, hint));
}

/**
 * Gives element the focus, unless someone is using another control.
 *
 * @param {HTMLElement | null} element
 */
export function offerFocus(element) {
  const current = document.activeElement;
  const inUse =
    current instanceof HTMLElement && current.matches("a, button, input, select, summary") && current.offsetParent;
  if (!inUse) element?.focus({ preventScroll: true });
}

/** @param {number} seat */
export const seatColor = (seat) => `var(--seat-${seat % 8})`;
