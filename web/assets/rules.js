// A room's options and a game's rules, in words.

/** @import { GameInfo, Room } from "../../types/parlor" */
import { h } from "./dom.js";
import { dialog } from "./notices.js";
import { describeMove, duration, humanize } from "./words.js";

/**
 * Every option, such as "Board size 25" and "1 minute a move".
 *
 * @type {(options: unknown, info: GameInfo | undefined) => string[]}
 */
export const allOptions = (options, info) => describe(Object.entries(options ?? {}), info);

/**
 * The options that are not as usual. One with no default of its own follows from others, and goes with them.
 *
 * @type {(options: unknown, info: GameInfo | undefined) => string[]}
 */
export function unusualOptions(options, info) {
  /** @param {string} key */
  const usual = (key) => JSON.stringify(info?.options?.properties?.[key]?.default);
  const differing = Object.entries(options ?? {}).filter(([key, value]) => JSON.stringify(value) !== usual(key));
  const chosen = differing.some(([key]) => usual(key) && key !== "turnSeconds");
  return describe(chosen ? differing : differing.filter(([key]) => usual(key)), info);
}

/** @type {(options: [string, any][], info: GameInfo | undefined) => string[]} */
const describe = (options, info) =>
  options.map(([key, value]) => {
    if (key === "turnSeconds") return value ? `${duration(value)} a move` : "No turn clock";
    const title = info?.options?.properties?.[key]?.title ?? humanize(key);
    return `${title}: ${typeof value === "boolean" ? (value ? "yes" : "no") : describeMove(value)}`;
  });

/** @param {Room} room */
export function describeAbsence({ absence, graceSeconds, ttlSeconds }) {
  const away = `away from a match for ${duration(graceSeconds)}`;
  if (absence === "wait") return `Seats wait for whoever is away. The room closes after ${duration(ttlSeconds)} unused`;
  return absence === "bot" ? `A bot stands in for whoever is ${away}` : `Whoever is ${away} forfeits it`;
}

/** @type {(info: GameInfo, room?: Room) => void} */
export function showRules(info, room) {
  const paragraphs = (info.rules || info.description || "This game does not give its rules.").split(/\n\s*\n/);
  const terms = room ? [...allOptions(room.options, info), describeAbsence(room)] : [];
  dialog(`How to play ${info.title}`, [
    h(
      "div",
      // Takes the focus, so that a long text opens at its top.
      { class: "rules stack", tabindex: -1, autofocus: true },
      paragraphs.map((text) => h("p", {}, text)),
      room && h("h3", {}, "At this table"),
      room &&
        h(
          "ul",
          {},
          terms.map((term) => h("li", {}, term)),
        ),
    ),
  ]);
}
