// Keeps every page's picture the same as the drawer's, by signals. The server stores no signal,
// so the drawer's page holds the picture, and sends it again for whoever may have missed some.

import type { Host, Match } from "../../../types/parlor.js";
import type { View } from "./game.js";
import { isLine, MOST_LINES, type Line } from "./picture.js";

/** Puts `lines` in place from the index `from`, in a picture that now has `total` lines. */
type Patch = { picture: number; from: number; lines: Line[]; total: number };

// A signal may take 8 KiB, and a player may send 30 a second.
const PATCH_BYTES = 7000;
const RESEND_MS = 100;
/** A spectator cannot signal to ask for the picture, so it goes out this often while any watch. */
const SPECTATOR_MS = 3000;

export function sharePicture(host: Host, show: (lines: Line[]) => void) {
  let room: Match<View>;
  let lines: Line[] = [];
  /** The next line to send again, while the whole picture is going out. */
  let resendFrom: number | null = null;
  let wanted = false;
  const resending = setInterval(resend, RESEND_MS);
  const repeating = setInterval(() => (wanted ||= room.spectators > 0), SPECTATOR_MS);

  const isDrawer = () => room.seat === room.view.drawer;
  const pictureId = () => JSON.stringify([room.roomId, room.match, room.view.picture, room.view.word]);

  host.on("signal", ({ seat, data }) => {
    if (isDrawer()) wanted = true;
    else if (seat === room.view.drawer) receive(data as Patch | null);
  });

  /** A signal is whatever another client chose to send, so check it. */
  function receive(patch: Patch | null) {
    if (patch?.picture !== room.view.picture || !Array.isArray(patch.lines) || !patch.lines.every(isLine)) return;
    if (![patch.from, patch.total].every((n) => Number.isInteger(n) && n >= 0 && n <= MOST_LINES)) return;
    if (patch.from > lines.length) ask();
    patch.lines.forEach((line, i) => (lines[patch.from + i] = line));
    lines.length = patch.total;
    show(lines);
  }

  function ask() {
    if (room.seat !== null && room.status === "playing") host.signal("again");
  }

  /** Sends as many lines as fit in a signal, and returns where it stopped. */
  function send(from: number): number {
    let to = from;
    for (let bytes = 0; to < lines.length && bytes < PATCH_BYTES; to++) bytes += JSON.stringify(lines[to]).length + 1;
    host.signal({ picture: room.view.picture, from, lines: lines.slice(from, to), total: lines.length } satisfies Patch);
    return to;
  }

  function resend() {
    if (wanted && resendFrom === null) {
      wanted = false;
      resendFrom = 0;
    }
    if (resendFrom === null || !isDrawer() || room.status !== "playing") return;
    const to = send(resendFrom);
    resendFrom = to < lines.length ? to : null;
  }

  // The drawer's picture outlasts a reload of their page.
  const keep = () => isDrawer() && storage()?.setItem("sketch", JSON.stringify({ id: pictureId(), lines }));
  addEventListener("pagehide", keep);

  function kept(): Line[] {
    const saved = JSON.parse(storage()?.getItem("sketch") ?? "null");
    return saved?.id === pictureId() ? saved.lines : [];
  }

  return {
    lines: () => lines,

    /** The drawer replaces the lines from an index on: this draws, undoes and clears. */
    replace(from: number, ...added: Line[]) {
      lines.splice(from, Infinity, ...added);
      send(from);
      show(lines);
    },

    update(next: Match<View>) {
      const before: Match<View> | undefined = room;
      room = next;
      if (before?.view.picture !== room.view.picture) {
        lines = isDrawer() ? kept() : [];
        resendFrom = null;
        wanted = lines.length > 0;
        show(lines);
        if (!before && !isDrawer()) ask();
      } else if (isDrawer() && room.version === before.version) {
        // Only presence changed, so somebody may be back.
        wanted = true;
      }
    },

    destroy() {
      clearInterval(resending);
      clearInterval(repeating);
      removeEventListener("pagehide", keep);
      keep();
    },
  };
}

function storage(): Storage | null {
  try {
    return sessionStorage;
  } catch {
    return null; // A browser that blocks cookies blocks this too.
  }
}
