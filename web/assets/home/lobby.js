// The live lobby: public rooms, who is here, and their chat.

/** @import { ListedRoom, LobbyState } from "../../../types/parlor" */
/** @import { Connection } from "../net/connection.js" */
import { chatPanel } from "../chat.js";
import { button, h, redraw } from "../dom.js";
import { savedName } from "../memory.js";
import { accepted } from "../notices.js";
import { roomLink } from "../routes.js";
import { count, isolate, listOf } from "../words.js";

/**
 * @param {Connection} connection
 * @param {(game: string) => string} titleOf
 * @param {AbortSignal} signal
 */
export function lobbyPanel(connection, titleOf, signal) {
  const lists = h("div", { class: "lists" });
  const chat = chatPanel("Lobby chat", async (text) => accepted(await connection.ask("chat", { text })));
  const heading = h("h2", { tabindex: -1 }, "In the lobby");
  const element = h(
    "div",
    { class: "lobby", hidden: true },
    h("section", { class: "card" }, heading, lists),
    chat.element,
  );
  // On a phone the lobby is far down the page.
  const teaser = button("", () => heading.focus(), { class: "teaser", hidden: true });
  /** @type {LobbyState | undefined} */
  let state;
  let open = false;

  /** @type {(room: ListedRoom, watch: boolean) => HTMLElement} */
  function row({ roomId, game, players, maxPlayers, locked }, watch) {
    const facts = [titleOf(game), !watch && `${players.length} of ${maxPlayers} seated`, locked && "password"].filter(
      Boolean,
    );
    const names = listOf(players.map(({ name }) => isolate(name)));
    return h(
      "li",
      {},
      h(
        "a",
        { href: roomLink(roomId, watch), "data-key": roomId },
        h("span", {}, h("b", {}, names), " ", h("small", {}, facts.join(" · "))),
        " ",
        h("span", { class: "chip" }, watch ? "Watch" : "Join"),
      ),
    );
  }

  function draw() {
    if (!state) return;
    const { waiting, playing, online, totals } = state;
    element.hidden = teaser.hidden = false;
    redraw(teaser, totals.waiting > 0 ? `${count(totals.waiting, "open room")} ↓` : `${totals.online} in the lobby ↓`);
    redraw(
      lists,
      list(
        "Waiting for players",
        totals.waiting,
        "rooms",
        waiting.map((room) => row(room, false)),
        "No open seats. Try a quick match, and the next to come will join you.",
      ),
      list(
        "Playing now",
        totals.playing,
        "rooms",
        playing.map((room) => row(room, true)),
        "No public games just now.",
      ),
      list(
        "Here now",
        totals.online,
        "people",
        online.map(({ name }) => h("li", { class: "chip" }, name || "Guest")),
        "Only you.",
      ),
    );
  }

  connection.on("lobby-state", signal, (next) => {
    state = next;
    draw();
  });
  connection.on("chat-message", signal, (message) => message.roomId === null && chat.add(message));
  // The connection may live on in a room.
  signal.addEventListener("abort", () => open && connection.ask("unwatch-lobby", {}));

  return {
    element,
    teaser,
    draw,
    /** Enters the lobby under the saved name, and resolves to whether this server has one. */
    async watch() {
      const reply = await connection.ask("watch-lobby", { name: savedName() || undefined });
      open = reply.ok || reply.error.code !== "wrong_state";
      return open;
    },
  };
}

/** @type {(title: string, total: number, kind: string, items: HTMLElement[], empty: string) => HTMLElement[]} */
function list(title, total, kind, items, empty) {
  return [
    h("h3", {}, total > 0 ? `${title} · ${total}` : title),
    items.length > 0 ? h("ul", { class: kind }, items) : h("p", { class: "quiet" }, empty),
  ];
}
