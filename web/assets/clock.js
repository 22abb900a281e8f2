// The server's time, and countdowns to moments on it.

import { h, redraw } from "./dom.js";
import { clockFace } from "./words.js";

const TICK_MS = 200;

/** The server's clock less ours. */
let skew = 0;

/** @param {number} now as the server has just sent it */
export function setServerTime(now) {
  skew = now - Date.now();
}

export const serverTime = () => Date.now() + skew;

/** @param {number} moment on the server's clock */
export const secondsUntil = (moment) => Math.max(0, Math.ceil((moment - serverTime()) / 1000));

/**
 * The time left until a moment, which counts down by itself while it is on the page.
 *
 * @param {number} moment
 */
export const countdown = (moment) => h("span", { "data-until": moment }, clockFace(secondsUntil(moment)));

/**
 * The length of a room's turn clock, or 0 if it has none.
 *
 * @param {{options: any}} room
 * @returns {number}
 */
export const turnSeconds = (room) => room.options?.turnSeconds ?? 0;

/** @type {(signal: AbortSignal, tick: () => void) => void} */
export function onTick(signal, tick) {
  const timer = setInterval(tick, TICK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
}

setInterval(() => {
  for (const element of document.querySelectorAll("[data-until]"))
    redraw(element, clockFace(secondsUntil(Number(element.getAttribute("data-until")))));
}, TICK_MS);
