// The section of rooms: the list, its search, and the dialog of one room.
import { api } from "./api.js";
import { $, emptyRow, field, reporting, row } from "./dom.js";

/** @typedef {{name: string, connected: boolean}} Player */
/** @typedef {{roomId: string, game: string, status: string, players: Player[]}} Room */
/**
 * What the table lists. Its cursor is where the next page starts, or null after the last.
 * @typedef {{find: string, cursor: string | null, loading: boolean}} Listing
 */

// One click searches at most this many pages of this many rooms.
const SEARCH_PAGES = 10;
const SEARCH_PAGE_SIZE = "500";

const dialog = /** @type {HTMLDialogElement} */ ($("room"));
/** @type {Listing} */
let listing = { find: "", cursor: null, loading: false };

export async function refresh() {
  await list(listing.find);
}

/**
 * Lists from the start, and resolves to the rooms shown.
 * @param {string} find
 */
function list(find) {
  listing = { find, cursor: "", loading: false };
  return showMore(listing);
}

/** @param {Listing} mine */
async function showMore(mine) {
  if (mine.loading || mine.cursor === null) return [];
  mine.loading = true;
  const page = await nextRooms(mine.find, mine.cursor).finally(() => (mine.loading = false));
  if (mine !== listing) return [];

  if (mine.cursor === "" || !$("rooms").querySelector("button")) $("rooms").replaceChildren();
  mine.cursor = page.cursor;
  $("rooms").append(...page.rooms.map(roomRow));
  if (!$("rooms").hasChildNodes()) $("rooms").append(emptyRow(whyEmpty(mine), 4));
  $("total").textContent = page.total.toLocaleString();
  $("more").textContent = mine.find ? "Search further" : "Show more";
  $("more").hidden = mine.cursor === null;
  return page.rooms;
}

/**
 * @param {string} find
 * @param {string} cursor
 * @returns {Promise<{rooms: Room[], total: number, cursor: string | null}>}
 */
async function nextRooms(find, cursor) {
  if (!find) return api("rooms", { cursor });
  for (let pages = 1; ; pages++) {
    const page = await api("rooms", { find, cursor, limit: SEARCH_PAGE_SIZE });
    if (page.rooms.length > 0 || page.cursor === null || pages === SEARCH_PAGES) return page;
    cursor = page.cursor;
  }
}

/** @param {Listing} listed */
function whyEmpty({ find, cursor }) {
  if (!find) return "No rooms at the moment.";
  return cursor === null ? `No room or player matches “${find}”.` : `No match for “${find}” in the rooms searched so far.`;
}

/** @param {Room} room */
function players(room) {
  return room.players.map((p) => p.name + (p.connected ? "" : " (away)")).join(", ");
}

/** @param {Room} room */
function roomRow(room) {
  const open = document.createElement("button");
  open.textContent = room.roomId;
  open.onclick = reporting(() => showRoom(room.roomId));
  return row(open, room.game, room.status, players(room));
}

/** @param {string} id */
async function showRoom(id) {
  /** @type {Room} */
  const room = await api("room", { id });
  $("room-title").textContent = room.roomId;
  $("room-summary").textContent = `${room.game} · ${room.status} · ${players(room)}`;
  $("room-state").textContent = JSON.stringify(room, null, 2);
  $("close-room").onclick = reporting(() => closeRoom(room.roomId));
  dialog.showModal();
}

/** @param {string} id */
async function closeRoom(id) {
  if (!confirm(`Close ${id}? Its match and its replays are deleted.`)) return;
  await api("room", { id }, "DELETE").catch((error) => {
    throw new Error(`Closing ${id} failed: ${error.message}`);
  });
  dialog.close();
  await refresh();
}

/**
 * Returns the room's id if text is an invite or a watch link, and otherwise text.
 * @param {string} text
 */
function withoutLink(text) {
  const id = /#\/(?:room|watch)\/(.+)$/.exec(text)?.[1];
  try {
    return id ? decodeURIComponent(id) : text;
  } catch {
    return id ?? text; // typed by hand, with a bare %
  }
}

/** @param {string} text */
const asCode = (text) => text.replace(/\s/g, "").toUpperCase();

$("find").onsubmit = reporting(async () => {
  const find = withoutLink(field("find-text").value.trim());
  const [first] = await list(find);
  if (first && asCode(first.roomId) === asCode(find)) await showRoom(first.roomId);
});
$("more").onclick = reporting(async () => void (await showMore(listing)));
