// What to call the people of a room. A match keeps its own names, whoever has its seats now.

/** @import { Room, RosterEntry } from "../../types/parlor" */
import { isolate } from "./words.js";

/** @typedef {{seat: number, name: string, left?: boolean}} Person */

/** @param {Person} person */
const key = ({ seat, name, left }) => `${seat} ${Boolean(left)} ${name}`;

/** @param {string} name */
const fold = (name) => name.normalize("NFKC").toLowerCase();

/**
 * Names are ready for a sentence, and a second Sam is "Sam (2)".
 *
 * @param {{roster?: RosterEntry[], players?: Person[]}} room
 */
export function namesIn({ roster = [], players = [] }) {
  /** @type {Map<string, string>} */
  const labels = new Map();
  const taken = new Set();
  for (const person of [...roster, ...players]) {
    if (labels.has(key(person))) continue;
    let label = person.name;
    for (let n = 2; taken.has(fold(label)); n++) label = `${person.name} (${n})`;
    taken.add(fold(label));
    labels.set(key(person), label);
  }
  /** @param {Person} person */
  const of = (person) => isolate(labels.get(key(person)) ?? person.name);

  return {
    of,
    /**
     * Whoever played a seat in the match.
     *
     * @param {number} seat
     */
    ofSeat(seat) {
      const person = roster.findLast((entry) => entry.seat === seat) ?? players.find((player) => player.seat === seat);
      return person ? of(person) : `Player ${seat + 1}`;
    },
  };
}

/** @type {(room: Pick<Room, "seat" | "active">) => boolean} */
export const isYourTurn = ({ seat, active }) => seat !== null && active.includes(seat);

/**
 * The names of everyone seated but you.
 *
 * @param {Room} room
 */
export const othersIn = (room) => room.players.filter(({ seat }) => seat !== room.seat).map(namesIn(room).of);

/**
 * Whether another person is seated.
 *
 * @param {Room} room
 */
export const hasCompany = (room) => room.players.some(({ seat, bot }) => !bot && seat !== room.seat);

/** @param {Room} room */
export const yourPlayer = (room) => room.players.find(({ seat }) => seat === room.seat);
