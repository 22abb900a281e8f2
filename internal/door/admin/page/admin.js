// The admin page. It calls the same API as curl would, and keeps the token in memory only.

/** @typedef {{name: string, connected: boolean}} Player */
/** @typedef {{roomId: string, game: string, status: string, players: Player[]}} Room */
/** @typedef {{name: string, version?: string, error?: string}} Script */

let token = "";
/** @type {string | null} Where the next page of rooms starts. */
let cursor = null;

/** @param {string} id */
const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ ($(id));

/**
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
async function api(path, query = {}, method = "GET") {
  // A header carries bytes, one for each character.
  const bytes = String.fromCharCode(...new TextEncoder().encode(token));
  const reply = await fetch(`api/${path}?${new URLSearchParams(query)}`, { method, headers: { Authorization: `Bearer ${bytes}` } });
  const body = await reply.json().catch(() => null);
  if (!reply.ok) throw new Error(body?.error?.message ?? `The server answered ${reply.status}.`);
  return body;
}

/**
 * Makes an event handler that shows its failure.
 * @param {() => Promise<void>} action
 */
function reporting(action) {
  return (/** @type {Event} */ event) => {
    if (event.type === "submit") event.preventDefault();
    $("problem").textContent = "";
    action().catch((error) => ($("problem").textContent = error.message));
  };
}

/** @param {(string | Node)[]} cells */
function row(...cells) {
  const tr = document.createElement("tr");
  for (const cell of cells) tr.insertCell().append(cell);
  return tr;
}

/** @param {string} text */
function emptyRow(text) {
  const tr = row(text);
  Object.assign(tr.cells[0], { colSpan: 3, className: "muted" });
  return tr;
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

/** @param {string | null} from */
async function listRooms(from) {
  const page = await api("rooms", from === null ? {} : { cursor: from });
  if (from === null) $("rooms").replaceChildren();
  $("rooms").append(...page.rooms.map(roomRow));
  if (page.total === 0) $("rooms").append(emptyRow("No rooms at the moment."));
  $("total").textContent = page.total.toLocaleString();
  cursor = page.cursor;
  $("more").hidden = cursor === null;
}

async function refresh() {
  await listRooms(null);
  /** @type {{games: Script[]}} */
  const { games } = await api("games");
  $("games").replaceChildren(...games.map((game) => row(game.name, game.version || "none", game.error ?? "")));
  if (games.length === 0) $("games").append(emptyRow("None in GAMES_DIR."));
}

/** @param {string} id */
async function showRoom(id) {
  /** @type {Room} */
  const room = await api("room", { id });
  $("room-title").textContent = room.roomId;
  $("room-summary").textContent = `${room.game} · ${room.status} · ${players(room)}`;
  $("room-state").textContent = JSON.stringify(room, null, 2);
  $("close-room").onclick = reporting(async () => {
    if (!confirm(`Close ${room.roomId}? Its match and its replays are deleted.`)) return;
    await api("room", { id: room.roomId }, "DELETE");
    await refresh();
  });
  /** @type {HTMLDialogElement} */ ($("room")).showModal();
}

$("sign-in").onsubmit = reporting(async () => {
  token = field("token").value.trim();
  await refresh();
  field("token").value = "";
  $("sign-in").hidden = true;
  $("overview").hidden = $("tools").hidden = false;
});
$("find").onsubmit = reporting(() => showRoom(field("find-id").value));
$("more").onclick = reporting(() => listRooms(cursor));
$("refresh").onclick = reporting(refresh);
$("sign-out").onclick = () => location.reload();
