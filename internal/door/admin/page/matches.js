// The section of past matches, and its search.
import { api } from "./api.js";
import { $, emptyRow, field, reporting, row, when } from "./dom.js";

/** @typedef {import("../../../../types/parlor").MatchResult} MatchResult */
/** @typedef {{user: string, game: string, cursor: string | null}} Search */

const PAGE_SIZE = "20";

/** @type {Search} */
let search = { user: "", game: "", cursor: "" };

export async function refresh() {
  search = { ...search, cursor: "" };
  await showMore(search);
}

/** @param {Search} mine */
async function showMore(mine) {
  const { user, game, cursor } = mine;
  if (cursor === null) return;
  /** @type {import("../../../../types/backend").MatchPage} */
  const page = await api("matches", { user, game, cursor, limit: PAGE_SIZE });
  if (mine !== search || mine.cursor !== cursor) return; // a later search, or a second click, came first

  mine.cursor = page.cursor;
  if (cursor === "") $("matches").replaceChildren();
  $("matches").append(...page.matches.map(matchRow));
  const none = user || game ? "No match has exactly that user and game." : "No results of signed-in players yet.";
  if (!$("matches").hasChildNodes()) $("matches").append(emptyRow(none, 4));
  $("more-matches").hidden = page.cursor === null;
}

/** @param {MatchResult} match */
function matchRow({ finishedAt, game, roomId, match, roster, outcome }) {
  const bySeat = new Map(roster.map((player) => [player.seat, player.name])); // a seat's last holder
  const winners = outcome.winners.map((seat) => bySeat.get(seat)).join(", ");
  const how = outcome.reason === "win" ? "" : ` (${outcome.reason})`;
  const players = document.createDocumentFragment();
  players.append(...roster.map((player) => noted(player.name, player.user === null ? (player.bot ? "bot" : "guest") : `user ${player.user}`)));
  return row(when(finishedAt), noted(game, `${roomId}, match ${match}`), winners ? `${winners} won${how}` : outcome.reason, players);
}

/**
 * @param {string} text
 * @param {string} note
 */
function noted(text, note) {
  const line = document.createElement("div");
  line.append(Object.assign(document.createElement("bdi"), { textContent: text }), " ");
  line.append(Object.assign(document.createElement("small"), { textContent: note, className: "muted" }));
  return line;
}

$("find-matches").onsubmit = reporting(async () => {
  search = { user: field("match-user").value.trim(), game: field("match-game").value.trim(), cursor: "" };
  await showMore(search);
});
$("more-matches").onclick = reporting(() => showMore(search));
