// The crazy eights example: its scenarios and secrets, a match in a real browser, and a stand-in.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openBrowser } from "./support/browser.js";
import { until } from "./support/client.js";
import { check, control, sit } from "./support/examples.js";
import { announced, audit } from "./support/page.js";
import { examples, must, player, serve } from "./support/scripts.js";
import { tempDir } from "./support/server.js";

test("crazy eights passes its check, and keeps its secrets", async () => {
  assert.match(await check("eights", 1, {}, "--inputs=100"), /eights passed.*scenarios 2.*no view gave them away/s);
});

// Seat 0 is first down to one card. Seat 1 must name a suit and draw, and then wins with the king.
const stacked = `import rules from "./rules.ts";
const players = [
  { seat: 0, called: false, hand: ["2H", "3H", "4H", "5H", "6H", "7H", "9H"] },
  { seat: 1, called: false, hand: ["AH", "10H", "JH", "QH", "8S", "8C", "KS"] },
];
const deal = { players, pile: ["8H"], suit: "H", stock: ["KH", "2C", "8D", "3C"] };
export default { ...rules, setup: (ctx) => ({ ...rules.setup(ctx), ...deal }) };`;

/** Serves the example with that deal in every match. */
function serveStacked(t) {
  const GAMES_DIR = tempDir(t);
  const dir = path.join(GAMES_DIR, "eights");
  fs.cpSync(path.join(examples, "eights"), dir, { recursive: true });
  fs.renameSync(path.join(dir, "game.ts"), path.join(dir, "rules.ts"));
  fs.writeFileSync(path.join(dir, "game.ts"), stacked);
  return serve(t, { GAMES_DIR });
}

/** Notes the cards that move and the sounds that are asked for. */
function recordEffects() {
  Object.assign(window, { flights: 0, sounds: new Set() });
  const { animate } = Element.prototype;
  Element.prototype.animate = function (...args) {
    window.flights++;
    const animation = animate.apply(this, args);
    animation.finish();
    return animation;
  };
  HTMLMediaElement.prototype.play = async function () {
    window.sounds.add(this.src);
  };
}

/** Resolves to a sound's length in seconds, if the page can load it. */
const duration = (src) =>
  new Promise((resolve, reject) => {
    const audio = Object.assign(new Audio(src), { onloadedmetadata: () => resolve(audio.duration), onerror: reject });
  });

test("crazy eights", async (t) => {
  const server = await serveStacked(t);

  await t.test("a bot stands in for a player who is away", async (t) => {
    const [ada, bo] = [await player(t, server), await player(t, server)];
    const { roomId } = await must(ada, "create-room", { game: "eights", absence: "bot", graceSeconds: 1 });
    await must(bo, "join-room", { roomId });
    await must(ada, "start-game", { roomId });
    ada.disconnect();
    await bo.sees((room) => room.players[0].standIn && room.view?.news.some(({ seat }) => seat === 0));
  });

  await t.test("is played to its end in a browser", async (t) => {
    const browser = await openBrowser(t);
    if (!browser) return;
    const ada = await player(t, server);
    const { roomId } = await must(ada, "create-room", { game: "eights", name: "<b>Ada</b>", options: { specials: false } });
    const page = await sit(t, browser, server, roomId, "Bo", { reducedMotion: "no-preference", prepare: (page) => page.addInitScript(recordEffects) });
    await ada.sees((room) => room.players.length === 2);
    await must(ada, "start-game", { roomId });
    const hand = page.getByRole("group", { name: "Your hand" });
    await hand.getByRole("button").nth(6).waitFor();
    assert.equal(await page.evaluate(() => window.flights), 14, "each dealt card moves");
    await audit(page);

    /** Does something that changes the room, and waits until the page shows the result. */
    async function step(act) {
      const { version } = ada.room;
      await act();
      const { view, active } = await ada.sees((room) => room.version > version);
      await until(async () => (await hand.getByRole("button").count()) === view.players[1].cards);
      await page.locator(active.includes(1) ? ".hand.my-turn" : ".hand:not(.my-turn)").waitFor({ state: "attached" });
    }

    async function takeTurn() {
      const card = hand.getByRole("button", { disabled: false }).first();
      if ((await card.count()) === 0) return page.locator(".board").getByRole("button", { name: /^(Draw|Pass)$/, disabled: false }).click();
      const wild = (await card.getAttribute("aria-label")).startsWith("8");
      await card.press("Enter");
      if (wild) await control(page, /^hearts$/i).click();
    }

    let caught = false;
    while (!ada.room.outcome) {
      const { active, moves, view } = ada.room;
      const [hers, his] = view.players;
      if (hers.cards === 1 && !caught) {
        caught = true;
        await step(() => control(page, "Catch!").click());
        assert.equal(ada.room.view.hand.length, 3);
        await announced(page, "You caught <b>Ada</b>!");
      } else if (his.cards === 1 && !his.called) {
        await step(() => control(page, "Last card!").click());
        assert.equal(ada.room.view.players[1].called, true);
      } else {
        await step(active.includes(0) ? () => must(ada, "player-turn", { roomId, move: moves[0] }) : takeTurn);
      }
    }

    assert.ok(caught);
    assert.deepEqual(ada.room.outcome, { winners: [1], reason: "win", scores: [0, 2] });
    await audit(page);
    assert.equal(await page.locator(".board bdi").textContent(), "<b>Ada</b>");
    const sounds = await page.evaluate(() => [...window.sounds].sort());
    assert.deepEqual(sounds.map((url) => url.split("/").pop()), ["call.wav", "card.wav", "deal.wav"]);
    for (const sound of sounds) assert.ok((await page.evaluate(duration, sound)) > 0.1);
  });
});
