// Stepping through a finished match.

/** @import { Match, ReplayStep, Room } from "../../../types/parlor" */
import { button, h } from "../dom.js";
import { describeMove } from "../words.js";

/**
 * @param {ReplayStep[]} steps
 * @param {(seat: number) => string} name
 * @param {() => void} changed
 */
export function replayControls(steps, name, changed) {
  const last = steps.length - 1;
  const slider = h("input", {
    type: "range",
    min: 0,
    max: last,
    value: 0,
    "aria-label": "Replay step",
    oninput: changed,
  });
  const caption = h("p", { class: "quiet" });
  /** @param {number} by */
  const step = (by) => () => {
    slider.valueAsNumber += by;
    changed();
  };

  return {
    element: h(
      "div",
      { class: "replay" },
      button("‹", step(-1), { "aria-label": "Previous step" }),
      slider,
      button("›", step(1), { "aria-label": "Next step" }),
      caption,
    ),

    /**
     * The room as a spectator saw it at the chosen step.
     *
     * @param {Room} room
     * @returns {Match}
     */
    frame(room) {
      const at = slider.valueAsNumber;
      const { seat, move, view } = steps[at];
      const what =
        seat === null
          ? at === 0
            ? "The start"
            : "Time passed"
          : `${name(seat)}: ${move === null ? "left" : describeMove(move)}`;
      caption.textContent = `Step ${at} of ${last} · ${what}`;
      slider.setAttribute("aria-valuetext", caption.textContent);
      const unfinished = at < last && { status: /** @type {const} */ ("playing"), outcome: null };
      return { ...room, ...unfinished, view, seat: null, active: [], moves: [], deadline: null };
    },
  };
}
