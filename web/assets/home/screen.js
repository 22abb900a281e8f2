// The first screen: the games, the ways into a room, and the lobby.

/** @import { GameInfo } from "../../../types/parlor" */
import { nameField } from "../controls.js";
import { field, form, h, offerFocus, redraw } from "../dom.js";
import { savedSeats, saveSeat } from "../memory.js";
import { connectAs } from "../net/session.js";
import { accepted } from "../notices.js";
import { randomId } from "../retry.js";
import { parseRoomLink, roomLink } from "../routes.js";
import { gameCard } from "./game-card.js";
import { lobbyPanel } from "./lobby.js";

const RECENT_ROOMS = 3;

/**
 * @param {HTMLElement} main
 * @param {AbortSignal} signal
 */
export function showHome(main, signal) {
  const connection = connectAs(randomId(), signal);
  /** @type {GameInfo[]} */
  let games = [];
  /** @param {string} name */
  const titleOf = (name) => games.find((game) => game.name === name)?.title ?? name;

  const heading = h("h1", { tabindex: -1 }, "Pull up a chair.");
  const name = nameField();
  const recent = h("nav", { class: "recent", "aria-label": "Your rooms", hidden: true });
  const shelf = h("div", { class: "shelf" });
  const lobby = lobbyPanel(connection, titleOf, signal);
  main.replaceChildren(
    h(
      "div",
      { class: "home" },
      lobby.teaser,
      h(
        "div",
        { class: "welcome" },
        h("div", {}, heading, h("p", {}, "Play a friend, a stranger or a bot. No account needed.")),
        h("div", { class: "arrival" }, name, joinForm()),
      ),
      recent,
      shelf,
      lobby.element,
    ),
  );
  offerFocus(heading);

  name.addEventListener("change", lobby.watch);
  connection.whenOnline(signal, async () => {
    const listing = connection.ask("list-games", {});
    const watching = lobby.watch();
    const reply = await listing;
    if (!accepted(reply)) return;
    const changed = JSON.stringify(games) !== JSON.stringify(reply.games);
    games = reply.games;
    const strangers = await watching;
    lobby.draw();
    // Otherwise a reconnection would wipe options that are being filled in.
    if (changed) shelf.replaceChildren(...games.map((game) => gameCard(game, connection, strangers)));
    drawRecent(recent, titleOf);
  });
}

function joinForm() {
  const code = h("input", {
    required: true,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    enterkeyhint: "go",
  });
  const join = () => {
    const typed = code.value.trim();
    location.hash = roomLink(parseRoomLink(typed)?.roomId ?? typed);
  };
  return form({ class: "joined" }, join, field("Room code", code), h("button", {}, "Join"));
}

/**
 * @param {HTMLElement} nav
 * @param {(game: string) => string} titleOf
 */
function drawRecent(nav, titleOf) {
  const links = savedSeats()
    .slice(0, RECENT_ROOMS)
    .map((seat) =>
      h(
        "a",
        { class: "chip", href: roomLink(seat.roomId), onclick: () => saveSeat(seat) },
        `${titleOf(seat.game)} · ${seat.roomId}`,
      ),
    );
  nav.hidden = links.length === 0;
  redraw(nav, h("span", {}, "Back to"), links);
}
