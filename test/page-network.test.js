// The built-in page on a bad network.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import test from "node:test";
import { openBrowser } from "./support/browser.js";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, next, until } from "./support/client.js";
import { tunnel, unreachable, wiretap } from "./support/network.js";
import { audit, cell, heading, isTold, mark, pair, press, say, sees, sitDown, start, toasts, visit } from "./support/page.js";
import { startServer } from "./support/server.js";

/** A proxy that serves the server under /play/ and passes on no WebSocket. It notes requests for anywhere else. */
async function prefixProxy(t, server) {
  const strays = [];
  const proxy = http.createServer((request, response) => {
    if (!request.url.startsWith("/play/")) strays.push(request.url);
    const { upgrade, connection, ...headers } = request.headers;
    const options = {
      host: "127.0.0.1",
      port: server.port,
      path: request.url.slice("/play".length),
      method: request.method,
      headers,
      agent: false,
    };
    const upstream = http.request(options, (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)));
    request.pipe(upstream).on("error", () => response.destroy());
    response.on("close", () => upstream.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  cleanup(t, () => void proxy.close().closeAllConnections());
  return { url: `http://127.0.0.1:${proxy.address().port}/play/`, strays };
}

test("the page on a bad network", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await startServer(t, { env: { RATE_LIMITS: "off" } });

  await t.test("players and a spectator carry on after a crash, with a move made meanwhile", async (t) => {
    const [ada, bo] = await pair(t, browser, server.url, "Tic-tac-toe", {}, { expected: unreachable });
    const watcher = await visit(t, browser, ada.url().replace("/room/", "/watch/"), { expected: unreachable });
    await mark(ada, 0);
    await heading(bo, "Your turn");
    await heading(watcher, "Bo's turn");

    await server.kill();
    await sees(bo, "Reconnecting…");
    await cell(bo, 3).click();
    await sees(bo, "Your move is waiting to be sent.");
    await audit(bo);
    await server.start();
    await mark(ada, 1);
    await mark(bo, 4);
    await mark(ada, 2);
    await heading(bo, "Ada wins");
    await heading(watcher, "Ada wins");
    assert.equal(await bo.getByText("Reconnecting…").count(), 0);
  });

  await t.test("a player whose network goes silent is soon away, and their move outlasts the page", async (t) => {
    const host = await connect(t, server);
    const { roomId } = await ask(host, "create-room", { game: "tictactoe" });
    const tap = wiretap();
    const page = await visit(t, browser, `${server.url}/#/room/${roomId}`, { prepare: tap.prepare, expected: unreachable });
    await sitDown(page, "Bo");
    await page.locator(".board").waitFor();
    assert.ok(tap.sent.some((packet) => packet.includes('["ping",{"everySeconds":9}]')));
    await ask(host, "player-turn", { roomId, move: { cell: 0 } });
    await heading(page, "Your turn");

    assert.equal((await ask(host, "ping", { everySeconds: 3601 })).error.code, "bad_request");

    // The same promise, made shorter, spares the test nine seconds. Nothing closes the link but the server.
    const link = tap.links.at(-1);
    link.server.send('42["ping",{"everySeconds":1}]');
    link.deaf = link.mute = true;
    const away = next(host, "room-state", (room) => !room.players[1].connected);
    link.server.onClose(() => {});
    await cell(page, 4).click();
    await away;
    await page.reload();
    await isTold(page, "The move that was waiting when the page closed has been played.");
    await cell(page, 4).locator(".mark").waitFor();
  });

  await t.test("under a path prefix, behind a proxy that drops WebSockets", async (t) => {
    const proxy = await prefixProxy(t, server);
    const [ada, bo] = await pair(t, browser, proxy.url, "Tic-tac-toe", {}, { expected: unreachable });
    assert.ok(bo.url().startsWith(proxy.url));
    await mark(ada, 0);
    await bo.reload();
    await mark(bo, 3);
    await bo.getByLabel("Message", { exact: true }).fill("é 🎉");
    await press(bo, "Send");
    await sees(ada, "Bo é 🎉");
    assert.deepEqual(proxy.strays, []);
  });

  await t.test("a move whose answer is lost is sent again unchanged, and an old state is ignored", async (t) => {
    const tap = wiretap();
    const page = await visit(t, browser, server.url, { prepare: tap.prepare });
    await start(page, "Marbles", "Invite a friend");
    const guest = await visit(t, browser, page.url());
    await press(guest, "Take a seat");
    await heading(page, "Your turn");
    const old = tap.heard.findLast((packet) => packet.startsWith('42["room-state"'));

    tap.links.at(-1).deaf = true;
    await press(page, "Hide 1 marble");
    await heading(guest, "Your turn");
    await tap.links.at(-1).client.close();
    await heading(page, "Player 2's turn");
    const turns = tap.sent.filter((packet) => packet.includes("player-turn"));
    assert.equal(turns.length, 2);
    assert.equal(turns[0], turns[1]);
    assert.match(turns[0], /"match":1,"turn":\d+,.*"moveId":"\w+"/);

    tap.links.at(-1).client.send(old);
    await page.getByLabel("Message", { exact: true }).fill("still there?");
    await press(page, "Send");
    await sees(page, "still there?");
    assert.match(await page.title(), /^Player 2's turn/);
    assert.deepEqual(await toasts(page), []);
  });

  await t.test("the page follows a server that has gone back to older data", async (t) => {
    const tap = wiretap();
    const page = await visit(t, browser, server.url, { prepare: tap.prepare });
    await start(page, "Marbles", "Invite a friend");
    await heading(page, "Marbles"); // by now the request to join has been answered
    const [{ room }] = JSON.parse(tap.heard.findLast((packet) => packet.includes('"room":')).replace(/^\d+/, ""));
    tap.links.at(-1).client.send(`42${JSON.stringify(["room-state", { ...room, version: 99, spectators: 7 }])}`);
    await sees(page, "7 watching");
    await press(page, "Add a bot");
    await heading(page, "Your turn");
  });

  await t.test("leaving while cut off shows at once, and does not take the seat again", async (t) => {
    const tap = wiretap();
    const host = await visit(t, browser, server.url);
    await start(host, "Word grid", "Invite a friend", { options: { Players: 3 } });
    const guest = await visit(t, browser, host.url(), { prepare: tap.prepare });
    await press(guest, "Take a seat");
    await heading(guest, "Word grid");
    tap.links.at(-1).deaf = true;
    await press(guest, "Leave");
    await heading(guest, "Pull up a chair.");
    await tap.links.at(-1).client.close();
    await heading(guest, "Marbles");
    await sees(host, "Player 2 left.");
    assert.doesNotMatch(tap.sent.join().split("leave-room").slice(1).join(), /join-room/);
  });

  await t.test("a player removed while cut off is told, and not even a refresh seats them again", async (t) => {
    const host = await connect(t, server);
    const { roomId } = await ask(host, "create-room", { game: "wordgrid", options: { players: 3 }, password: "x" });
    const seated = async () => (await ask(host, "join-room", { roomId })).room.players.length;
    const { prepare, enter, leave } = tunnel();
    const page = await visit(t, browser, `${server.url}/#/room/${roomId}`, { prepare, expected: unreachable });
    await page.getByLabel("Password", { exact: true }).fill("x");
    await press(page, "Enter");
    await sitDown(page, "Bo");
    await heading(page, "Word grid");

    await enter();
    assert.ok((await ask(host, "kick-player", { roomId, seat: 1 })).ok);
    leave();
    await heading(page, "You are out of this room");
    await sees(page, "The host removed you from the table.");
    await audit(page);
    await page.reload();
    await heading(page, "You're invited");
    assert.equal(await seated(), 1);
    await press(page, "Take a seat");
    await heading(page, "Word grid");
    assert.equal(await seated(), 2);
  });

  await t.test("a player whose grace ran out is offered the seat, and no match starts until they take it", async (t) => {
    const strict = await startServer(t, { env: { GRACE_PERIOD: "1s" } });
    const host = await connect(t, strict);
    const { roomId } = await ask(host, "create-room", { game: "tictactoe" });
    const link = `${strict.url}/#/room/${roomId}`;
    const { prepare, enter, leave } = tunnel();
    const page = await visit(t, browser, link, { prepare, expected: unreachable });
    await sitDown(page, "Bo");
    await page.locator(".board").waitFor();

    const absences = [
      [enter, leave],
      [() => enter().then(() => page.goto("about:blank")), () => (leave(), page.goto(link))],
    ];
    for (const [i, [go, comeBack]] of absences.entries()) {
      await Promise.all([next(host, "room-state", (room) => room.outcome?.reason === "forfeit"), go()]);
      await comeBack();
      await heading(page, "Player 1 wins by forfeit");
      await sees(page, "You were away too long");
      const { room } = await ask(host, "join-room", { roomId });
      assert.deepEqual([room.match, room.status, room.players.length], [i + 1, "finished", 1]);
      await press(page, "Take a seat again");
      await sees(page, `match ${i + 2}`);
    }
  });

  await t.test("a link that goes silent is reported within seconds and replaced, sooner on waking", async (t) => {
    const tap = wiretap();
    const prepare = async (page) => {
      await page.clock.install();
      await tap.prepare(page);
    };
    const page = await visit(t, browser, server.url, { prepare });
    await heading(page, "Marbles");
    await page.clock.pauseAt(await page.evaluate(() => Date.now() + 1000));
    const timesSent = (event) => tap.sent.filter((packet) => packet.includes(event)).length;

    for (const wake of [true, false]) {
      // A line of chat comes back after every earlier answer, so none is outstanding.
      await say(page, `waking: ${wake}`);
      await sees(page.getByRole("log"), `waking: ${wake}`);
      await page.clock.runFor(100);
      const links = tap.links.length;
      const visits = timesSent("watch-lobby");
      tap.links.at(-1).deaf = true;
      if (wake) await page.evaluate(() => dispatchEvent(new Event("online")));
      await page.clock.runFor(wake ? 3000 : 7000);
      assert.equal(await page.locator("#banner").textContent(), "Reconnecting…");
      await page.clock.runFor(5300);
      await until(() => tap.links.length > links && timesSent("watch-lobby") > visits);
      await page.getByText("Reconnecting…").waitFor({ state: "detached" });
    }
  });

  for (const file of ["wordgrid.js", "wordgrid.css"]) {
    await t.test(`a board loads once the network is back, having lost ${file}`, async (t) => {
      let cut = false;
      let dropped = false;
      const prepare = (page) =>
        page.route(/boards/, (route) => {
          if (!dropped && route.request().url().endsWith(file)) cut = dropped = true;
          return cut ? route.abort() : route.continue();
        });
      const page = await visit(t, browser, server.url, { prepare, expected: unreachable });
      const probed = page.waitForEvent("requestfailed", (request) => request.method() === "HEAD");
      await start(page, "Word grid", "Play alone", { options: { "Seconds before a round": 0 } });
      await probed;
      await sees(page, "Loading the board…");
      cut = false;
      const dice = page.locator(".words-dice.live");
      assert.equal(await dice.evaluate((grid) => getComputedStyle(grid).display), "grid");
      assert.deepEqual(await toasts(page), []);
    });
  }
});
