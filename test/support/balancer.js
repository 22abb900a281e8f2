// The least helpful balancer: each request goes to the next node, whatever its session.
import { once } from "node:events";
import http from "node:http";
import net from "node:net";
import { pipeline } from "node:stream";
import { cleanup } from "./cleanup.js";

/** Resolves to {url}. A node that refuses the connection is passed over. */
export async function startBalancer(t, nodes) {
  let turn = 0;
  const sockets = new Set();
  const track = (socket) => {
    sockets.add(socket);
    return socket.on("error", () => {}).on("close", () => sockets.delete(socket));
  };

  async function nextNode() {
    const first = turn++;
    for (let i = 0; i < nodes.length; i++) {
      const socket = track(net.connect({ port: nodes[(first + i) % nodes.length].port, host: "127.0.0.1", noDelay: true }));
      if (await once(socket, "connect").catch(() => false)) return socket;
    }
  }

  const server = http.createServer(async (request, response) => {
    const node = await nextNode();
    if (!node) return void response.destroy();
    const { method, url: path, headers } = request;
    const onward = http.request({ method, path, headers, createConnection: () => node }, (reply) => {
      pipeline(reply, response.writeHead(reply.statusCode, reply.rawHeaders), () => {});
    });
    request.pipe(onward).on("error", () => response.destroy());
    response.on("close", () => node.destroy());
  });
  server.on("connection", track).on("upgrade", async (request, client) => {
    const node = await nextNode();
    if (!node) return void client.destroy();
    const headers = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}\r\n`);
    node.write(`GET ${request.url} HTTP/1.1\r\n${headers.join("")}\r\n`);
    pipeline(client, node, client, () => {});
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  cleanup(t, () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: `http://127.0.0.1:${server.address().port}` };
}
