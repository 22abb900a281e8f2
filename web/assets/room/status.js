// The line above the board: whose turn it is or how the match ended, and the clock.

/** @import { Room } from "../../../types/parlor" */
import { onTick, secondsUntil } from "../clock.js";
import { h, redraw } from "../dom.js";
import { announce } from "../notices.js";
import { setTitle } from "../title.js";
import { clockFace, listOf, verdict } from "../words.js";

const HURRY_SECONDS = 10;

/** @typedef {{name(seat: number): string, you: number | null, title: string, headline?: string}} Viewer */

/**
 * @param {HTMLElement} actions shown at the end of the line
 * @param {AbortSignal} signal
 */
export function statusLine(actions, signal) {
  const headline = h("h2");
  const clock = h("span", { class: "clock", role: "timer", "aria-label": "Time left", hidden: true });
  const element = h("div", { class: "status" }, headline, actions, clock);
  /** @type {number | null} */
  let deadline = null;
  /** A board's own words for whose turn it is. */
  let custom = "";
  let refresh = () => {};

  function tick() {
    clock.hidden = deadline === null;
    if (deadline === null) return;
    const seconds = secondsUntil(deadline);
    const hurry = seconds <= HURRY_SECONDS;
    if (seconds === HURRY_SECONDS && !clock.classList.contains("hurry")) announce(`${seconds} seconds left.`);
    clock.classList.toggle("hurry", hurry);
    redraw(clock, clockFace(seconds));
  }
  onTick(signal, tick);

  return {
    element,
    /** @param {string} text */
    override(text) {
      custom = text;
      queueMicrotask(() => signal.aborted || refresh());
    },
    /** @type {(room: Room, viewer: Viewer) => void} */
    update(room, viewer) {
      refresh = () => {
        const text = viewer.headline || (room.status === "playing" && custom) || describe(room, viewer);
        if (text !== headline.textContent) announce(text);
        redraw(headline, text);
        setTitle(`${text} · ${viewer.title}`);
      };
      refresh();
      const { you } = viewer;
      const yours = !viewer.headline && you !== null && (room.outcome?.winners ?? room.active).includes(you);
      element.classList.toggle("yours", yours);
      deadline = room.deadline;
      tick();
    },
  };
}

/** @type {(room: Room, viewer: Viewer) => string} */
function describe({ status, outcome, active }, { name, you }) {
  if (status === "waiting") return "Waiting for players";
  if (outcome) return verdict(outcome, name, you);
  if (you !== null && active.includes(you)) return "Your turn";
  if (active.length === 1) return `${name(active[0])}'s turn`;
  // A game of actions alone has no turns.
  return active.length === 0 ? "In play" : `Waiting for ${listOf(active.map(name))}`;
}
