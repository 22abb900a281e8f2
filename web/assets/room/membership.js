// One player's or spectator's place in a room: keeps it through reconnections, and keeps the newest state.

/** @import { Refusal, Room } from "../../../types/parlor" */
/** @import { Connection } from "../net/connection.js" */
import { setServerTime } from "../clock.js";
import { persist } from "../retry.js";

/** @type {Refusal} */
const unseated = { code: "unseated", message: "You no longer have a seat in this room." };

/** Refusals that the holder of a seat never gets. */
const forStrangers = new Set(["wrong_password", "room_full"]);

/**
 * @typedef {object} Entry
 * @property {string} roomId
 * @property {string} [name]
 * @property {string} [password]
 * @property {boolean} [spectate]
 * @property {boolean} [seated] whether the connection's token was given a seat earlier
 */

export class Membership {
  /** @type {Room | undefined} */
  room;
  /** The newest version heard since last asking to join. */
  #version = -1;

  /**
   * @param {Connection} connection
   * @param {Entry} entry
   * @param {AbortSignal} signal
   * @param {{changed(): void, ended(why: Refusal): void}} listener
   */
  constructor(connection, { seated, ...entry }, signal, listener) {
    this.connection = connection;

    /** @param {Room} room */
    const take = (room) => {
      if (seated && room.seat === null) {
        listener.ended(unseated);
        return;
      }
      seated = room.seat !== null;
      this.room = room;
      this.#version = room.version;
      setServerTime(room.now);
      listener.changed();
    };
    // The token alone would bring a seat back, but not a spectator's place, nor word that the room has gone.
    const join = async () => {
      this.#version = -1;
      // Asking to watch keeps a seat that is still ours, and never takes another.
      const request = seated ? { roomId: entry.roomId, spectate: true } : entry;
      const reply = await persist(() => connection.ask("join-room", request));
      if (signal.aborted) return;
      if (!reply.ok) listener.ended(seated && forStrangers.has(reply.error.code) ? unseated : reply.error);
      else if (reply.room.version > this.#version) take(reply.room);
    };
    // A connection is only ever in one room, so pushes need no sorting by id. An
    // older state is either stale or a store restored from the past: asking tells which.
    connection.on("room-state", signal, (room) => (room.version >= this.#version ? take(room) : join()));
    connection.on("room-closed", signal, ({ reason }) =>
      listener.ended({ code: reason, message: "This room has closed." }),
    );
    connection.whenOnline(signal, join);
  }
}
