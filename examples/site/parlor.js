// All that the site says to Parlor, and hears from it.
import { SignJWT } from "jose";
import { Webhook } from "standardwebhooks";

const { PARLOR_URL = "http://localhost:8080", AUTH_JWT_SECRET, ADMIN_TOKEN, WEBHOOK_SECRET } = process.env;
if (!AUTH_JWT_SECRET || !ADMIN_TOKEN || !WEBHOOK_SECRET) throw new Error("Set AUTH_JWT_SECRET, ADMIN_TOKEN and WEBHOOK_SECRET as Parlor has them.");

const webhooks = new Webhook(WEBHOOK_SECRET);

/**
 * Makes a room with a seat for each user, and resolves to its id.
 * @param {string[]} users
 * @returns {Promise<string>}
 */
export async function startMatch(users) {
  /** @type {import("../../types/backend").NewRoom} */
  const room = { game: "tictactoe", seats: users.map((user) => ({ user, name: user })) };
  const reply = await fetch(`${PARLOR_URL}/admin/api/rooms`, {
    method: "POST",
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, "content-type": "application/json" },
    body: JSON.stringify(room),
  });
  if (!reply.ok) throw new Error(`Parlor made no room: ${await reply.text()}`);
  return /** @type {import("../../types/backend").RoomMade} */ (await reply.json()).roomId;
}

/**
 * Resolves to a link that puts a user at their table. The token is in the
 * fragment, which a browser sends to no server.
 * @param {string} user
 * @param {string} roomId
 */
export async function tableLink(user, roomId) {
  const token = await new SignJWT({ sub: user, name: user })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime("12h") // the page reconnects with it, so it must outlast a sitting
    .sign(new TextEncoder().encode(AUTH_JWT_SECRET));
  return `${PARLOR_URL}/#/room/${encodeURIComponent(roomId)}?token=${token}`;
}

/**
 * Returns a webhook's event, or null unless Parlor signed it.
 * @param {string} body as it was received
 * @param {object} headers
 */
export function readWebhook(body, headers) {
  try {
    return /** @type {import("../../types/backend").Webhook} */ (webhooks.verify(body, /** @type {Record<string, string>} */ (headers)));
  } catch {
    return null;
  }
}
