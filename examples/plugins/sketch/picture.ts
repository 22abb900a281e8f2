// A picture is a list of short lines, which is small to send and sharp at any size.

/** An ink and a nib, by their places in the lists below, and then x, y, x, y… */
export type Line = number[];

export const WIDTH = 800;
export const HEIGHT = 600;
export const INKS = Object.entries({
  Black: "#22201e",
  Red: "#d9302a",
  Orange: "#f28c1e",
  Yellow: "#f7d32e",
  Green: "#2f9e4f",
  Blue: "#2678d9",
  Purple: "#8e4bc4",
  Pink: "#f59ac0",
  Brown: "#86552e",
  Eraser: "#ffffff",
});
export const NIBS = Object.entries({ Thin: 6, Medium: 16, Thick: 48 });

// These limit what a picture costs to send again, and what a page accepts from another.
export const MOST_LINES = 3000;
export const LONGEST_LINE = 64;

export function isLine(line: unknown): line is Line {
  return Array.isArray(line) && line.length <= LONGEST_LINE && line.every(Number.isInteger) && line[0] in INKS && line[1] in NIBS;
}

/** `lines` may have holes, where a signal was missed. */
export function paint(canvas: HTMLCanvasElement, lines: Line[]) {
  const pen = canvas.getContext("2d")!;
  pen.clearRect(0, 0, WIDTH, HEIGHT);
  pen.lineCap = "round";
  pen.lineJoin = "round";
  lines.forEach(([ink, nib, ...points]) => {
    pen.strokeStyle = INKS[ink][1];
    pen.lineWidth = NIBS[nib][1];
    pen.beginPath();
    // Starting a hair to one side makes a dot of a single point.
    pen.moveTo(points[0] - 0.1, points[1]);
    for (let i = 0; i < points.length; i += 2) pen.lineTo(points[i], points[i + 1]);
    pen.stroke();
  });
}
