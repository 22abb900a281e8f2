// The page's current connection, which passes from screen to screen with its token.

import { showOffline } from "../notices.js";
import { Connection } from "./connection.js";

/** @type {Connection | undefined} */
let current;

/**
 * Returns a connection for token, and closes any other. The reconnecting banner
 * follows it until signal aborts.
 *
 * @param {string} token
 * @param {AbortSignal} signal
 */
export function connectAs(token, signal) {
  if (current?.token !== token) {
    disconnect();
    current = new Connection(token);
  }
  current.on("online", signal, () => showOffline(false));
  current.on("offline", signal, () => showOffline(true));
  return current;
}

export function disconnect() {
  current?.close();
  current = undefined;
  showOffline(false);
}
