// The pieces' names and shapes. ui.css colours them.

import type { Color, Piece, PieceSymbol } from "chess.js";

export const SIDES: Record<Color, string> = { w: "White", b: "Black" };
export const NAMES: Record<PieceSymbol, string> = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

const FOOT = "M25 88v-5q0-7 7-7h36q7 0 7 7v5z";
const ball = (x: number, y: number, r: number) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

/** On a square of 100: the outlines from back to front, and then the lines drawn on top. */
const SHAPES: Record<PieceSymbol, [outlines: string[], lines: string]> = {
  p: [["M43 50q0 16-9 27h32q-9-11-9-27z", "M39 45h22a4 4 0 0 1 0 8H39a4 4 0 0 1 0-8z", ball(50, 34, 12)], ""],
  r: [["M37 40l-4 37h34l-4-37z", "M28 17h10v8h7v-8h10v8h7v-8h10v17l-8 8H36l-8-8z"], "M38 42h24M36 76h28"],
  n: [
    ["M32 77q1-14 12-22 5-4 5-10-6 5-14 6l-6 6q-9 0-11-9l15-21 5-4 1-11 10 8q27 5 24 57z"],
    "M38 33l1-1M25 49l1-1M55 28q12 10 11 38",
  ],
  b: [["M43 60q-1 10-8 17h30q-7-7-8-17z", "M50 19q-26 22-12 39h24q14-17-12-39z", "M37 56h26a4 4 0 0 1 0 8H37a4 4 0 0 1 0-8z", ball(50, 15, 5)], "M56 33l-8 12"],
  q: [
    ["M33 77L17 32l18 20 2-30 13 27 13-27 2 30 18-20-16 45z", ball(17, 29, 5), ball(37, 18, 5), ball(63, 18, 5), ball(83, 29, 5)],
    "M36 67q14-5 28 0M36 76h28",
  ],
  k: [
    ["M46 8h8v7h7v8h-7v18h-8V23h-7v-8h7z", "M33 77C30 64 16 58 19 45c3-13 22-14 31-2 9-12 28-11 31 2 3 13-11 19-14 32z"],
    "M50 45v18M35 67q15-5 30 0M36 76h28",
  ],
};

export function drawPiece({ color, type }: Piece): SVGElement {
  const [outlines, lines] = SHAPES[type];
  const svg = shape("svg", { viewBox: "0 0 100 100", class: `piece ${color}`, "aria-hidden": "true" });
  svg.append(...[...outlines, FOOT].map((d) => shape("path", { d })), shape("path", { d: lines, class: "lines" }));
  return svg;
}

function shape(tag: string, attributes: Record<string, string>): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
