// Draws cards, and flies them across the table.

import { nameOf, rankOf, SUITS, suitOf, type Card } from "./cards.js";
import { add } from "./dom.js";

export function drawFace(element: HTMLElement, card: Card) {
  element.className = `face ${SUITS[suitOf(card)]}`;
  element.ariaLabel = nameOf(card);
  element.replaceChildren();
  add(element, "b", { textContent: rankOf(card) });
  add(element, "i", { className: "pip corner" });
  add(element, "i", { className: "pip" });
}

/** Brings an element to its place from a place on the screen. */
export function flyIn(element: Element, from: DOMRect, delay = 0) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const to = element.getBoundingClientRect();
  const x = from.x + from.width / 2 - (to.x + to.width / 2);
  const y = from.y + from.height / 2 - (to.y + to.height / 2);
  element.animate(
    [{ translate: `${x}px ${y}px`, rotate: "-20deg", opacity: 0 }, { opacity: 1, offset: 0.15 }, { translate: "0 0" }],
    { duration: 380, delay, easing: "ease-out", fill: "backwards" },
  );
}
