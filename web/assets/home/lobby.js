// The live lobby: public rooms, who is here, and their chat.

/** @import { ListedRoom, LobbyState } from "../../../types/parlor" */
/** @import { Session } from "../net/session.js" */
import { chatPanel } from "../chat.js";
import { signedInMark, yourName } from "../controls.js";
import { button, h, redraw } from "../dom.js";
import { namesIn } from "../names.js";
import { accepted } from "../notices.js";
import { roomLink } from "../routes.js";
import { unusualOptions } from "../rules.js";
import { count, dotted, listOf } from "../words.js";

/**
 * @param {Session} session
 * @param {AbortSignal} signal
 */
export function lobbyPanel(session, signal) {
  const { connection } = session;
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
  const teaser = button("", () => heading.focus(), { class: "pill", hidden: true });
  document.getElementById("shortcut")?.append(teaser);
  /** @type {LobbyState | undefined} */
  let state;
  let open = true;

  /** @type {(room: ListedRoom, watch: boolean) => HTMLElement} */
  function row({ roomId, game, options, players, maxPlayers, locked }, watch) {
    const yours = session.rooms.get(roomId)?.seat != null;
    const facts = dotted([
      session.titleOf(game),
      ...unusualOptions(options, session.game(game)),
      !watch && `${players.length} of ${maxPlayers} seated`,
      locked && "password",
    ]);
    const names = listOf(players.map(namesIn({ players }).of));
    return h(
      "li",
      {},
      h(
        "a",
        { href: roomLink(roomId, watch && !yours ? "watch" : "room"), "data-key": roomId },
        h("span", {}, h("b", {}, names), " ", h("small", {}, facts)),
        " ",
        h("span", { class: "chip" }, yours ? "Your seat" : watch ? "Watch" : "Join"),
      ),
    );
  }

  function draw() {
    if (!state) return;
    const { waiting, online, totals } = state;
    const playing = state.playing.filter(({ status }) => status === "playing");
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
        totals.playing - (state.playing.length - playing.length),
        "rooms",
        playing.map((room) => row(room, true)),
        "No public games just now.",
      ),
      list(
        "Here now",
        totals.online,
        "people",
        online.map(({ name, user }) => h("li", { class: "chip" }, name || "Guest", user && signedInMark())),
        "Only you.",
      ),
    );
  }

  connection.on("lobby-state", signal, (next) => {
    state = next;
    draw();
  });
  connection.on("chat-message", signal, (message) => message.roomId === null && chat.add(message));
  session.on("games", signal, draw);
  signal.addEventListener("abort", () => {
    teaser.remove();
    if (open) connection.tell("unwatch-lobby", {});
  });

  return {
    element,
    /** Enters the lobby under the saved name, and resolves to whether this server has one. */
    async watch() {
      const reply = await connection.ask("watch-lobby", { name: yourName() ?? "" });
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
