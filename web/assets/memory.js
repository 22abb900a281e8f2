// What the browser remembers: a name, the token of each seat taken here, and passwords.
//
// Each seat has a token of its own. A player then counts as connected only in
// the room on their screen, and two tabs can be two players.

/**
 * @typedef {object} Seat
 * @property {string} token
 * @property {string} roomId
 * @property {string} game
 * @property {string} name
 * @property {string} [partner] the other player's token, in pass-and-play
 * @property {boolean} [open] whether a tab is showing it
 * @property {number} [at] when it was last used
 */

const KEEP_MS = 7 * 24 * 60 * 60 * 1000;

// Servers under different paths of one host share its storage.
const prefix = `parlor${new URL(".", location.href).pathname}`;

/**
 * A browser may refuse storage, or have none left. Then things last until a refresh.
 *
 * @param {() => Storage} storage
 */
function shelf(storage) {
  /** @type {Record<string, any>} */
  const fallback = {};
  return {
    /** @param {string} key */
    get(key) {
      try {
        return fallback[key] ?? JSON.parse(storage().getItem(prefix + key) ?? "null");
      } catch {
        return null;
      }
    },
    /** @type {(key: string, value: unknown) => void} */
    set(key, value) {
      try {
        storage().setItem(prefix + key, JSON.stringify(value));
        delete fallback[key];
      } catch {
        fallback[key] = value;
      }
    },
  };
}

const browser = shelf(() => localStorage);
const tab = shelf(() => sessionStorage);

/** @returns {string} */
export const savedName = () => browser.get("name") ?? "";

/** @param {string} name */
export const saveName = (name) => browser.set("name", name.trim());

/** @type {(roomId: string) => string | undefined} */
export const savedPassword = (roomId) => tab.get(`password/${roomId}`) ?? undefined;

/**
 * Keeps a room's password for as long as this tab: a spectator needs it after each refresh.
 *
 * @type {(roomId: string, password: string) => void}
 */
export const savePassword = (roomId, password) => tab.set(`password/${roomId}`, password);

/**
 * The seats taken in this browser, latest first.
 *
 * @returns {Seat[]}
 */
export function savedSeats() {
  return (browser.get("seats") ?? []).filter((/** @type {Seat} */ seat) => Date.now() - (seat.at ?? 0) < KEEP_MS);
}

/**
 * Remembers a seat, as this tab's.
 *
 * @param {Seat} seat
 */
export function saveSeat(seat) {
  browser.set("seats", [{ ...seat, at: Date.now() }, ...savedSeats().filter(({ token }) => token !== seat.token)]);
  tab.set(`room/${seat.roomId}`, seat.token);
}

/** @param {string} token */
export function forgetSeat(token) {
  browser.set(
    "seats",
    savedSeats().filter((seat) => seat.token !== token),
  );
}

/**
 * Finds this browser's seat in a room. It is `elsewhere` if another tab may be showing it,
 * and `lost` if this tab had one and has it no more.
 *
 * @param {string} roomId
 * @returns {{seat?: Seat, elsewhere?: Seat, lost?: boolean}}
 */
export function findSeat(roomId) {
  const seats = savedSeats().filter((seat) => seat.roomId === roomId || seat.roomId === roomId.toUpperCase());
  const seat =
    seats.find(({ roomId, token }) => token === tab.get(`room/${roomId}`)) ?? seats.find(({ open }) => !open);
  return seat ? { seat } : { elsewhere: seats[0], lost: tab.get(`room/${roomId}`) !== null };
}
