// Word grid on the built-in page.
import assert from "node:assert/strict";
import test from "node:test";
import { openBrowser } from "./support/browser.js";
import { ask, connect } from "./support/client.js";
import { audit, heading, isTold, pair, press, sees, visit } from "./support/page.js";
import { startServer } from "./support/server.js";

// Most boards spell several of these. A round whose board spells none is passed over.
const commonWords =
  `aunt care cart cast cent coat core date dear dent diet does done earn ease east eats else heat hole iron lane last late
  lean lent lest lets lien line lion list lone lose lost mane mate mean meat meet mine name near neat nest nets nine none nose note
  oats ones rain rant rate rats rent rest rice ride riot rise rite role rose rote sane seal seat seem seen sent side sire site soar sole
  sore sort star stem stir tale tame teal team tear teas tease teen tens tent test ties tile time tire toes tone tore torn tree trio`.split(
    /\s+/,
  );

function trace(board, rest, path = []) {
  if (rest === "") return path;
  const last = path.at(-1);
  const touches = (i) =>
    last === undefined ||
    (Math.abs((i % 5) - (last % 5)) <= 1 && Math.abs(Math.floor(i / 5) - Math.floor(last / 5)) <= 1);
  return board
    .map(
      (face, i) =>
        rest.startsWith(face) && !path.includes(i) && touches(i) && trace(board, rest.slice(face.length), [...path, i]),
    )
    .find(Boolean);
}

async function typeWord(page, word) {
  await page.getByLabel("Word", { exact: true }).fill(word);
  await page.keyboard.press("Enter");
}

const listed = (page, word) =>
  page.getByRole("list", { name: "Your words" }).getByText(word, { exact: true }).waitFor();

/** Draws a finger through the middle of each target. Playwright's own touchscreen can only tap. */
async function swipe(page, targets) {
  const device = await page.context().newCDPSession(page);
  for (const [step, target] of targets.entries()) {
    const { x, y, width, height } = await target.boundingBox();
    const touchPoints = [{ x: x + width / 2, y: y + height / 2 }];
    await device.send("Input.dispatchTouchEvent", { type: step === 0 ? "touchStart" : "touchMove", touchPoints });
  }
  await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

test("word grid on the page", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await startServer(t, { env: { RATE_LIMITS: "off" } });
  const { url } = server;

  await t.test("word grid by typing, tapping and dragging, through a refresh", async (t) => {
    const options = {
      "Points to win": 1,
      "Seconds per round": 600,
      "Seconds before a round": 60,
      "Seconds after a round": 120,
    };
    const [ada, bo] = await pair(t, browser, url, "Word grid", options);
    // In this order, neither presses twice running, which the page might take for a double tap.
    async function both(name) {
      await press(ada, name);
      await sees(bo.getByRole("list", { name: "Scores", exact: true }), /ready/);
      await press(bo, name);
    }
    await ada.getByRole("timer").waitFor();
    await audit(ada);

    let board, words;
    for (;;) {
      await both("I'm ready");
      await ada.locator(".words-dice.live").waitFor();
      board = await ada.getByRole("cell").allTextContents();
      words = commonWords.filter((word) => trace(board, word));
      if (words.length >= 2) break;
      await both("I'm done");
      await both("Next round");
    }
    const [own, shared] = words;
    const nonsense = [0, 1, 2, 3, 4, 9, 8, 7, 6, 5, 10, 11];

    await typeWord(bo, "zzzz");
    await isTold(bo, "That word cannot be traced on the board.");
    await typeWord(bo, shared.toUpperCase().replace(/[AEIOU]/, "$&\u0301").normalize());
    await listed(bo, shared);
    await bo.reload();
    await listed(bo, shared);

    const dice = ada.getByRole("cell");
    for (const [step, i] of trace(board, own).entries()) {
      const { x, y, width } = await dice.nth(i).boundingBox();
      await ada.mouse.move(x + width / 2, y + width / 2, { steps: 4 });
      if (step === 0) await ada.mouse.down();
    }
    assert.equal(await ada.locator(".lit").count(), own.length);
    await ada.mouse.up();
    await listed(ada, own);
    for (const i of trace(board, shared)) await dice.nth(i).click();
    await press(ada, "Add");
    await listed(ada, shared);
    await ada.keyboard.type(`${nonsense.map((i) => board[i]).join("")}\n`);
    await sees(bo, "3 words");
    await audit(ada);

    assert.match(await bo.title(), /^Find words!/);

    await ada.emulateMedia({ reducedMotion: "no-preference" });
    await press(bo, "I'm done");
    await bo.setViewportSize({ width: 360, height: 500 });
    await bo.getByRole("heading", { name: "Chat" }).evaluate((chat) => chat.scrollIntoView());
    await press(ada, "I'm done");
    const sheets = await bo.locator(".words-sheet").first().boundingBox();
    assert.ok(sheets.y >= 0 && sheets.y < 500, `the reckoning is off the screen, at ${sheets.y}`);
    await heading(ada, "You win!");
    const strikes = await ada
      .locator(".words-sheet s")
      .evaluateAll((words) => words.map((word) => getComputedStyle(word).animationDelay));
    assert.deepEqual(strikes, ["0.45s", "0.9s", "0.45s"], "one word at a time, from every list that has it");
    await heading(bo, "Best words missed");
    assert.deepEqual((await bo.locator(".words-sheet li:has(s) small").allTextContents()).sort(), [
      "not a word",
      "shared",
      "shared",
    ]);
    await audit(bo);
  });

  await t.test("eight players with long and odd names leave the dice on a phone's screen, under a finger", async (t) => {
    const names = ["W".repeat(32), "مريم 12", "abc\u202Edef", "🇧🇷 Zé", "李小龙", "Bo", "Cy"];
    const [host, ...guests] = await Promise.all(names.map(() => connect(t, server)));
    const options = { players: 8, preRoundSeconds: 0, roundSeconds: 600, postRoundSeconds: 120 };
    const { roomId } = await ask(host, "create-room", { game: "wordgrid", name: names[0], options, public: true });
    for (const [i, guest] of guests.entries()) await ask(guest, "join-room", { roomId, name: names[i + 1] });

    const page = await visit(t, browser, url, { hasTouch: true });
    await page.getByLabel("Your name").fill("Ada");
    const listing = page.getByRole("link").filter({ hasText: names[0] });
    assert.match(await listing.textContent(), /W, \u2068مريم 12\u2069, abcdef, /, "no name reorders its neighbours");
    await listing.click();
    await page.locator(".words-dice.live").waitFor();
    const entry = await page.getByLabel("Word", { exact: true }).boundingBox();
    assert.ok(entry.y + entry.height <= page.viewportSize().height, "the dice and the word need no scrolling");
    await audit(page);

    const diagonal = [0, 6, 12, 18].map((i) => page.getByRole("cell").nth(i));
    await swipe(page, [diagonal[0], diagonal[3]]); // so fast that the dice between get no event
    await listed(page, (await Promise.all(diagonal.map((die) => die.textContent()))).join(""));

    for (const socket of [host, ...guests]) await ask(socket, "player-turn", { roomId, move: { done: true } });
    await press(page, "I'm done");
    await heading(page, "Round over");
    await audit(page);
  });
});
