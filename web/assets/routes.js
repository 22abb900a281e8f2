// The page's addresses. They live in the hash, so that the page works under any path.

/**
 * @typedef {"room" | "watch" | "second"} Way to sit, to watch, or to sit as a second player of this browser
 * @typedef {{roomId: string, way: Way}} RoomRoute
 */

export const HOME = "#/";

/**
 * @param {string} roomId
 * @param {Way} [way]
 */
export const roomLink = (roomId, way = "room") => `#/${way}/${encodeURIComponent(roomId)}`;

/**
 * Finds the room that a hash, or a whole link, points to.
 *
 * @param {string} link
 * @returns {RoomRoute | null}
 */
export function parseRoomLink(link) {
  const [, kind, id] = /#\/(room|watch|second)\/(.+)$/.exec(link) ?? [];
  if (!id) return null;
  const way = /** @type {Way} */ (kind);
  try {
    return { roomId: decodeURIComponent(id), way };
  } catch {
    return { roomId: id, way }; // typed by hand, with a bare %
  }
}
