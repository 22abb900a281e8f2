// The page: the board between two name plates, with clocks, and the last few moves.

import { Chess, type Color, type Move } from "chess.js";
import type { Match, Mount } from "../../../types/parlor.js";
import { createBoard } from "./board.js";
import { add } from "./dom.js";
import type { Ending, View } from "./game.js";
import { readMove, WORTH } from "./notation.js";
import { drawPiece, NAMES, SIDES } from "./pieces.js";
import "./ui.css";

const ENDINGS: Record<Ending, string> = {
  checkmate: "Checkmate.",
  stalemate: "Drawn by stalemate.",
  repetition: "Drawn: the same position arose three times.",
  "fifty moves": "Drawn: fifty moves with no capture or pawn move.",
  material: "Drawn: too few pieces are left to mate.",
  time: "Out of time.",
  "time against a lone king": "Drawn: time ran out, but a lone king cannot win.",
};

const mount: Mount<View> = (root, host) => {
  const game = add(root, "div", { className: "chess" });
  const far = addPlate(game);
  const frame = add(game, "div", { className: "frame" });
  const near = addPlate(game);
  const ending = add(game, "p", { className: "result", role: "status" });
  const recent = add(game, "p", { className: "recent" });
  const promotion = add(game, "dialog", { ariaLabel: "Promote to" });
  const ticking = setInterval(drawClocks, 100);

  let room: Match<View>;
  let chess: Chess;
  let board: ReturnType<typeof createBoard>;
  let plates: [Color, typeof near][] = [];
  let shown = "";

  function play(moves: Move[]) {
    if (moves.length === 1) return void host.move({ san: moves[0].san });
    const form = document.createElement("form");
    form.method = "dialog";
    for (const { san, color, promotion: type = "q" } of moves.toReversed()) {
      add(form, "button", { ariaLabel: NAMES[type], onclick: () => host.move({ san }) }).append(drawPiece({ color, type }));
    }
    add(form, "button", { textContent: "Cancel" });
    promotion.replaceChildren(form);
    promotion.showModal();
  }

  function drawClocks() {
    for (const [color, { clock }] of plates) {
      const { clocks, seats } = room.view;
      const running = room.active.includes(seats[color]) && room.deadline !== null;
      const left = Math.max(0, running ? room.deadline! - host.now() : (clocks?.[color] ?? 0));
      const seconds = Math.ceil(left / 1000);
      clock.hidden = !clocks;
      clock.ariaLabel = `${SIDES[color]}'s clock`;
      clock.classList.toggle("running", running);
      clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    }
  }

  return {
    update(next) {
      room = next;
      const { view, seat, active } = room;
      const flipped = seat === view.seats.b;
      const playable = seat !== null && active.includes(seat);
      const last = view.recent.at(-1);

      // An update that changes nothing here, such as a spectator's coming, must not drop a piece in hand.
      const showing = `${view.fen} ${playable} ${flipped}`;
      if (showing !== shown) {
        if (plates[0]?.[0] !== (flipped ? "b" : "w")) {
          frame.replaceChildren();
          board = createBoard(frame, flipped, play);
          plates = flipped ? [["b", near], ["w", far]] : [["w", near], ["b", far]];
        }
        const moved = chess && chess.fen() !== view.fen;
        chess = new Chess(view.fen);
        promotion.close();
        board.show({ chess, last, playable });
        if (moved && last) host.announce(inWords(last));
        shown = showing;
      }

      for (const [color, plate] of plates) {
        const lead = material(chess, color);
        plate.name.replaceChildren(drawPiece({ color, type: "k" }));
        add(plate.name, "bdi", { textContent: host.name(view.seats[color]) });
        add(plate.name, "small", { textContent: SIDES[color] + (lead > 0 ? ` +${lead}` : "") });
      }
      drawClocks();
      host.showClock(!view.clocks);
      host.headline(playable && chess.inCheck() ? "Your turn: check" : "");
      ending.textContent = view.ending ? ENDINGS[view.ending] : "";
      recent.textContent = view.recent
        .map(({ number, color, san }, i) => (color === "w" ? `${number}.\u00a0${san}` : i === 0 ? `${number}…\u00a0${san}` : san))
        .join(" ");
    },

    describe() {
      const last = room.view.recent.at(-1);
      return room.step?.move && last ? inWords(last) : undefined;
    },
    destroy: () => clearInterval(ticking),
  };
};
export default mount;

function addPlate(parent: Element) {
  const plate = add(parent, "div", { className: "plate" });
  return { name: add(plate, "p"), clock: add(plate, "span", { role: "timer" }) };
}

/** How many pawns' worth a side is ahead. */
function material(chess: Chess, color: Color): number {
  const pieces = chess.board().flat().filter((piece) => piece !== null);
  return pieces.reduce((sum, piece) => sum + WORTH[piece.type] * (piece.color === color ? 1 : -1), 0);
}

function inWords({ color, san, from, to }: View["recent"][number]): string {
  const { piece, takes, promotion, check, mate } = readMove(san);
  const move = san.startsWith("O") ? `castles to ${to}` : `${NAMES[piece]} ${from} ${takes ? "takes" : "to"} ${to}`;
  return `${SIDES[color]} ${move}${promotion ? ` and becomes a ${NAMES[promotion]}` : ""}${mate ? ", checkmate" : check ? ", check" : ""}.`;
}
