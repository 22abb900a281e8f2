// A club's site: it signs people in, starts matches on Parlor, and rates them from its webhooks.
import { randomUUID } from "node:crypto";
import http from "node:http";
import { checkPassword, club, memberNamed, rate, save } from "./club.js";
import { homePage, signInPage } from "./pages.js";
import { readWebhook, startMatch, tableLink } from "./parlor.js";

/** @typedef {{user?: string, body: string, fields: URLSearchParams, headers: object}} Request */
/** @typedef {{status: number, headers?: Record<string, string>, html?: string}} Reply */

const MAX_BODY = 100_000;

/** @type {Map<string | undefined, string>} users by their cookie */
const sessions = new Map();

/** @type {(location: string, headers?: Record<string, string>) => Reply} */
const redirect = (location, headers) => ({ status: 303, headers: { location, ...headers } });

/** @type {Record<string, (request: Request) => Reply | Promise<Reply>>} */
const routes = {
  "GET /": ({ user }) => ({ status: 200, html: user ? homePage(user) : signInPage() }),

  "POST /sign-in"({ fields }) {
    const name = (fields.get("name") ?? "").normalize().trim().slice(0, 32);
    const password = fields.get("password");
    if (!name || !password || !checkPassword(name, password)) return { status: 403, html: signInPage("Wrong name or password.") };
    const session = randomUUID();
    sessions.set(session, name);
    return redirect("/", { "set-cookie": `club=${session}; HttpOnly; SameSite=Lax` });
  },

  async "POST /challenge"({ user, fields }) {
    const opponent = memberNamed(fields.get("opponent"))?.name;
    if (!user || !opponent || opponent === user) return redirect("/");
    const users = [user, opponent];
    const roomId = await startMatch(users);
    club.tables.push({ roomId, users });
    save();
    return redirect(await tableLink(user, roomId));
  },

  "GET /play": async ({ user, fields }) => redirect(user ? await tableLink(user, fields.get("room") ?? "") : "/"),

  "POST /webhook"({ body, headers }) {
    const event = readWebhook(body, headers);
    if (!event) return { status: 401 };
    if (event.type === "match.finished") rate(event.data);
    if (event.type === "room.closed") club.tables = club.tables.filter((table) => table.roomId !== event.data.roomId);
    save(); // before answering, since Parlor then forgets the event
    return { status: 204 };
  },
};

/**
 * @param {http.IncomingMessage} request
 * @returns {Promise<Reply>}
 */
async function answer(request) {
  const { pathname, search } = new URL(request.url ?? "", "http://localhost");
  const route = routes[`${request.method} ${pathname}`];
  if (!route) return { status: 404 };
  let body = "";
  for await (const text of request.setEncoding("utf8")) {
    body += text;
    if (body.length > MAX_BODY) return { status: 413 };
  }
  const user = sessions.get(/\bclub=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1]);
  return route({ user, body, fields: new URLSearchParams(body || search), headers: request.headers });
}

const server = http.createServer(async (request, response) => {
  /** @type {Reply} */
  const reply = await answer(request).catch((error) => {
    console.error(error);
    return { status: 500, html: "Something went wrong. Is Parlor running?" };
  });
  response.writeHead(reply.status, { "content-type": "text/html; charset=utf-8", "cache-control": "no-store", ...reply.headers });
  response.end(reply.html);
});
server.listen(Number(process.env.SITE_PORT ?? 3000), "127.0.0.1", () => {
  console.log(`The club is at http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
});
