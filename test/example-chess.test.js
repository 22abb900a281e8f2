// The chess example: its scenarios, its bot, and matches in a real browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Chess } from "chess.js";
import { openBrowser } from "./support/browser.js";
import { check, control, serveExample, sit } from "./support/examples.js";
import { announced, audit, press, sees } from "./support/page.js";
import { must, player } from "./support/scripts.js";

test("chess passes its check", async () => {
  assert.match(await check("chess", 1, {}, "--inputs=10"), /chess passed.*scenarios 5/);
});

test("the bot takes a queen that is left to it", async (t) => {
  const ada = await player(t, await serveExample(t, "chess"));
  const { roomId } = await must(ada, "create-room", { game: "chess" });
  await must(ada, "add-bot", { roomId, level: "hard" });
  async function exchange(san) {
    const { version } = await must(ada, "player-turn", { roomId, move: { san } });
    return (await ada.sees((room) => room.version > version)).view;
  }
  await exchange("e3");
  const chess = new Chess((await exchange("Qf3")).fen);
  const blunder = chess.moves({ square: "f3", verbose: true }).find(({ to, after }) => {
    const next = new Chess(after);
    return next.moves({ verbose: true }).some((reply) => reply.to === to) && !next.isAttacked(to, "w");
  });
  assert.equal((await exchange(blunder.san)).recent.at(-1).to, blunder.to);
});

test("chess in a browser", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await serveExample(t, "chess");

  /** Ada, a plain client, has White. The page has Black. */
  async function match(t) {
    const ada = await player(t, server);
    const { roomId } = await must(ada, "create-room", { game: "chess", name: "<b>Ada</b>", options: { minutes: 30, increment: 60 } });
    const page = await sit(t, browser, server, roomId, "Bo");
    const square = (name) => control(page, new RegExp(`^${name}`));
    await square("e1, White king").waitFor();
    return {
      ada,
      roomId,
      page,
      square,
      async white(san) {
        await ada.sees((room) => room.active.includes(0));
        const { version } = await must(ada, "player-turn", { roomId, move: { san } });
        await ada.sees((room) => room.version >= version);
        await page.locator(".recent").getByText(san).waitFor();
      },
      async tap(from, to) {
        await square(from).click();
        await square(`${to}.*move here`).click();
      },
    };
  }

  await t.test("to checkmate, by taps, a drag, the keyboard and a promotion", async (t) => {
    const { ada, page, square, white, tap } = await match(t);
    await white("f4");
    await announced(page, "White pawn f2 to f4.");
    assert.match(await page.getByRole("timer", { name: "White's clock" }).textContent(), /^3(0:\d\d|1:00)$/);
    assert.equal(await page.getByRole("timer").count(), 2, "each clock shows once");
    assert.ok(ada.room.view.clocks.w > 30 * 60_000, "White gained no increment");
    await tap("e7", "e5");
    await white("a3");
    await square("e5").dragTo(square("f4"));
    await white("g3");
    await square("f4").press("Enter");
    await audit(page);
    for (const key of ["ArrowUp", "ArrowLeft", "Enter"]) await page.keyboard.press(key);
    await white("Nf3");
    await tap("g3", "g2");
    await white("Nd4");
    await tap("g2", "h1");
    await control(page, "knight").waitFor();
    await audit(page);
    await control(page, "knight").click();
    await square("h1, Black knight").waitFor();
    await white("a4");
    await tap("d8", "h4");

    assert.deepEqual((await ada.sees((room) => room.outcome)).outcome, { winners: [1], reason: "win", detail: "checkmate" });
    await sees(page, "Checkmate.");
    assert.equal(await page.locator(".board b").count(), 0, "a name was read as HTML");
    await press(page, /replay/i);
    await square("e1, White king").waitFor();
  });

  await t.test("to an agreed draw, and then a resignation with the colours changed", async (t) => {
    const { ada, roomId, page, square } = await match(t);
    await must(ada, "offer-draw", { roomId });
    await press(page, "Accept draw");
    assert.deepEqual((await ada.sees((room) => room.outcome)).outcome.winners, []);
    await must(ada, "reset-board", { roomId });
    await press(page, /again|rematch/i);
    await ada.sees((room) => room.view.seats.w === 1);
    await square("e2").and(page.locator("[aria-pressed]")).waitFor();
    await must(ada, "resign", { roomId });
    assert.deepEqual((await ada.sees((room) => room.outcome)).outcome, { winners: [1], reason: "forfeit" });
    await square("e2").and(page.locator(":not([aria-pressed])")).waitFor();
  });
});
