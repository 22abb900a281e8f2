// Connects, and shows the screen that the address names.

import { watchTurns } from "./alerts.js";
import { showCard } from "./controls.js";
import { button, h } from "./dom.js";
import { showHome } from "./home/screen.js";
import { guestToken, signInToken } from "./memory.js";
import { showRoom } from "./room/screen.js";
import { parseRoomLink } from "./routes.js";
import { openSession } from "./seats.js";
import { isSignedIn, signOut, takeToken } from "./sign-in.js";
import { setTitle } from "./title.js";
import { explain } from "./words.js";

const main = /** @type {HTMLElement} */ (document.getElementById("screen"));

/** Aborted when the screen goes, which ends its listeners and timers. */
let screen = new AbortController();
let refused = false;

takeToken();
const session = openSession(signInToken.get() || guestToken());
watchTurns(session);

function navigate() {
  if (takeToken() || refused) {
    location.reload();
    return;
  }
  screen.abort();
  screen = new AbortController();
  setTitle("");
  const route = parseRoomLink(location.hash);
  if (route) showRoom(main, session, route, screen.signal);
  else showHome(main, session, screen.signal);
  scrollTo(0, 0);
}

session.connection.on("refused", undefined, (why) => {
  refused = true;
  screen.abort();
  showCard(
    main,
    isSignedIn() ? "Your sign-in was not accepted" : "This server did not let you in",
    () => location.reload(),
    h("p", { role: "alert" }, explain(why)),
    h("p", {}, "Go back to the site that sent you here, and follow its link again."),
    h("div", { class: "actions" }, h("button", {}, "Try again"), isSignedIn() && button("Play as a guest", signOut)),
  );
});

addEventListener("hashchange", navigate);
navigate();
