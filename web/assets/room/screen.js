// Getting into a room and out of it again. What is shown inside is table.js.

/** @import { Refusal, Room } from "../../../types/parlor" */
/** @import { Seat } from "../memory.js" */
/** @import { RoomRoute } from "../routes.js" */
import { h } from "../dom.js";
import { findSeat, forgetSeat, savedName, savedPassword, savePassword, saveSeat } from "../memory.js";
import { Connection } from "../net/connection.js";
import { connectAs, disconnect } from "../net/session.js";
import { randomId } from "../retry.js";
import { HOME, roomLink } from "../routes.js";
import { showInvitation, showPasswordPrompt, showRefusal } from "./door.js";
import { Membership } from "./membership.js";
import { createTable } from "./table.js";

/** @typedef {{seat?: Seat, watch?: boolean, password?: string}} Way how to enter a room */

/** Refusals after which a saved seat is known to be gone. Any other may pass. */
const seatGone = new Set(["room_not_found", "unseated", "left", "kicked", "empty", "expired", "closed"]);

/**
 * @param {HTMLElement} main
 * @param {RoomRoute} route
 * @param {AbortSignal} signal
 */
export function showRoom(main, { roomId, watch }, signal) {
  let visit = new AbortController();
  signal.addEventListener("abort", () => visit.abort());

  /** @param {Way} way */
  function enter(way) {
    visit.abort();
    visit = new AbortController();
    main.replaceChildren(h("h1", { class: "loading" }, "Opening the room…"));
    const connection = connectAs(way.seat?.token ?? randomId(), visit.signal);
    let { seat } = way;
    // Ended first on leaving, lest a reconnection take the seat again.
    const stay = new AbortController();
    visit.signal.addEventListener("abort", () => stay.abort());

    /** @param {Refusal} why */
    function ended(why) {
      visit.abort();
      disconnect();
      if (seatGone.has(why.code)) {
        forgetSeat(connection.token);
        seat = undefined;
      }
      if (why.code === "wrong_password") showPasswordPrompt(main, { ...way, seat }, enter);
      else showRefusal(main, why, { ...way, seat }, enter);
    }

    function changed() {
      const [{ room }] = members;
      if (!room) return;
      if (!table.element.isConnected) {
        main.replaceChildren(table.element);
        // The server's spelling of the code, and watching or not, for a refresh to find.
        history.replaceState(null, "", roomLink(room.roomId, way.watch));
        if (way.password) savePassword(room.roomId, way.password);
        const me = room.players.find((player) => player.seat === room.seat);
        if (me) {
          seat = { ...seat, token: connection.token, roomId: room.roomId, game: room.game, name: me.name };
          holdOpen(seat, visit.signal);
        }
      }
      table.draw();
    }

    const entry = {
      roomId,
      name: savedName() || undefined,
      password: way.password ?? savedPassword(roomId),
      spectate: way.watch,
      seated: Boolean(seat),
    };
    const members = [new Membership(connection, entry, stay.signal, { changed, ended })];
    if (seat?.partner) {
      const partner = new Connection(seat.partner);
      visit.signal.addEventListener("abort", () => partner.close());
      members.push(new Membership(partner, { roomId }, stay.signal, { changed, ended }));
    }
    const table = createTable(members, visit.signal, {
      sit: () => enter({ password: way.password }),
      async leave() {
        const { roomId } = /** @type {Room} */ (members[0].room);
        stay.abort();
        await Promise.all(members.map((member) => member.connection.ask("leave-room", { roomId })));
        visit.abort();
        forgetSeat(connection.token);
        location.replace(HOME);
      },
    });
  }

  const { seat, elsewhere, lost } = findSeat(roomId);
  if (watch) enter({ watch });
  else if (seat || (savedName() && !elsewhere && !lost)) enter({ seat });
  else {
    disconnect();
    showInvitation(main, roomId, elsewhere, enter);
  }
}

/**
 * Marks a seat as on show until signal aborts or the tab closes.
 *
 * @param {Seat} seat
 * @param {AbortSignal} signal
 */
function holdOpen(seat, signal) {
  /** @param {boolean} open */
  const mark = (open) => () => saveSeat({ ...seat, open });
  mark(true)();
  addEventListener("pageshow", mark(true), { signal });
  addEventListener("pagehide", mark(false), { signal });
  signal.addEventListener("abort", mark(false));
}
