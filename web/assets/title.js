// The tab's title and icon.

let screen = "";
let call = "";

/** @param {string} text what the screen shows */
export function setTitle(text) {
  screen = text;
  draw();
}

/**
 * Puts text ahead of every screen's title, and marks the icon or not.
 *
 * @type {(text: string, marked: boolean) => void}
 */
export function setTabAlert(text, marked) {
  call = text;
  draw();
  const icon = document.querySelector("link[rel=icon]");
  const file = marked ? "icon-turn.svg" : "icon.svg";
  if (icon?.getAttribute("href") !== file) icon?.setAttribute("href", file);
}

function draw() {
  document.title = [call, screen, "Parlor"].filter(Boolean).join(" · ");
}
