// Filling a room's free seats: the invitation, and bots.

/** @import { GameInfo, Room } from "../../../types/parlor" */
/** @import { Connection } from "../net/connection.js" */
import { levelPicker } from "../controls.js";
import { button, field, h, redraw } from "../dom.js";
import { accepted, toast } from "../notices.js";
import { roomLink } from "../routes.js";

/** @param {Connection} connection */
export function waitingPanel(connection) {
  let roomId = "";
  const link = h("input", { readonly: true });
  link.addEventListener("focus", () => link.select());
  const code = h("p", { class: "code" });
  const note = h("p", { class: "quiet" });
  const qr = h("img", { class: "qr", alt: "The invite link as a QR code", width: 168, height: 168 });
  const level = levelPicker();
  const addBot = async () => accepted(await connection.ask("add-bot", { roomId, level: level.read() }));
  const bots = h("div", { class: "joined bots" }, level.element, button("Add a bot", addBot));

  // On plain http, such as a LAN address, browsers offer neither clipboard nor share.
  async function copy() {
    try {
      await navigator.clipboard.writeText(link.value);
      toast("Link copied.");
    } catch {
      link.select();
      toast(document.execCommand("copy") ? "Link copied." : "The link is selected: copy it from there.");
    }
  }
  const share = () => navigator.share({ title: "Play with me on Parlor", url: link.value }).catch(() => {}); // dismissed

  const element = h(
    "div",
    { class: "waiting", hidden: true },
    h(
      "div",
      { class: "invite" },
      h("div", { class: "ticket felt" }, qr, code),
      h(
        "div",
        { class: "stack" },
        field("Invite link", link),
        h(
          "div",
          { class: "actions" },
          button("Copy link", copy, { class: "primary" }),
          "share" in navigator && button("Share", share),
        ),
        note,
      ),
    ),
    bots,
  );

  return {
    element,
    /** @type {(room: Room, info?: GameInfo) => void} */
    update(room, info) {
      const short = room.status === "finished" && room.players.length < room.minPlayers;
      element.hidden = room.status !== "waiting" && !short;
      if (element.hidden) return;
      if (roomId !== room.roomId) {
        roomId = room.roomId;
        link.value = new URL(roomLink(roomId), location.href).href;
        qr.src = `qr.svg?text=${encodeURIComponent(link.value)}`;
        redraw(code, h("small", {}, "Room code"), " ", h("b", {}, roomId));
      }
      const loopback = /^(localhost|127\..*|\[::1\])$/.test(location.hostname);
      redraw(
        note,
        room.public
          ? "This room is in the lobby, so anyone may drop in."
          : "Only people with the link or the code can find this room.",
        room.locked && " They will need the password.",
        loopback && " To invite another device, open this page by your computer's network address.",
      );
      bots.hidden = !info?.bots || room.seat !== room.host;
    },
  };
}
