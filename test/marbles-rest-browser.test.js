import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import path from "node:path";
import { test } from "node:test";
import { openBrowser, openPage } from "./support/browser.js";
import { cleanup } from "./support/cleanup.js";
import { patience, until } from "./support/client.js";
import { follow, gameState, newGame, play, stomp } from "./support/marbles.js";
import { press, sees } from "./support/page.js";
import { root, startServer } from "./support/server.js";

test("classic marbles in Chromium", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const s = await startServer(t);

  await t.test("an app on another origin plays, and listens on each transport", async (t) => {
    const site = http.createServer((_, response) => response.writeHead(200, { "content-type": "text/html" }).end("<title>App</title>"));
    await once(site.listen(0, "127.0.0.1"), "listening");
    cleanup(t, () => site.close().closeAllConnections());
    const page = await openPage(t, browser);
    await page.goto(`http://127.0.0.1:${site.address().port}`);
    for (const script of ["sockjs-client/dist/sockjs.min.js", "@stomp/stompjs/bundles/stomp.umd.min.js"]) {
      await page.addScriptTag({ path: path.join(root, "node_modules", script) });
    }

    const id = await newGame(s, "ada");
    const transports = ["websocket", "xhr-streaming", "xhr-polling", "eventsource"];
    await page.evaluate(
      ([url, id, transports, timeout]) => {
        const { SockJS, StompJs } = globalThis;
        globalThis.heard = transports.map((transport) => {
          const states = [];
          const client = new StompJs.Client({
            webSocketFactory: () => new SockJS(`${url}/game`, null, { transports: [transport], timeout }),
            onConnect: () => client.subscribe(`/topic/gamestate/${id}`, (message) => states.push(JSON.parse(message.body))),
          });
          client.activate();
          return states;
        });
      },
      [s.url, id, transports, patience],
    );
    const heard = (count) => page.waitForFunction((count) => globalThis.heard.every((states) => states.length === count), count);
    await heard(1);

    const player = "Zoë 100%";
    const headers = { player, "player-token": "a token of some length", "content-type": "application/json" };
    const post = (route, body) =>
      page.evaluate(async ([url, init]) => (await fetch(url, init)).text(), [`${s.url}/api/v1/${route}`, { method: "POST", headers, body }]);
    await post(`join/${id}`);
    await play(s, "ada", `${id}/hide`, { count: 3 });
    assert.equal(await post(`${id}/bet`, '{"count": 2}'), `${player} bet: 2 marbles`);
    await heard(4);
    const expected = gameState(id, { player2: player, turn: "PLAYER_2", move: "GUESS" });
    assert.deepEqual(await page.evaluate(() => globalThis.heard.map((states) => states.at(-1))), transports.map(() => expected));
    assert.deepEqual(page.problems, []);
  });

  await t.test("a player on the built-in page joins a REST game", async (t) => {
    const id = await newGame(s, "ada");
    const states = await follow(await stomp(t, s), id);
    const page = await openPage(t, browser);
    await page.goto(`${s.url}/#/room/${id}`);
    await press(page, "Take a seat");
    await sees(page, "ada hides first");

    await play(s, "ada", `${id}/hide`, { count: 3 });
    await press(page, "Bet 1 marble");
    await press(page, "Odd");
    await sees(page, "ada hid 3");
    await until(() => states.length === 5);
    assert.deepEqual(states.map((game) => `${game.move} ${game.stake2}`), ["HIDE 0", "HIDE 10", "BET 10", "GUESS 10", "HIDE 11"]);
    assert.deepEqual(page.problems, []);
  });
});
