// The site's own data: members, their tables and their ratings. A JSON file stands in for a database.
import { randomUUID, scryptSync, timingSafeEqual } from "node:crypto";
import fs from "node:fs";

/** @typedef {{name: string, salt: string, hash: string, rating: number, played: number}} Member */
/** @typedef {{roomId: string, users: string[]}} Table */

const file = "club.json";

/** @type {{members: Member[], tables: Table[], rated: string[]}} */
export const club = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : { members: [], tables: [], rated: [] };

export function save() {
  fs.writeFileSync(`${file}.new`, JSON.stringify(club), { flush: true });
  fs.renameSync(`${file}.new`, file);
}

/** @param {string | null} name */
export const memberNamed = (name) => club.members.find((member) => member.name === name);

/**
 * Reports whether a password is right. A new name becomes a member.
 * @param {string} name
 * @param {string} password
 */
export function checkPassword(name, password) {
  const member = memberNamed(name);
  const salt = member?.salt ?? randomUUID();
  const hash = scryptSync(password, salt, 32);
  if (member) return timingSafeEqual(hash, Buffer.from(member.hash, "hex"));
  club.members.push({ name, salt, hash: hash.toString("hex"), rating: 1000, played: 0 });
  save();
  return true;
}

/**
 * Moves two members' Elo ratings. A webhook may come twice, so a match's id is remembered.
 * @param {import("../../types/parlor").MatchResult} match
 */
export function rate({ id, roster, outcome }) {
  const [a, b] = roster.map((player) => memberNamed(player.user));
  if (roster.length !== 2 || !a || !b || outcome.reason === "aborted" || club.rated.includes(id)) return;
  const score = outcome.winners.length === 1 ? Number(outcome.winners[0] === roster[0].seat) : 0.5;
  const expected = 1 / (1 + 10 ** ((b.rating - a.rating) / 400));
  const gain = Math.round(32 * (score - expected));
  a.rating += gain;
  b.rating -= gain;
  a.played++;
  b.played++;
  club.rated.push(id);
}
