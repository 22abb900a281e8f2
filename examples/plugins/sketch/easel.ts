// The paper and the drawer's tools, for a pointer or a keyboard.

import type { Host, Match } from "../../../types/parlor.js";
import { add } from "./dom.js";
import type { View } from "./game.js";
import { HEIGHT, INKS, LONGEST_LINE, MOST_LINES, NIBS, paint, WIDTH, type Line } from "./picture.js";
import { sharePicture } from "./share.js";

/** A stroke goes out in pieces this long, so that the others see it grow. */
const PIECE_MS = 80;
const KEY_STEP = 20;
const ARROWS: Record<string, number[]> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function createEasel(parent: Element, host: Host) {
  const paper = add(parent, "div", { className: "paper" });
  const canvas = add(paper, "canvas", { width: WIDTH, height: HEIGHT });
  const cursor = add(paper, "i", { className: "cursor" });
  const tools = add(parent, "div", { className: "tools" });
  const ink = addChoice(tools, "Ink", INKS, (style, colour) => style.setProperty("--ink", colour));
  const nib = addChoice(tools, "Nib", NIBS, (style, width) => style.setProperty("--nib", `${4 + width / 3}px`));
  add(tools, "button", { textContent: "Undo", onclick: () => cutTo(strokeStarts.pop()) });
  add(tools, "button", { textContent: "Clear", onclick: () => cutTo(0) });

  const picture = sharePicture(host, repaint);
  const sending = setInterval(sendPiece, PIECE_MS);
  let drawing = false;
  let at = [WIDTH / 2, HEIGHT / 2];
  /** While the pen is down, the part of its stroke that is not yet sent. */
  let piece: Line | null = null;
  let unsent = false;
  let strokeStarts: number[] = [];
  let frame = 0;

  function repaint() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => paint(canvas, picture.lines().concat(piece ? [piece] : [])));
  }

  function lower() {
    if (!drawing || piece) return;
    strokeStarts.push(picture.lines().length);
    piece = [ink(), nib(), ...at];
    unsent = true;
    repaint();
  }

  function moveTo(x: number, y: number) {
    at = [Math.round(Math.max(0, Math.min(x, WIDTH))), Math.round(Math.max(0, Math.min(y, HEIGHT)))];
    cursor.style.left = `${(100 * at[0]) / WIDTH}%`;
    cursor.style.top = `${(100 * at[1]) / HEIGHT}%`;
    if (!piece || piece.length === LONGEST_LINE) return;
    piece.push(...at);
    unsent = true;
    repaint();
  }

  function sendPiece() {
    if (!piece || !unsent) return;
    const { length } = picture.lines();
    if (length < MOST_LINES) picture.replace(length, piece);
    else host.headline("Out of ink: undo or clear");
    piece = [ink(), nib(), ...piece.slice(-2)];
    unsent = false;
  }

  function lift() {
    sendPiece();
    piece = null;
    repaint();
  }

  function cutTo(length: number | undefined) {
    if (length === undefined) return;
    strokeStarts = strokeStarts.filter((start) => start < length);
    picture.replace(length);
  }

  function follow(event: PointerEvent) {
    if (event.isPrimary) moveTo((event.offsetX * WIDTH) / canvas.clientWidth, (event.offsetY * HEIGHT) / canvas.clientHeight);
  }
  canvas.onpointerdown = (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    follow(event);
    lower();
  };
  canvas.onpointermove = follow;
  canvas.onlostpointercapture = lift;
  canvas.onkeydown = (event) => {
    const step = ARROWS[event.key];
    if (!drawing || (!step && event.key !== " ")) return;
    event.preventDefault();
    if (step) moveTo(at[0] + KEY_STEP * step[0], at[1] + KEY_STEP * step[1]);
    else if (piece) lift();
    else lower();
  };
  canvas.onblur = lift;

  return {
    paper,
    update(room: Match<View>) {
      const { phase, drawer } = room.view;
      drawing = room.status === "playing" && phase === "draw" && room.seat === drawer;
      if (!drawing) {
        piece = null;
        strokeStarts = [];
      }
      picture.update(room);
      tools.hidden = !drawing;
      paper.classList.toggle("drawing", drawing);
      canvas.tabIndex = drawing ? 0 : -1;
      canvas.role = drawing ? "application" : "img";
      canvas.ariaLabel = drawing ? "Paper. Arrows move the pen, and Space lowers or lifts it." : `Picture by ${host.name(drawer)}`;
    },
    destroy() {
      clearInterval(sending);
      picture.destroy();
    },
  };
}

/** Adds a group of radio buttons, and returns a function that tells which is chosen. */
function addChoice<T>(parent: Element, name: string, choices: [string, T][], decorate: (style: CSSStyleDeclaration, value: T) => void) {
  const group = add(parent, "div", { className: name.toLowerCase(), role: "radiogroup", ariaLabel: name });
  const radios = choices.map(([label, value], i) => {
    const radio = add(group, "input", { type: "radio", name, ariaLabel: label, title: label, checked: i === 0 });
    decorate(radio.style, value);
    return radio;
  });
  return () => radios.findIndex((radio) => radio.checked);
}
