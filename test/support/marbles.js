// Clients of the marbles REST routes and their STOMP topics.
import assert from "node:assert/strict";
import { Client } from "@stomp/stompjs";
import SockJS from "sockjs-client";
import WebSocket from "ws";
import { cleanup } from "./cleanup.js";
import { patience, until } from "./client.js";

/** Resolves to {status, type, text}. who is a name, or the headers to send. */
export async function post(server, who, path, body) {
  const response = await fetch(`${server.url}/api/v1/${path}`, {
    method: "POST",
    headers: typeof who === "string" ? { player: who } : who,
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });
  return { status: response.status, type: response.headers.get("content-type"), text: await response.text() };
}

/** Posts a request that must succeed, and resolves to its reply. */
export async function play(...request) {
  const { status, text } = await post(...request);
  assert.equal(status, 200, text);
  return text;
}

/** Creates a game, has the second player join it if there is one, and resolves to its id. */
export async function newGame(server, first, second) {
  const id = (await play(server, first, "create")).split(" ").at(-1);
  if (second) await play(server, second, `join/${id}`);
  return id;
}

/** Resolves to every game that the server lists. */
export async function listGames(server) {
  const response = await fetch(`${server.url}/api/v1`);
  assert.equal(response.status, 200);
  return response.json();
}

/** The JSON of a game between ada and bob that has just begun, with any changes. */
export function gameState(gameId, changes) {
  const players = { player1: "ada", player2: "bob", stake1: 10, stake2: 10 };
  return { gameId, status: "IN_PROGRESS", ...players, turn: "PLAYER_1", move: "HIDE", hidden: 0, bet: 0, winner: null, ...changes };
}

/** Resolves to a connected STOMP client. transport is "bare", or one of sockjs-client's. */
export async function stomp(t, server, { transport = "bare", ...config } = {}) {
  const client = new Client({
    webSocketFactory: () =>
      transport === "bare"
        ? new WebSocket(`${server.url.replace("http", "ws")}/game/websocket`, client.stompVersions.protocolVersions())
        : new SockJS(`${server.url}/game`, null, { transports: [transport], timeout: patience }),
    reconnectDelay: 0,
    heartbeatIncoming: 0,
    heartbeatOutgoing: 0,
    ...config,
  });
  cleanup(t, () => client.deactivate({ force: true }));
  client.activate();
  await until(() => client.connected);
  return client;
}

let receipts = 0;

/** Subscribes to a game and, once the server has confirmed it, resolves to the growing list of its states. */
export async function follow(client, id, headers) {
  const states = [];
  const receipt = `r${receipts++}`;
  let confirmed = false;
  client.watchForReceipt(receipt, () => (confirmed = true));
  client.subscribe(`/topic/gamestate/${id}`, (message) => states.push(JSON.parse(message.body)), { receipt, ...headers });
  await until(() => confirmed);
  return states;
}
