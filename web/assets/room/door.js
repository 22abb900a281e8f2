// The screens at a room's door: the invitation, the password, and being turned away.

/** @import { Refusal } from "../../../types/parlor" */
/** @import { Child } from "../dom.js" */
/** @import { Seat } from "../memory.js" */
/** @import { Way } from "./screen.js" */
import { nameField } from "../controls.js";
import { button, field, form, h } from "../dom.js";
import { HOME } from "../routes.js";
import { explain } from "../words.js";

/** @type {Record<string, [title: string, text?: string]>} */
const endings = {
  room_not_found: ["No such room"],
  room_full: ["The table is full"],
  kicked: ["You are out of this room", "The host freed your seat."],
  unseated: ["You are out of this room", "While you were away, your seat was freed."],
  left: ["You are out of this room", "You left, or were away too long."],
  empty: ["The room has closed", "All the players have left."],
  expired: ["The room has closed", "Nobody had used it for a long time."],
  closed: ["The room has closed", "It was closed on the server."],
};

/**
 * @param {HTMLElement} main
 * @param {string} roomId
 * @param {Seat | undefined} elsewhere this browser's seat, if another tab has one
 * @param {(way: Way) => void} enter
 */
export function showInvitation(main, roomId, elsewhere, enter) {
  const code = h("b", {}, roomId);
  show(
    main,
    "You're invited",
    () => enter({}),
    elsewhere
      ? h("p", {}, "Room ", code, " is open in another tab. Carry on here, or take a seat as a second player.")
      : h("p", {}, "This link is for room ", code, "."),
    nameField(),
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, "Take a seat"),
      elsewhere
        ? button(`Carry on as ${elsewhere.name}`, () => enter({ seat: elsewhere }))
        : button("Just watch", () => enter({ watch: true })),
    ),
  );
}

/**
 * @param {HTMLElement} main
 * @param {Way} way
 * @param {(way: Way) => void} enter
 */
export function showPasswordPrompt(main, way, enter) {
  const input = h("input", { type: "password", required: true, autocomplete: "off" });
  show(
    main,
    "This room has a password",
    () => enter({ ...way, password: input.value }),
    way.password
      ? h("p", { class: "wrong", role: "alert" }, "That is not the password.")
      : h("p", {}, "Ask whoever invited you."),
    field("Password", input),
    h("div", { class: "actions" }, h("button", { class: "primary" }, "Enter"), homeLink()),
  );
  input.focus();
}

/**
 * @param {HTMLElement} main
 * @param {Refusal} why
 * @param {Way} way
 * @param {(way: Way) => void} enter
 */
export function showRefusal(main, why, way, enter) {
  const [title, text = explain(why)] = endings[why.code] ?? ["That did not work"];
  const full = why.code === "room_full" && !way.watch;
  const out = why.code === "unseated" || why.code === "left";
  const offer = full ? "Watch instead" : out ? "Take a seat again" : !endings[why.code] && "Try again";
  show(
    main,
    title,
    () => enter(full ? { ...way, watch: true } : way),
    h("p", {}, text),
    h("div", { class: "actions" }, offer && h("button", { class: "primary" }, offer), homeLink()),
  );
}

const homeLink = () => h("a", { class: "button", href: HOME }, "Back to the games");

/** @type {(main: HTMLElement, title: string, submit: () => void, ...content: Child[]) => void} */
function show(main, title, submit, ...content) {
  const heading = h("h1", { tabindex: -1 }, title);
  main.replaceChildren(form({ class: "card notice" }, submit, heading, content));
  document.title = `${title} · Parlor`;
  heading.focus();
}
