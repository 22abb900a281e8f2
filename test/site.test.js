// examples/site from end to end, and the admin page's view of it, in a real browser.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { Webhook } from "standardwebhooks";
import { call, reserve, siteEnv, startReceiver, user, WEBHOOK_SECRET, win } from "./support/backend.js";
import { accessibilityFaults, openBrowser, openPage } from "./support/browser.js";
import { cleanup } from "./support/cleanup.js";
import { next, until } from "./support/client.js";
import { audit, heading, mark, press, sees, visit } from "./support/page.js";
import { ok } from "./support/play.js";
import { cleanEnv, freePort, root, startServer, tempDir } from "./support/server.js";

const phone = { viewport: { width: 360, height: 640 }, expected: /net::ERR_|WebSocket/ }; // from a program that is restarting
const longName = "W".repeat(32);

/**
 * Starts Parlor and the site. The site's calls pass through a relay, where `club.onReserve` may
 * change a reservation before Parlor gets it, and `club.onReserved` runs before the site gets the reply.
 */
async function startClub(t, parlorEnv) {
  const SITE_PORT = String(await freePort());
  const home = `http://127.0.0.1:${SITE_PORT}/`;
  const env = { ...siteEnv, WEBHOOK_SECRET, WEBHOOK_URL: `${home}webhook` };
  const parlor = await startServer(t, { env: { ...env, AUTH_REQUIRED: "on", ...parlorEnv } });

  async function relay(request, response) {
    if (!request.url.startsWith("/admin/")) return response.writeHead(307, { location: parlor.url + request.url }).end();
    const room = request.method === "POST" ? await json(request) : undefined;
    if (room) club.onReserve?.(room);
    const { status, body } = await call(parlor, `${request.method} ${request.url}`, room, request.headers.authorization.replace("Bearer ", ""));
    if (room) await club.onReserved?.();
    response.writeHead(status).end(JSON.stringify(body));
  }
  const listener = http.createServer((request, response) => relay(request, response).catch(() => response.destroy()));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  cleanup(t, () => listener.close().closeAllConnections());

  const PARLOR_URL = `http://127.0.0.1:${listener.address().port}`;
  const options = { cwd: tempDir(t), env: cleanEnv({ ...env, SITE_PORT, PARLOR_URL }), stdio: ["ignore", "pipe", "inherit"] };
  let site;
  cleanup(t, () => site.kill());
  const post = (route, form, cookie = "") => fetch(home + route, { method: "POST", body: new URLSearchParams(form), headers: { cookie }, redirect: "manual" });

  const club = {
    home,
    parlor,
    async startSite() {
      site = spawn(process.execPath, [path.join(root, "examples/site/site.js")], options);
      await once(site.stdout, "readable");
    },
    async killSite() {
      site.kill("SIGKILL");
      await once(site, "exit");
    },
    /** Resolves to a member's socket, which can also `post` the site's forms and `read` its pages. */
    async member(name) {
      const cookie = (await post("sign-in", { name, password: `${name}'s password` })).headers.get("set-cookie").split(";")[0];
      return Object.assign(await user(t, parlor, name), {
        name,
        post: (route, form) => post(route, form, cookie),
        read: async (route) => (await fetch(home + route, { headers: { cookie } })).text(),
      });
    },
    rooms: async () => (await call(parlor, "GET /admin/api/rooms")).body.rooms,
    /** Waits for the room in which x is to move first against o. */
    roomFor: (x, o) => until(async () => (await club.rooms()).find(({ status, players }) => status === "waiting" && players[0].user === x.name && players[1].user === o.name)),
    /** Gets those who come to that room ready, and resolves to its id. */
    async sit(x, o, present = [x, o]) {
      const { roomId } = await club.roomFor(x, o);
      for (const member of present) await ok(member, "set-player", { roomId, ready: true });
      return roomId;
    },
  };
  await club.startSite();
  return club;
}

async function signIn(page, name) {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(`${name}'s password`);
  await press(page, "Sign in");
  await heading(page, "Ratings");
}

async function draw(x, o, roomId) {
  for (const member of [x, o]) await ok(member, "offer-draw", { roomId });
}

const rows = async (page) => (await page.getByRole("row").allInnerTexts()).slice(1).map((row) => row.split("\t").slice(0, 3).join(" "));

const linesOfText = (elements) =>
  elements.map((element) => {
    const range = new Range();
    range.selectNodeContents(element);
    return range.getClientRects().length;
  });

test("the club in a browser", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;

  await t.test("a challenge is rated, and its result arrives though the site was down", async (t) => {
    const club = await startClub(t, { STORE: "memory" });
    const { parlor } = club;
    const [page, admin] = [await visit(t, browser, club.home, phone), await openPage(t, browser, { viewport: { width: 390, height: 700 } })];
    const [bob, zoe] = [await club.member("<b>Bob"), await club.member("Zoë")];
    await signIn(page, longName);
    await press(page, "Sign out");
    await signIn(page, "Zoë");
    await audit(page);
    assert.deepEqual(await page.getByRole("columnheader").evaluateAll(linesOfText), [1, 1, 1]);

    await press(page, "Play <b>Bob");
    await page.waitForURL(/#\/room\/\w+$/);
    await page.goto(club.home);
    await page.getByRole("link", { name: "Zoë against <b>Bob" }).waitFor();
    const roomId = await club.sit(zoe, bob);
    assert.equal(zoe.states.find((room) => room.status === "waiting").deadline, null, "a challenge can cost an absent member points");
    await club.killSite();
    await win(zoe, bob, roomId);
    await until(async () => {
      const { events, lastError } = (await call(parlor, "GET /admin/api/webhooks")).body;
      return events.some((event) => event.type === "match.finished") && /refused/.test(lastError?.message);
    });

    await admin.goto(`${parlor.url}/admin/`);
    await admin.getByLabel("Admin token").fill(siteEnv.ADMIN_TOKEN);
    await admin.getByRole("button", { name: "Sign in" }).click();
    await admin.getByRole("cell", { name: "match.finished" }).waitFor();
    await admin.getByText(/Last error.*refused/).waitFor();
    for (const [player, found] of [["Eve", "No match has"], ["<b>Bob", "Zoë won"]]) {
      await admin.getByLabel("Player or label").fill(player);
      await admin.getByRole("button", { name: "Search", exact: true }).click();
      await admin.getByRole("cell", { name: found }).waitFor();
    }
    assert.deepEqual(await accessibilityFaults(admin), []);

    await club.startSite();
    await admin.getByRole("button", { name: "Retry now" }).click();
    await admin.getByText("Everything has been delivered.").waitFor();
    assert.deepEqual(admin.problems, []);
    await page.reload();
    const [first, second] = (await call(parlor, "GET /admin/api/ratings?game=tictactoe&pool=club")).body.ratings;
    assert.deepEqual(new Set(await rows(page)), new Set([`Zoë ${first.rating} 1`, `<b>Bob ${second.rating} 1`, `${longName} 1000 0`]));
    assert.equal(await page.getByRole("link").count(), 0, "a finished table is still listed");

    const replies = await Promise.all([zoe.post("challenge", { opponent: bob.name }), bob.post("challenge", { opponent: zoe.name })]);
    assert.equal(new Set(replies.map((reply) => reply.headers.get("location"))).size, 1, "two presses of Play at once made two tables");
  });

  await t.test("five play a Swiss, through a no-show, a draw and a restart of each program", async (t) => {
    const club = await startClub(t);
    const members = [];
    for (const name of ["Zoë", "<b>Bob", "Cy", longName, "Eve"]) members.push(await club.member(name));
    const [zoe, bob, cy, late, eve] = members;
    const page = await visit(t, browser, club.home, phone);
    await signIn(page, "Zoë");
    await page.getByLabel("Name of a new cup").fill("</title><i>Spring");
    await press(page, "Create cup");
    await heading(page, "</title><i>Spring");
    await press(page, "Enter");
    await page.getByRole("listitem").waitFor();
    const id = new URL(page.url()).searchParams.get("id");
    for (const member of members) await member.post("cup", { id, action: "enter" });
    await sees(page, "Eve");

    // The site dies with round 1 paired. One room is made, though the site has not heard so, and the other is not.
    const died = new Promise((resolve) => (club.onReserved = () => club.killSite().then(resolve)));
    await zoe.post("cup", { id, action: "start" }).catch(() => {});
    await died;
    assert.equal((await club.rooms()).length, 1);
    club.onReserved = undefined;
    club.onReserve = (room) => {
      if (room.seats[0].user === cy.name && room.seats[1].user === late.name) room.startWithin /= 200; // 3 s
    };
    await club.startSite();
    await club.sit(cy, late, [cy]);
    await sees(page, `${longName} did not turn up to play Cy.`);
    await sees(page, "Eve has a bye.");
    await audit(page);

    // Parlor dies in the middle of Zoë's game.
    await page.getByRole("link", { name: "Zoë against <b>Bob" }).click();
    const roomId = await club.sit(zoe, bob, [bob]);
    await press(page, "I'm ready");
    async function exchange(hers, his) {
      await mark(page, hers);
      await bob.sees((room) => room.active.includes(1));
      await ok(bob, "player-turn", { roomId, move: { cell: his } });
    }
    await exchange(0, 3);
    await club.parlor.kill();
    assert.match(await zoe.read(""), /Parlor is not answering/);
    await Promise.all([club.parlor.start(), ...members.map((member) => next(member, "connect"))]);
    await exchange(1, 4);
    await mark(page, 2);
    await page.goBack();
    await sees(page, "Round 2 is being played.");
    await page.evaluate(() => (window.neverReloaded = true));

    // Round 2 ends while the site is down.
    await draw(zoe, cy, await club.sit(zoe, cy));
    await sees(page, "Zoë and Cy drew.");
    assert.deepEqual(await rows(page), ["Cy 1.5 2.5", "Zoë 1.5 1.5", `${longName} 1 1.5`, "Eve 1 0", "<b>Bob 0 1.5"]);
    const resigned = await club.sit(eve, bob);
    await club.killSite();
    await ok(eve, "resign", { roomId: resigned });
    await club.startSite();

    await ok(late, "resign", { roomId: await club.sit(late, zoe) });
    await ok(cy, "resign", { roomId: await club.sit(cy, eve) });
    await sees(page, "Zoë has won the cup.");
    assert.deepEqual(await rows(page), ["Zoë 2.5 4.5", "<b>Bob 2 4.5", "Eve 2 3.5", "Cy 1.5 5.5", `${longName} 1 4`]);
    assert.equal(await page.evaluate(() => window.neverReloaded), true);
    assert.equal((await club.rooms()).length, 6, "a table was given a second room");
  });
});

test("a knock-out, whose webhooks come late, twice and in reverse", async (t) => {
  const receiver = await startReceiver(t);
  const club = await startClub(t, { ...receiver.env, STORE: "memory" });
  const { parlor } = club;
  const members = [];
  for (const name of ["Ada", "Bob", "Cy", "Di", "Eve", "fay@example.com"]) members.push(await club.member(name));
  const [ada, bob, cy, di, , fay] = members;

  async function deliver(event, secret = WEBHOOK_SECRET) {
    const [id, now, body] = [randomUUID(), new Date(), JSON.stringify(event)];
    const headers = { "webhook-id": id, "webhook-timestamp": Math.floor(now / 1000), "webhook-signature": new Webhook(secret).sign(id, now, body) };
    return (await fetch(`${club.home}webhook`, { method: "POST", headers, body })).status;
  }
  /** Waits for a room's event, and then gives the site every event so far, newest first. */
  async function deliverAll(roomId, type = "match.finished") {
    await receiver.gets(type, (data) => data.roomId === roomId);
    for (const event of [...receiver.events.values()].reverse()) assert.equal(await deliver(event), 204);
  }
  const close = (roomId) => call(parlor, `DELETE /admin/api/room?id=${roomId}`);
  const challenge = async (x, o) => x.read((await x.post("challenge", { opponent: o.name })).headers.get("location").slice(1));

  // A challenge makes Fay the top seed, and Ada the last. With no webhook yet, the next is still a new table.
  await challenge(fay, ada);
  await win(fay, ada, await club.sit(fay, ada));
  await receiver.gets("rating.changed");
  await challenge(ada, fay);
  await club.roomFor(ada, fay);

  assert.equal((await ada.post("cups", { name: "Cup", format: "toString" })).status, 400);
  const address = (await ada.post("cups", { name: "Cup", format: "knockout" })).headers.get("location").slice(1);
  const id = address.split("=")[1];
  const games = async () => [...(await ada.read(address)).matchAll(/<li>([^<]+)</g)].map((match) => match[1]);
  for (const member of [...members, ada]) await member.post("cup", { id, action: "enter" });
  await bob.post("cup", { id, action: "start" });
  assert.deepEqual(await games(), members.map(({ name }) => name), "only the organiser starts a cup, and nobody enters twice");

  club.onReserve = (room) => {
    if (room.seats[0].user === di.name) room.startWithin = 1;
  };
  await Promise.all([1, 2].map(() => ada.post("cup", { id, action: "start" })));

  // Neither a forged result, nor one of a room that the site did not reserve or label, counts.
  const { label } = await club.roomFor(cy, ada);
  const other = await reserve(parlor, [cy.name, ada.name], { label: "another program's" });
  await win(cy, ada, other);
  const data = await receiver.gets("match.finished", ({ roomId }) => roomId === other);
  assert.equal(await deliver({ type: "match.finished", data: { ...data, label } }, `whsec_${btoa("another secret")}`), 401);
  assert.equal(await deliver({ type: "match.finished", data: { ...data, label, reserved: false } }), 204);

  const drawn = await club.sit(cy, ada);
  await draw(cy, ada, drawn);
  await deliverAll(drawn);
  const replay = await club.sit(ada, cy);
  await win(ada, cy, replay);
  await close(replay);
  await deliverAll(replay, "room.closed");
  await deliverAll((await receiver.gets("match.finished", ({ roster }) => roster[0].user === di.name)).roomId);

  const { roomId: deleted } = await club.roomFor(bob, ada);
  await close(deleted);
  await deliverAll(deleted, "room.closed");
  assert.deepEqual(await games(), [
    "fay@example.com has a bye.",
    ...["fay@example.com has a bye.", "The game of Bob and Ada was called off."],
    ...["fay@example.com has a bye.", "Di and Eve did not turn up.", "Bob has a bye.", "Cy and Ada drew.", "Ada beat Cy."],
  ]);
  assert.match(await ada.read(address), /fay@example.com has won the cup/);
});
