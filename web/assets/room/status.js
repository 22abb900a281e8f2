// Whose turn it is or how the match ended, on the page and in the tab's title, and the clock.

/** @import { Outcome, Room } from "../../../types/parlor" */
import { h, redraw } from "../dom.js";
import { announce } from "../notices.js";
import { clockFace, listOf } from "../words.js";

const HURRY_SECONDS = 10;

/** @typedef {{name(seat: number): string, you: number | null, skew: number, title: string}} Viewer */

/**
 * @param {HTMLElement} actions shown at the end of the line
 * @param {AbortSignal} signal
 */
export function statusLine(actions, signal) {
  const headline = h("h2");
  const clock = h("span", { class: "clock", role: "timer", "aria-label": "Time left", hidden: true });
  const element = h("div", { class: "status" }, headline, actions, clock);
  /** On our own clock. @type {number | null} */
  let deadline = null;
  /** A board's own words for whose turn it is. */
  let custom = "";
  let refresh = () => {};

  function tick() {
    clock.hidden = deadline === null;
    if (deadline === null) return;
    const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000));
    const hurry = seconds <= HURRY_SECONDS;
    if (seconds === HURRY_SECONDS && !clock.classList.contains("hurry")) announce(`${seconds} seconds left.`);
    clock.classList.toggle("hurry", hurry);
    redraw(clock, clockFace(seconds));
  }
  const timer = setInterval(tick, 200);
  signal.addEventListener("abort", () => clearInterval(timer));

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
        const text = (room.status === "playing" && custom) || describe(room, viewer);
        if (text !== headline.textContent) announce(text);
        redraw(headline, text);
        document.title = `${text} · ${viewer.title} · Parlor`;
      };
      refresh();
      const { you } = viewer;
      element.classList.toggle("yours", you !== null && (room.outcome?.winners ?? room.active).includes(you));
      deadline = room.deadline === null ? null : room.deadline - viewer.skew;
      tick();
    },
  };
}

/** @type {(room: Room, viewer: Viewer) => string} */
function describe({ status, outcome, active }, viewer) {
  if (status === "waiting") return "Waiting for players";
  if (outcome) return verdict(outcome, viewer);
  const { name, you } = viewer;
  if (you !== null && active.includes(you)) return "Your turn";
  if (active.length === 1) return `${name(active[0])}'s turn`;
  return active.length === 0 ? "One moment…" : `Waiting for ${listOf(active.map(name))}`;
}

/** @type {Record<string, string>} */
const causes = { forfeit: " by forfeit", timeout: " on time" };

/** @type {(outcome: Outcome, viewer: Viewer) => string} */
function verdict({ winners, reason }, { name, you }) {
  if (reason === "aborted") return "The match was called off";
  if (winners.length === 0) return "It's a draw";
  const how = causes[reason] ?? "";
  if (you !== null && winners.includes(you)) return winners.length > 1 ? `You share the win${how}!` : `You win${how}!`;
  return `${listOf(winners.map(name))} ${winners.length > 1 ? "win" : "wins"}${how}`;
}
