// Each game of turns, played to its end on the built-in page.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import test from "node:test";
import { openBrowser } from "./support/browser.js";
import { ask, connect, until } from "./support/client.js";
import { announced, audit, cell, heading, isTold, mark, pair, press, sees, start, visit } from "./support/page.js";
import { root, startServer, tempDir } from "./support/server.js";

const countToThree = (extra) => `export default {
  players: { min: 2, max: 2 },
  setup: (ctx) => ({ runningTotal: 0, turn: ctx.opener, chosen: ctx.options, note: "<b>plain</b>" }),
  active: (state) => [state.turn],
  move(state, seat, move) { state.runningTotal += move.add; state.turn = 1 - seat; },
  outcome: (state) => (state.runningTotal >= 3 ? { winners: [1 - state.turn] } : null),
  view: (state) => state,
  ${extra}
};`;
const listsMoves = "moves: () => [{ add: 1 }, { add: 2 }],";

function scriptGames(t) {
  const dir = tempDir(t);
  const options = {
    type: "object",
    properties: {
      pace: { enum: ["slow", "fast"], default: "slow" },
      jokersWild: { type: "boolean", default: false },
      motto: { type: "string" },
    },
  };
  fs.cpSync(path.join(root, "examples/plugins/connect4"), path.join(dir, "connect4"), { recursive: true });
  fs.writeFileSync(
    path.join(dir, "listed.js"),
    countToThree(`title: "Listed moves", options: ${JSON.stringify(options)}, ${listsMoves}`),
  );
  fs.writeFileSync(path.join(dir, "unlisted.js"), countToThree(`title: "Typed moves"`));
  fs.mkdirSync(path.join(dir, "broken"));
  fs.writeFileSync(path.join(dir, "broken/game.js"), countToThree(`title: "Broken board", ${listsMoves}`));
  fs.writeFileSync(
    path.join(dir, "broken/ui.js"),
    `export default () => ({ update() { throw new Error("a fault in ui.js"); } });`,
  );
  return dir;
}

test("games on the page", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await startServer(t, { env: { GAMES_DIR: scriptGames(t), RATE_LIMITS: "off" } });
  const { url } = server;

  await t.test("tic-tac-toe, through a refresh, to a replay and a rematch", async (t) => {
    const [ada, bo] = await pair(t, browser, url, "Tic-tac-toe");
    await heading(bo, "Ada's turn");
    assert.match(await ada.title(), /^Your turn/);
    await cell(bo, 8).click();
    await isTold(bo, "It is not your turn yet.");
    await mark(ada, 0);
    await announced(bo, "Ada played X at row 1, column 1.");
    await mark(bo, 3);
    await bo.reload();
    await bo.getByRole("button", { name: "O, row 2, column 1, last move" }).waitFor();
    await audit(bo);
    await mark(ada, 1);
    await mark(bo, 4);
    await mark(ada, 2);
    await heading(ada, "You win!");
    await heading(bo, "Ada wins");
    assert.equal(await bo.getByRole("button", { name: /winning line/ }).count(), 3);
    await audit(ada);

    await press(bo, "Replay");
    await sees(bo, "Step 0 of 5");
    await press(bo, "Next step");
    await sees(bo, "Step 1 of 5 · Ada played X at row 1, column 1");
    await until(async () => (await bo.locator(".ttt-grid .mark").count()) === 1);
    await audit(bo);

    await press(ada, "Rematch");
    await sees(bo, "Ada would like a rematch.");
    await press(bo, "Rematch");
    await heading(bo, "Your turn");
    await mark(bo, 0);
    await ada.getByRole("listitem").filter({ hasText: "Ada" }).getByRole("img", { name: "1 win" }).waitFor();

    await press(ada, "Resign");
    await press(ada.getByRole("dialog"), "Resign");
    await heading(bo, "You win by forfeit!");
    await press(bo, "Replay");
    await heading(bo, "Replay of match 2");
    await bo.getByLabel("Match", { exact: true }).selectOption("Match 1");
    await heading(bo, "Replay of match 1");
    await bo.getByLabel("Replay step").press("End");
    await sees(bo, "Step 5 of 5 · Ada played X at row 1, column 3");
  });

  await t.test("the largest board keeps finger-sized cells on a phone, and a clock decides", async (t) => {
    const page = await visit(t, browser, url);
    const options = { "Board size": 25, "Run to win": 5, "Time per move": { label: "3 days" } };
    await start(page, "Tic-tac-toe", "Pass and play", { options });
    await sees(page, /^(3d 0h|2d 23h)$/);
    await mark(page, 624);
    assert.ok((await cell(page, 624).boundingBox()).width >= 24);
    await press(page, "Whole board");
    assert.ok(await page.locator(".ttt-frame").evaluate((frame) => frame.scrollWidth <= frame.clientWidth));

    const socket = await connect(t, server);
    const { roomId } = await ask(socket, "create-room", { game: "tictactoe", options: { turnSeconds: 1 } });
    await page.goto(`${url}/#/watch/${roomId}`);
    await ask(socket, "add-bot", { roomId });
    await heading(page, "Medium bot wins on time");
  });

  await t.test("marbles, through a refresh, with the result held back until the hand opens", async (t) => {
    const [ada, bo] = await pair(t, browser, url, "Marbles", { Marbles: 4, "Time per move": { label: "10 minutes" } });
    await press(ada, "More");
    await press(ada, "More");
    await audit(ada);
    await press(ada, "Hide 3 marbles");
    await ada.getByText("You hid 3").first().waitFor();
    await ada.reload();
    await sees(ada, "You hid 3. Bo is betting.");
    await press(bo, "Bet 1 marble");
    await sees(bo, "Ada has hidden some marbles. You bet 1.");
    await audit(bo);
    await press(bo, "Odd");
    await sees(ada, "Ada hid 3. Bo bet 1 on odd, and was right. Ada pays 1, the bet.");
    assert.match(await bo.getByRole("timer").textContent(), /^(10:00|9:\d\d)$/, "the time for the reveal is not shown");
    await press(ada, "Rules");
    await sees(ada.getByRole("dialog"), /A wrong guess costs the number that was hidden/);
    await audit(ada);
    await press(ada, "Close");
    assert.deepEqual(await ada.locator(".marbles-heap b").allTextContents(), ["3", "5"]);

    await bo.getByRole("slider").press("End");
    await press(bo, "Hide 5 marbles");
    await press(ada, "Bet 1 marble");
    await ada.emulateMedia({ reducedMotion: "no-preference" });
    const whileShaking = await ada.evaluateHandle(() => {
      const seen = {};
      new MutationObserver(() => {
        if (document.querySelector("[data-state=shaking]")) seen.text = document.querySelector(".table").innerText;
      }).observe(document.body, { subtree: true, childList: true });
      return seen;
    });
    await press(ada, "Even");
    await heading(bo, "You win!");
    await heading(ada, "Bo wins");
    const { text } = await whileShaking.jsonValue();
    assert.match(text, /Ada bets 1 and calls even/);
    assert.doesNotMatch(text, /wins|Rematch|hid 5/);
  });

  await t.test("a bot takes its seat and answers", async (t) => {
    const page = await visit(t, browser, url);
    await start(page, "Tic-tac-toe", "Play a bot", { options: { "Bot level": { label: "Hard" } } });
    await sees(page, "Hard bot");
    await mark(page, 0);
    // The only reply to a corner that does not lose.
    await page.getByRole("button", { name: "O, row 2, column 2" }).waitFor();
  });

  await t.test("a script game draws with its own ui.js", async (t) => {
    const page = await visit(t, browser, url);
    await start(page, /Connect Four/i, "Play a bot", { name: "Ada" });
    await press(page, /^Column 4/);
    await page.getByRole("button", { name: /^Column 4, from the bottom: Ada/ }).waitFor();
    assert.equal(await page.locator(".c4-board").evaluate((board) => getComputedStyle(board).display), "grid");
    await audit(page);
  });

  await t.test("a script game with no ui.js gets an options form, a readable view and buttons", async (t) => {
    const [ada, bo] = await pair(t, browser, url, "Listed moves", {
      Pace: { label: "Fast" },
      "Jokers wild": true,
      Motto: "42",
    });
    await press(ada, "Add 2");
    await bo.getByRole("button", { name: "Add 1" }).waitFor();
    const view = await bo.getByRole("group", { name: "The game" }).innerText();
    for (const line of [/Running total\s+2/, /Pace\s+fast/, /Jokers wild\s+yes/, /Motto\s+42/, /<b>plain<\/b>/])
      assert.match(view, line);
    await audit(bo);
    await press(bo, "Add 1");
    await heading(ada, "Bo wins");
  });

  await t.test("a script game that lists no moves takes them as JSON", async (t) => {
    const [ada] = await pair(t, browser, url, "Typed moves");
    await ada.getByLabel("Your move").fill("{add: 3}");
    await press(ada, "Play");
    await sees(ada, "That is not JSON");
    await ada.getByLabel("Your move").fill('{"add": 3}');
    await press(ada, "Play");
    await heading(ada, "You win!");
  });

  await t.test("a ui.js that throws gives way to the plain board", async (t) => {
    const page = await visit(t, browser, url, { expected: /a fault in ui\.js/ });
    await start(page, "Broken board", "Play a bot");
    await page.getByRole("button", { name: "Add 2" }).waitFor();
  });
});
