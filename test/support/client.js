// Real Socket.IO clients for tests, and ways to wait for what they hear.
import { createRequire } from "node:module";
import { setTimeout as delay } from "node:timers/promises";
import { io as io4 } from "socket.io-client";
import { cleanup } from "./cleanup.js";

/** How long anything may take, in milliseconds. Only a failing test waits this long. */
export const patience = 30_000;

/** Few test files use an older client, so those load on demand. */
const clientOf = (version) => (version === 4 ? io4 : createRequire(import.meta.url)(`socket.io-client-${version}`));

/** Returns a socket that is still connecting, and closes it when the test ends. */
export function dial(t, server, { version = 4, ...options } = {}) {
  const socket = clientOf(version)(server.url, {
    forceNew: true,
    reconnectionDelay: 50,
    reconnectionDelayMax: 250,
    timeout: patience,
    ...options,
  });
  cleanup(t, () => void socket.close());
  return socket;
}

/** Resolves to a connected socket, or rejects with its connect_error. Other options go to the client. */
export function connect(t, server, options) {
  const socket = dial(t, server, options);
  return within("the connection", (resolve, reject) => {
    const refused = (error) => {
      socket.close();
      reject(error);
    };
    socket.once("connect_error", refused);
    socket.once("connect", () => {
      socket.off("connect_error", refused);
      resolve(socket);
    });
  });
}

/** Emits an event and resolves to its acknowledgement. */
export function ask(socket, event, ...args) {
  return within(`a reply to ${event}`, (resolve) => socket.emit(event, ...args, resolve));
}

/** Resolves to the first argument of the next such event that passes the predicate. */
export function next(socket, event, predicate = () => true) {
  return within(`the event ${event}`, (resolve) => {
    socket.on(event, function listener(...args) {
      if (!predicate(...args)) return;
      socket.off(event, listener);
      resolve(args[0]);
    });
  });
}

/** Polls until check, which may be async, gives something truthy, and resolves to that. */
export async function until(check, timeout = patience) {
  const late = new Error(`timed out waiting for ${check}`);
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await delay(10)) {
    const result = await check();
    if (result) return result;
  }
  throw late;
}

function within(what, start) {
  const late = new Error(`timed out waiting for ${what}`); // made here, for the caller's stack
  let timer;
  return new Promise((resolve, reject) => {
    timer = setTimeout(reject, patience, late);
    start(resolve, reject);
  }).finally(() => clearTimeout(timer));
}
