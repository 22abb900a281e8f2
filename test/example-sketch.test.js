// The draw and guess example: its scenarios and secrets, and a match in real browsers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openBrowser } from "./support/browser.js";
import { until } from "./support/client.js";
import { check, control, heard, serveExample, sit } from "./support/examples.js";
import { audit, heading, press, say, sees, visit } from "./support/page.js";
import { must, player } from "./support/scripts.js";

test("draw and guess passes its check, and keeps its secrets", async () => {
  assert.match(await check("sketch", 1), /sketch passed.*scenarios 2.*no view gave them away/s);
});

const pixels = (page) => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
const samePicture = (page, other) => until(async () => (await pixels(page)) === (await pixels(other)));

async function guess(page, text) {
  await page.getByLabel("Your guess").fill(text);
  await control(page, "Guess").click();
}

test("draw and guess in a browser", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await serveExample(t, "sketch");

  // Ada draws first, on a page. Bo and Cy are plain clients, and Di comes late.
  const [bo, cy] = [await player(t, server), await player(t, server)];
  const { roomId } = await must(bo, "create-room", { game: "sketch", name: "<b>Bo</b>", options: { rounds: 1, drawSeconds: 240 } });
  await must(bo, "set-player", { roomId, seat: 1 });
  const ada = await sit(t, browser, server, roomId, "Ada");
  await bo.sees((room) => room.players.length === 2);
  await must(cy, "join-room", { roomId, name: "Cy" });
  await must(bo, "start-game", { roomId });
  const choice = ada.locator(".curtain button").first();
  await choice.waitFor();
  const word = await choice.textContent();
  await choice.click();
  await heading(ada, `Draw “${word}”`);
  const { version } = await bo.sees((room) => room.view?.phase === "draw");

  const blank = await pixels(ada);
  await ada.getByRole("radio", { name: "Red" }).check();
  const { x, y } = await ada.locator("canvas").boundingBox();
  await ada.mouse.move(x + 30, y + 30);
  await ada.mouse.down();
  await ada.mouse.move(x + 200, y + 120, { steps: 8 });
  await ada.mouse.up();
  await until(async () => (await pixels(ada)) !== blank && heard(bo, "signal").length > 0);
  await audit(ada);

  const di = await sit(t, browser, server, roomId, "Di");
  await samePicture(di, ada);
  const oneStroke = await pixels(di);
  assert.notEqual(oneStroke, blank);
  assert.equal(bo.room.version, version + 1, "only Di's joining is stored, and no stroke");

  for (const key of ["Space", "ArrowRight", "ArrowDown", "Space"]) await ada.locator("canvas").press(key);
  await until(async () => (await pixels(di)) !== oneStroke);
  await control(ada, "Undo").click();
  await until(async () => (await pixels(di)) === oneStroke);

  await t.test("the picture outlasts the drawer's reload, and reaches a spectator", async (t) => {
    await ada.reload();
    await until(async () => (await pixels(ada)) === oneStroke);
    // The picture is sent while the spectator's board is still loading.
    let load;
    const loading = new Promise((resolve) => (load = resolve));
    const prepare = (page) => page.route("**/ui.js*", (route) => loading.then(() => route.continue()));
    const spectator = await visit(t, browser, `${server.url}/#/room/${roomId}`, { prepare });
    await bo.sees((room) => room.spectators === 1); // while still at the invitation
    await press(spectator, "Just watch");
    await sees(spectator, "Loading the board");
    const sent = heard(bo, "signal").length;
    await until(() => heard(bo, "signal").length > sent);
    load();
    await samePicture(spectator, ada);
  });

  // Only the drawer hears a guesser's signals.
  await must(cy, "signal", { roomId, data: { picture: 1, from: 0, lines: [], total: 0 } });
  await guess(di, `${word}s`);
  await sees(di, `You: ${word}s (close!)`);
  await control(ada, /^Show a letter/).click();
  await must(bo, "player-action", { roomId, action: "guess", data: "<i>a blob</i>" });
  await sees(di, "<b>Bo</b>: <i>a blob</i>");
  await audit(di);
  await guess(di, word.toUpperCase());
  await heading(di, "You got it!");
  await say(di, `it is ${word}`);
  await sees(ada, `it is ${word}`);
  await must(cy, "player-action", { roomId, action: "guess", data: word });
  await bo.sees((room) => room.view.guesses.length === 4);
  assert.deepEqual(heard(bo, "chat-message"), []);
  assert.ok(heard(bo, "signal").every(({ seat }) => seat === 0));
  assert.deepEqual([bo.room.view.word, ...bo.room.view.guesses.map(({ text }) => text)], [null, null, "<i>a blob</i>", null, null]);
  assert.equal(await pixels(di), oneStroke);

  // The others leave their turns undrawn, so the match ends after this picture.
  for (const socket of [cy, bo]) await must(socket, "resign", { roomId });
  await heading(di, `It was “${word}”`);
  const { outcome } = await bo.sees((room) => room.outcome);
  assert.deepEqual([outcome.winners, outcome.scores[0]], [[3], 50]);
  await audit(di);
});
