// The page's addresses. They live in the hash, so that the page works under any path.

/** @typedef {{roomId: string, watch: boolean}} RoomRoute */

export const HOME = "#/";

/**
 * @param {string} roomId
 * @param {boolean} [watch]
 */
export const roomLink = (roomId, watch) => `#/${watch ? "watch" : "room"}/${encodeURIComponent(roomId)}`;

/**
 * Finds the room that a hash, or a whole link, points to.
 *
 * @param {string} link
 * @returns {RoomRoute | null}
 */
export function parseRoomLink(link) {
  const [, kind, id] = /#\/(room|watch)\/(.+)$/.exec(link) ?? [];
  if (!id) return null;
  const watch = kind === "watch";
  try {
    return { roomId: decodeURIComponent(id), watch };
  } catch {
    return { roomId: id, watch }; // typed by hand, with a bare %
  }
}
