// One game on the home screen, with each way of starting it.

/** @import { GameChoice, GameInfo, Level, Room } from "../../../types/parlor" */
/** @import { Connection } from "../net/connection.js" */
import { levelPicker } from "../controls.js";
import { button, field, form, h } from "../dom.js";
import { savedName, saveSeat } from "../memory.js";
import { accepted } from "../notices.js";
import { randomId } from "../retry.js";
import { roomLink } from "../routes.js";
import { count } from "../words.js";
import { optionFields } from "./options.js";

/** "Play a bot" fills the table to this many seats, where the game allows. */
const BOT_TABLE = 4;

const COVER_DICE = 7;

/** One device can be shared only where there are no secrets. */
const passAndPlay = new Set(["tictactoe"]);

/** Connections that are taking a seat. One each, however fast the buttons are pressed. */
const starting = new WeakSet();

/**
 * @param {GameInfo} game
 * @param {Connection} connection
 * @param {boolean} strangers whether the lobby is open
 */
export function gameCard(game, connection, strangers) {
  const options = optionFields(game.options);
  const level = levelPicker();
  const listed = h("input", { type: "checkbox" });
  const password = h("input", { autocomplete: "off", autocapitalize: "none", placeholder: "None" });
  const settings = form(
    { class: "settings" },
    () => {},
    options.elements,
    game.bots && level.element,
    field("Password for guests", password),
    strangers && field("List my room in the lobby", listed),
  );
  const details = h("details", {}, h("summary", {}, "Options"), settings);

  /** @param {"friend" | "stranger" | "bot" | "partner"} opponent */
  async function start(opponent) {
    if (!settings.checkValidity()) details.open = true;
    if (!settings.reportValidity() || starting.has(connection)) return;
    starting.add(connection);
    const choice = /** @type {GameChoice} */ ({ game: game.name, options: options.read() });
    const access = opponent === "friend" && { public: listed.checked, password: password.value || undefined };
    const name = savedName();
    const reply = await connection.ask(opponent === "stranger" ? "quick-match" : "create-room", {
      ...choice,
      ...access,
      name: name || undefined,
    });
    if (!accepted(reply)) {
      starting.delete(connection);
      return;
    }
    const { roomId, token, room } = reply;
    saveSeat({ roomId, token, name, game: game.name, partner: opponent === "partner" ? randomId() : undefined });
    if (opponent === "bot") await seatBots(connection, room, level.read());
    location.hash = roomLink(roomId);
  }

  const { minPlayers: min, maxPlayers: max } = game;
  return h(
    "section",
    { class: "card game", "aria-label": game.title },
    cover(game),
    h(
      "div",
      { class: "blurb" },
      h("h2", {}, game.title),
      h("small", {}, min === max ? count(max, "player") : `${min}–${max} players`),
      h("p", {}, game.description),
    ),
    h(
      "div",
      { class: "ways" },
      button(max > 1 ? "Invite a friend" : "Play", () => start("friend"), { class: "primary" }),
      max > 1 && game.bots && button("Play a bot", () => start("bot")),
      max > 1 && strangers && button("Quick match", () => start("stranger")),
      passAndPlay.has(game.name) && button("Pass and play", () => start("partner")),
    ),
    details,
  );
}

/**
 * @param {Connection} connection
 * @param {Room} room
 * @param {Level} level
 */
async function seatBots(connection, { roomId, minPlayers, maxPlayers }, level) {
  const seats = Math.min(maxPlayers, Math.max(minPlayers, BOT_TABLE));
  for (let taken = 1; taken < seats; taken++) {
    if (!accepted(await connection.ask("add-bot", { roomId, level }))) return;
  }
  if (seats < maxPlayers) accepted(await connection.ask("start-game", { roomId }));
}

/**
 * A few pieces on a patch of felt. A game with no picture gets dice that spell its name.
 *
 * @param {GameInfo} game
 */
function cover({ name, title }) {
  const words = title
    .trim()
    .split(/\s+/)
    .map((word) => [...word]);
  const [first] = words;
  const pieces =
    name === "tictactoe"
      ? ["X", "O", "X"].map((mark) => h("i", { class: "die" }, h("i", { class: `mark ${mark}` })))
      : name === "marbles"
        ? [0, 1, 2, 3].map((seat) => h("i", { class: "marble", "--seat": `var(--glass-${seat})` }))
        : (first.length <= COVER_DICE ? first : words.slice(0, COVER_DICE).map(([initial]) => initial)).map((letter) =>
            h("i", { class: "die" }, letter),
          );
  return h("div", { class: "cover felt", "aria-hidden": "true" }, pieces);
}
