// What the page says outside any one screen.

/** @import { Reply } from "../../types/parlor" */
import { button, h } from "./dom.js";
import { explain } from "./words.js";

const TOAST_MS = 5000;

/** @param {string} id */
const region = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Tells screen readers.
 *
 * @param {string} text
 */
export function announce(text) {
  const announcer = region("announcer");
  announcer.append(h("p", {}, text));
  if (announcer.children.length > 5) announcer.firstChild?.remove();
}

/** @param {string} text */
export function toast(text) {
  const note = h("span", {}, text);
  region("toast").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * Reports whether a request was accepted, and shows the reason if not.
 *
 * @template Fields
 * @param {Reply<Fields>} reply
 * @returns {reply is {ok: true} & Fields}
 */
export function accepted(reply) {
  if (!reply.ok) toast(explain(reply.error));
  return reply.ok;
}

/** @param {boolean} offline */
export function showOffline(offline) {
  const text = offline ? "Reconnecting…" : "";
  if (region("banner").textContent !== text) region("banner").textContent = text;
}

/**
 * Asks before something that cannot be undone.
 *
 * @param {string} question
 * @param {string} action
 * @returns {Promise<boolean>}
 */
export function confirmed(question, action) {
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { class: "card", "aria-labelledby": "question" },
    h("h2", { id: "question" }, question),
    h(
      "div",
      { class: "actions" },
      button("Cancel", () => dialog.close()),
      button(action, () => dialog.close(action), { class: "primary" }),
    ),
  );
  region("screen").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === action);
    });
  });
}
