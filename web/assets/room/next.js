// Between matches: how the last one stands, and agreeing on the next.

/** @import { Room } from "../../../types/parlor" */
/** @import { Child } from "../dom.js" */
/** @import { Ask } from "./table.js" */
import { countdown } from "../clock.js";
import { button, h, seatColor } from "../dom.js";
import { namesIn, yourPlayer } from "../names.js";
import { isSearching } from "../seats.js";
import { listOf } from "../words.js";

/**
 * @param {Room} room
 * @param {boolean} shared
 * @param {Ask} ask
 * @param {Ask} vote
 * @returns {{buttons: Child[], notes: Child[]}} for the status line, and for below it
 */
export function nextMatch(room, shared, ask, vote) {
  if (room.status === "playing") return { buttons: [], notes: [] };
  const names = namesIn(room);
  const you = yourPlayer(room);
  const finished = room.status === "finished";
  const enough = room.players.length >= room.minPlayers;
  const others = room.players.filter((player) => !player.bot && player !== you);
  const willing = others.filter(({ ready }) => ready).map(names.of);
  const gone = room.roster.filter(({ left, bot }) => left && !bot).map(names.of);

  // Quick match begins as it fills, and someone alone has nobody to be ready for.
  const rollCall = room.start === "ready" && !isSearching(room) && others.length > 0;
  const asking = you && (finished ? enough : rollCall);
  const played = room.matchSeat !== null;
  /** @param {boolean} ready */
  const say = (ready) =>
    finished ? vote("reset-board", { withdraw: !ready }) : ask("set-player", { ready });
  const labels = finished && played ? ["Rematch", "Asked"] : ["I'm ready", "Ready"];
  const mayStart = !finished && enough && room.seat === room.host;

  return {
    buttons: [
      // Taking it back is another button, so that a double tap does not.
      asking &&
        button(labels[Number(you.ready)], () => say(true), {
          class: "primary",
          "data-key": "ready",
          "aria-disabled": you.ready && "true",
        }),
      mayStart && button("Start now", () => ask("start-game"), { class: !asking && "primary" }),
    ],
    notes: [
      scores(room),
      gone.length > 0 && h("p", {}, `${listOf(gone)} ${gone.length > 1 ? "have" : "has"} left.`),
      !shared &&
        (finished || rollCall) &&
        willing.length > 0 &&
        !you?.ready &&
        h("p", {}, `${listOf(willing)} ${describeWish(room, willing.length)}.`),
      !shared &&
        asking &&
        you.ready &&
        offer(
          describeWait(room),
          button(finished ? "Withdraw" : "Not ready", () => say(false)),
        ),
    ],
  };
}

/**
 * Who is yet to be ready, and for how much longer the absent can hold the others up.
 *
 * @type {(room: Room) => Child[]}
 */
function describeWait(room) {
  const awaited = room.players.filter(({ ready }) => !ready);
  if (awaited.length === 0) return ["Waiting for more players."];
  const waiting = `Waiting for ${listOf(awaited.map(namesIn(room).of))}.`;
  const ends = awaited.map(({ graceEnds }) => graceEnds ?? Infinity);
  const enough = room.status === "waiting" || room.players.length - awaited.length >= room.minPlayers;
  if (!enough || ends.includes(Infinity)) return [waiting];
  return [waiting, " ", h("small", {}, "They are away, so play begins in ", countdown(Math.max(...ends)), ".")];
}

/** @type {(room: Room, people: number) => string} */
function describeWish({ status, roster }, people) {
  const sameTable = status === "finished" && !roster.some(({ left }) => left);
  return sameTable ? "would like a rematch" : `${people > 1 ? "are" : "is"} ready to play`;
}

/**
 * A sentence with the buttons that answer it.
 *
 * @type {(text: Child | Child[], ...buttons: Child[]) => HTMLElement}
 */
export const offer = (text, ...buttons) => h("div", { class: "offer" }, h("p", {}, text), buttons);

/** @param {Room} room */
function scores(room) {
  const points = room.outcome?.scores;
  if (!points) return null;
  const { ofSeat } = namesIn(room);
  const seats = [...new Set(room.roster.map(({ seat }) => seat))].filter((seat) => points[seat] != null);
  return h(
    "ol",
    { class: "final-scores", "aria-label": "Final scores" },
    seats
      .sort((a, b) => points[b] - points[a])
      .map((seat) =>
        h("li", { class: "chip", "--seat": seatColor(seat) }, h("bdi", {}, ofSeat(seat)), " ", h("b", {}, points[seat])),
      ),
  );
}
