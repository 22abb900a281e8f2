// A small Socket.IO client: one namespace, text packets, and a link that mends itself.

/** @import { Pushes, Reply, Requests } from "../../../types/parlor" */
/** @import { Link, Transport } from "./transports.js" */
import { polling, websocket } from "./transports.js";

/** How long a handshake or a request may meet silence before the link counts as dead. */
const SILENCE_MS = 8000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

/** Requests that do no harm if they arrive twice. A move is one, by its moveId. */
const repeatable = new Set(["join-room", "player-turn", "leave-room", "list-games", "watch-lobby", "get-replay"]);

/** @type {Reply} */
const cutOff = { ok: false, error: { code: "disconnected", message: "The connection dropped. Try again." } };

/** @typedef {Pushes & {online: undefined, offline: undefined}} Events */

export class Connection {
  online = false;

  #events = new EventTarget();
  #life = new AbortController();
  /** @type {Link | undefined} */
  #link;
  /** @type {Transport} */
  #transport = websocket;
  /** @type {Map<number, {event: string, packet: string, resolve: (reply: any) => void}>} */
  #unanswered = new Map();
  #nextId = 0;
  #failures = 0;
  #heartbeatMs = SILENCE_MS;
  /** The one thing being waited for: a packet while there is a link, or else the next attempt. */
  #timer = 0;
  #hurried = false;

  /** @param {string} token */
  constructor(token) {
    this.token = token;
    const { signal } = this.#life;
    for (const event of ["online", "offline", "visibilitychange"])
      addEventListener(event, () => this.#wake(), { signal });
    // Says goodbye, which long-polling would not. A page that is restored reconnects.
    addEventListener("pagehide", () => this.#lost(), { signal });
    this.#dial(websocket);
  }

  /**
   * Listens until signal aborts.
   *
   * @template {keyof Events} E
   * @param {E} event
   * @param {AbortSignal} signal
   * @param {(data: Events[E]) => void} listener
   */
  on(event, signal, listener) {
    this.#events.addEventListener(event, (e) => listener(/** @type {CustomEvent} */ (e).detail), { signal });
  }

  /**
   * Calls listener now if online, and after each reconnection.
   *
   * @param {AbortSignal} signal
   * @param {() => void} listener
   */
  whenOnline(signal, listener) {
    this.on("online", signal, listener);
    if (this.online) listener();
  }

  /**
   * Sends a request, waiting for a link if need be. After close, no reply comes.
   *
   * @template {keyof Requests} E
   * @param {E} event
   * @param {Requests[E][0]} fields
   * @returns {Promise<Reply<Requests[E][1]>>}
   */
  ask(event, fields) {
    const id = this.#nextId++;
    const packet = `42${id}${JSON.stringify([event, fields])}`;
    return new Promise((resolve) => {
      this.#unanswered.set(id, { event, packet, resolve });
      if (!this.online) return;
      this.#link?.send(packet);
      if (!this.#hurried) this.#expect();
    });
  }

  close() {
    this.#life.abort();
    this.#hangUp();
  }

  /** @param {Transport} transport */
  #dial(transport) {
    this.#transport = transport;
    this.#link = transport(
      (packet) => this.#receive(packet),
      () => this.#lost(),
    );
    this.#expect();
  }

  /** Restarts the wait for a sign of life. */
  #expect() {
    this.#hurried = !this.online || this.#unanswered.size > 0;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#lost(), this.#hurried ? SILENCE_MS : this.#heartbeatMs);
  }

  /** @param {string} packet */
  #receive(packet) {
    const [, type, id, json] = /^(4\d|\d)(\d*)(.*)$/s.exec(packet) ?? [];
    const data = json ? JSON.parse(json) : undefined;
    switch (type) {
      case "0": // Engine.IO open
        this.#heartbeatMs = data.pingInterval + data.pingTimeout;
        this.#link?.send(`40${JSON.stringify({ token: this.token })}`);
        break;
      case "2": // ping
        this.#link?.send("3");
        break;
      case "40": // Socket.IO connect
        this.online = true;
        this.#failures = 0;
        for (const { packet } of this.#unanswered.values()) this.#link?.send(packet);
        this.#emit("online");
        break;
      case "42": // event
        this.#emit(data[0], data[1]);
        break;
      case "43": // acknowledgement
        this.#settle(Number(id), data[0]);
        break;
      case "1": // close
      case "41": // disconnect
      case "44": // connect error
        this.#lost();
    }
    if (this.#link) this.#expect();
  }

  #lost() {
    const wasOnline = this.online;
    this.#hangUp();
    if (!wasOnline && this.#transport === websocket) {
      this.#dial(polling); // something on the way may block WebSockets
      return;
    }
    // The random part keeps a restarted server's clients from returning all at once.
    const pause = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LONGEST_RETRY_MS) * (0.5 + Math.random() / 2);
    this.#timer = setTimeout(() => this.#dial(websocket), pause);
    if (wasOnline) {
      for (const [id, { event }] of this.#unanswered) if (!repeatable.has(event)) this.#settle(id, cutOff);
    }
    this.#emit("offline");
  }

  #hangUp() {
    clearTimeout(this.#timer);
    this.#link?.close();
    this.#link = undefined;
    this.online = false;
  }

  /** After a sleep or a change of network, a link that looks open may be dead: a request finds out. */
  #wake() {
    if (document.hidden) return;
    if (this.online) this.ask("list-games", {});
    else if (!this.#link) this.#dial(websocket);
  }

  /** @type {(id: number, reply: Reply) => void} */
  #settle(id, reply) {
    this.#unanswered.get(id)?.resolve(reply);
    this.#unanswered.delete(id);
  }

  /** @type {(event: string, detail?: unknown) => void} */
  #emit(event, detail) {
    this.#events.dispatchEvent(new CustomEvent(event, { detail }));
  }
}
