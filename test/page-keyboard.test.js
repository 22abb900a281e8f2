// Each game on the built-in page, by keyboard alone.
import assert from "node:assert/strict";
import test from "node:test";
import { openBrowser } from "./support/browser.js";
import { ask, connect, until } from "./support/client.js";
import { heading, sees, toasts, visit } from "./support/page.js";
import { startServer } from "./support/server.js";

/** The label or the text of the control that has the focus. */
const focused = (page) =>
  page.evaluate(() => {
    const control = document.activeElement;
    return control === document.body ? "" : (control.ariaLabel ?? (control.labels?.[0] ?? control).textContent);
  });

const focusReaches = (page, name) => until(async () => name.test(await focused(page)));

async function tabTo(page, name) {
  for (let stops = 0; !name.test(await focused(page)); stops++) {
    assert.ok(stops < 40, `Tab never reached ${name}`);
    await page.keyboard.press("Tab");
  }
}

async function keys(page, ...names) {
  for (const name of names) await page.keyboard.press(name);
}

test("the page by keyboard alone", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await startServer(t, { env: { RATE_LIMITS: "off" } });
  const { url } = server;

  /** Answers an invitation from Bo, who opens, and whose requests `bo` makes. */
  async function joinBo(t, game, options, pageOptions) {
    const socket = await connect(t, server);
    const { roomId } = await ask(socket, "create-room", { game, options, name: "Bo" });
    const page = await visit(t, browser, `${url}/#/room/${roomId}`, pageOptions);
    await heading(page, "You're invited");
    await tabTo(page, /^Your name$/);
    await page.keyboard.type("Ada\n");
    await page.locator(".board").waitFor();
    const bo = async (move) => assert.equal((await ask(socket, "player-turn", { roomId, move })).error, undefined);
    return { page, bo };
  }

  await t.test("tic-tac-toe, through a refresh", async (t) => {
    const page = await visit(t, browser, url);
    await page.getByRole("button", { name: "Pass and play" }).waitFor();
    await tabTo(page, /^Pass and play$/);
    await page.keyboard.press("Enter");
    const moves = [
      ["Enter"],
      ["ArrowDown", "Space"],
      ["ArrowRight", "Enter"],
      ["ArrowUp", "Enter"],
      ["PageDown", "End", "Enter"],
    ];
    for (const [turn, move] of moves.entries()) {
      if (turn === 1) await page.reload();
      await heading(page, `Player ${(turn % 2) + 1}'s turn`);
      await page.locator(".ttt-grid.playable:not(:has(.sending))").waitFor();
      await tabTo(page, /row \d/);
      await keys(page, ...move);
      await until(async () => (await page.locator(".ttt-grid .mark").count()) === turn + 1);
    }
    await heading(page, "Player 1 wins");
    await tabTo(page, /^Rematch$/);
    await page.keyboard.press("Enter");
    await heading(page, "Player 2's turn");
  });

  await t.test("marbles, with the focus on each question as it comes", async (t) => {
    const { page, bo } = await joinBo(t, "marbles", { marbles: 4 });
    await bo({ hide: 2 });
    await focusReaches(page, /^How many will you bet/);
    await keys(page, "ArrowRight", "Enter");
    await focusReaches(page, /^Odd$/);
    await keys(page, "Tab", "Space");
    await sees(page, "Bo hid 2. Ada bet 2 on even, and was right.");

    await focusReaches(page, /^How many will you hide/);
    await keys(page, "End", "ArrowLeft", "Enter");
    await sees(page, "You hid 5.");
    await bo({ bet: 2 });
    await bo({ guess: "even" });
    await heading(page, "You win!");

    await tabTo(page, /^Replay$/);
    await keys(page, "Enter");
    await sees(page, "Step 0 of 6");
    await tabTo(page, /^Replay step$/);
    await keys(page, "End");
    await sees(page, "Step 6 of 6");
  });

  for (const [device, pageOptions] of [
    ["a computer", {}],
    ["a tablet", { hasTouch: true, isMobile: true }],
  ]) {
    await t.test(`word grid on ${device}, where typing follows "I'm ready" with no Tab between`, async (t) => {
      const options = { preRoundSeconds: 60, roundSeconds: 600, postRoundSeconds: 120 };
      const { page, bo } = await joinBo(t, "wordgrid", options, pageOptions);
      await bo({ done: true });
      await tabTo(page, /^I'm ready$/);
      await keys(page, "Enter");
      await focusReaches(page, /^Word$/);
      const word = (await page.getByRole("cell").allTextContents()).slice(0, 4).join("");
      await page.keyboard.type(word);
      assert.equal(await page.locator(".lit").count(), 4);
      await keys(page, "Enter");
      await sees(page.getByRole("list", { name: "Your words" }), word);

      await tabTo(page, /^I'm done$/);
      await keys(page, "Enter");
      await focusReaches(page, /^Waiting for the others/);
      await keys(page, "Enter");
      await bo({ done: true });
      await focusReaches(page, /^Next round$/);
      await keys(page, "Enter");
      await focusReaches(page, /^Waiting for the others/);
      await bo({ done: true });
      await sees(page, "Round 2");
      assert.deepEqual(await toasts(page), []);
    });
  }
});
