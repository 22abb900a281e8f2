// Sending a request again when the server could not store it.

/** @import { Reply } from "../../types/parlor" */

const RETRY_MS = [300, 1000, 3000, 6000];

/** @param {number} ms */
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** 128 random bits. crypto.randomUUID is missing on plain http. */
export function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Asks until the answer is not in doubt, or a few times. The request must be safe to repeat.
 *
 * @template Fields
 * @param {() => Promise<Reply<Fields>>} ask
 */
export async function persist(ask) {
  for (const ms of RETRY_MS) {
    const reply = await ask();
    if (reply.ok || reply.error.code !== "unavailable") return reply;
    await pause(ms);
  }
  return ask();
}
