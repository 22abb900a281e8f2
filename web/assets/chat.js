// The chat of a room, or of the lobby.

/** @import { ChatMessage } from "../../types/parlor" */
import { form, h, seatColor } from "./dom.js";

const MAX_LINES = 200;

/**
 * @param {string} title
 * @param {(text: string) => Promise<boolean>} say
 */
export function chatPanel(title, say) {
  const log = h("div", { class: "chat-log", role: "log", tabindex: 0, "aria-label": "Messages" });
  const input = h("input", {
    "aria-label": "Message",
    placeholder: "Say something",
    maxlength: 500,
    autocomplete: "off",
    enterkeyhint: "send",
  });
  const seen = new Set();

  async function send() {
    const text = input.value.trim();
    input.value = "";
    if (text && !(await say(text))) input.value ||= text;
  }

  return {
    element: h(
      "section",
      { class: "card chat", "aria-label": title },
      h("h2", {}, title),
      log,
      form({ class: "joined" }, send, input, h("button", {}, "Send")),
    ),

    outOfSight: () => log.getBoundingClientRect().top > innerHeight - 40,

    /** @param {ChatMessage} message */
    add({ id, seat, name, text }) {
      if (seen.has(id)) return;
      seen.add(id);
      const following = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
      log.append(
        h(
          "p",
          { "--seat": seat === null ? "var(--muted)" : seatColor(seat) },
          h("bdi", { class: "who" }, name),
          " ",
          h("bdi", {}, text),
        ),
      );
      if (log.children.length > MAX_LINES) log.firstChild?.remove();
      if (following) requestAnimationFrame(() => log.scrollTo(0, log.scrollHeight));
    },
  };
}
