// The two ways of carrying Engine.IO 4 packets. Neither knows what the packets mean.

/**
 * @typedef {{send(packet: string): void, close(): void}} Link
 * @typedef {(receive: (packet: string) => void, lost: () => void) => Link} Transport
 *   Once its link is closed, a transport calls neither function again.
 */

/** Separates the packets of one long-polling body. */
const SEPARATOR = "\x1e";

/** @param {string} transport */
const endpoint = (transport) => new URL(`socket.io/?EIO=4&transport=${transport}`, location.href);

/** @type {Transport} */
export function websocket(receive, lost) {
  const socket = new WebSocket(endpoint("websocket").href.replace(/^http/, "ws"));
  socket.onmessage = (event) => receive(event.data);
  socket.onclose = lost;
  return {
    send: (packet) => socket.send(packet),
    close() {
      socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}

/** @type {Transport} */
export function polling(receive, lost) {
  const url = endpoint("polling");
  /** @type {string[]} */
  const outbox = [];
  let posting = false;
  let closed = false;
  const fail = () => closed || lost();

  /** @param {RequestInit} [init] */
  async function exchange(init) {
    const response = await fetch(url, { cache: "no-store", ...init });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response.text();
  }

  async function poll() {
    while (!closed) {
      for (const packet of (await exchange()).split(SEPARATOR)) {
        if (packet.startsWith("0")) url.searchParams.set("sid", JSON.parse(packet.slice(1)).sid);
        if (!closed) receive(packet);
      }
    }
  }

  // The protocol allows one POST at a time.
  async function post() {
    posting = true;
    while (outbox.length > 0)
      await exchange({ method: "POST", body: outbox.splice(0).join(SEPARATOR), keepalive: closed });
    posting = false;
  }

  /** @param {string} packet */
  function send(packet) {
    outbox.push(packet);
    if (!posting) post().catch(fail);
  }

  poll().catch(fail);
  return {
    send,
    close() {
      closed = true;
      if (url.searchParams.has("sid")) send("1");
    },
  };
}
