// Shows the screen that the address names.

import { showHome } from "./home/screen.js";
import { showRoom } from "./room/screen.js";
import { parseRoomLink } from "./routes.js";

const main = /** @type {HTMLElement} */ (document.getElementById("screen"));

/** Aborted when the screen goes, which ends its listeners and timers. */
let screen = new AbortController();

function navigate() {
  screen.abort();
  screen = new AbortController();
  document.title = "Parlor";
  const route = parseRoomLink(location.hash);
  if (route) showRoom(main, route, screen.signal);
  else showHome(main, screen.signal);
  scrollTo(0, 0);
}

addEventListener("hashchange", navigate);
navigate();
