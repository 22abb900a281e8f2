// Who is seated: their turn, their connection and the running score.

/** @import { Room } from "../../../types/parlor" */
import { button, h, seatColor } from "../dom.js";
import { capitalize, count } from "../words.js";

/** More free seats than this would crowd out the players. */
const FREE_SEATS_SHOWN = 3;

/**
 * @param {Room} room
 * @param {number | null} you
 * @param {(seat: number) => void} kick
 */
export function playerList(room, you, kick) {
  const mayKick = you === room.host && room.status !== "playing";
  const seated = room.players.map(({ seat, name, bot, connected, wins }) => {
    const away = !bot && !connected;
    const notes = [
      seat === you ? "you" : away ? "away" : "here",
      room.status === "waiting" && seat === room.host && "host",
    ];
    return h(
      "li",
      {
        class: `player${room.active.includes(seat) ? " active" : ""}${away ? " away" : ""}`,
        "--seat": seatColor(seat),
      },
      h("span", { class: "avatar", "aria-hidden": "true" }, bot ? "⚙\uFE0E" : [...name][0]),
      h(
        "span",
        { class: "about" },
        h("bdi", {}, name),
        " ",
        !bot && h("small", {}, capitalize(notes.filter(Boolean).join(" · "))),
      ),
      room.status !== "waiting" &&
        h("span", { class: "wins", role: "img", "aria-label": count(wins, "win"), title: "Matches won" }, wins),
      // Between matches, a seat is worth freeing only if nobody is in it.
      mayKick &&
        seat !== you &&
        (room.status === "waiting" || away) &&
        button("×", () => kick(seat), { class: "kick", "aria-label": `Remove ${name}`, "data-key": `kick ${seat}` }),
    );
  });
  const free = room.status === "waiting" ? Math.min(room.maxPlayers - seated.length, FREE_SEATS_SHOWN) : 0;
  return [
    ...seated,
    ...Array.from({ length: free }, () =>
      h("li", { class: "player free" }, h("span", { class: "avatar" }), h("small", {}, "Free seat")),
    ),
  ];
}
