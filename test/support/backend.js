// A site's backend for tests: calls to the admin API, and a receiver of webhooks.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { cleanup } from "./cleanup.js";
import { until } from "./client.js";
import { ok, player } from "./play.js";
import { sign, signInEnv } from "./signin.js";

/** Settings for sign-in and the admin API. */
export const siteEnv = { ...signInEnv, ADMIN_TOKEN: "the admin's token" };

export const WEBHOOK_SECRET = `whsec_${Buffer.from("thirty-two bytes to sign webhooks").toString("base64")}`;

/** Resolves to the status, media type and body of the reply to a route such as "GET /admin/api/rooms". */
export async function call(server, route, request, token = siteEnv.ADMIN_TOKEN) {
  const [method, path] = route.split(" ");
  const body = request?.constructor === Object ? JSON.stringify(request) : request;
  const reply = await fetch(server.url + path, { method, body, headers: { authorization: `Bearer ${token}` } });
  const type = reply.headers.get("content-type")?.split(";")[0];
  return { status: reply.status, type, body: await (type === "application/json" ? reply.json() : reply.text()) };
}

/** Makes a tic-tac-toe room for some users, and resolves to its id. */
export async function reserve(server, users, fields) {
  const { status, body } = await call(server, "POST /admin/api/rooms", { game: "tictactoe", seats: users.map((user) => ({ user })), ...fields });
  assert.equal(status, 201, JSON.stringify(body));
  return body.roomId;
}

/** Resolves to a `player` who is signed in. */
export async function user(t, server, sub, claims) {
  return player(t, server, { auth: { token: await sign({ sub, ...claims }) } });
}

/** Plays tic-tac-toe from an empty board, so that x wins. */
export async function win(x, o, roomId) {
  for (const [i, cell] of [0, 3, 1, 4, 2].entries()) await ok(i % 2 ? o : x, "player-turn", { roomId, move: { cell } });
}

/**
 * Receives webhooks until the test ends, which fails if any is badly signed. `env` has a server send them here.
 * `tries` has every request, and `events` those that were answered 2xx, by id. Set `answer` to misbehave.
 */
export async function startReceiver(t) {
  const forged = [];
  const listener = http.createServer(async (request, response) => {
    const body = await text(request).catch(() => null);
    if (body === null) return; // the sender was killed
    const id = request.headers["webhook-id"];
    try {
      const event = new Webhook(WEBHOOK_SECRET).verify(body, request.headers);
      receiver.tries.push({ id, body, path: request.url, ...event });
      response.on("finish", () => response.statusCode < 300 && receiver.events.set(id, event));
      receiver.answer(response);
    } catch (error) {
      forged.push(error);
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  cleanup(t, () => {
    listener.close().closeAllConnections();
    assert.deepEqual(forged, []);
  });
  const receiver = {
    env: { WEBHOOK_URL: `http://127.0.0.1:${listener.address().port}/hook?key=hush`, WEBHOOK_SECRET },
    tries: [],
    events: new Map(),
    accept: (response) => response.writeHead(204).end(),
    answer: (response) => receiver.accept(response),
    /** The data of the accepted events of a type. */
    all: (type) => [...receiver.events.values()].filter((event) => event.type === type).map((event) => event.data),
    /** Resolves to the data of an accepted event of a type that passes a test. */
    gets: (type, test = () => true) => until(() => receiver.all(type).find(test)),
  };
  return receiver;
}
