// The boardgame.io adapter: with the liar's dice that comes with it, and with a game that leaves much unsaid.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { openBrowser } from "./support/browser.js";
import { check, control, serveExample, sit } from "./support/examples.js";
import { audit, press, sees } from "./support/page.js";
import { examples, must, player, serve, table } from "./support/scripts.js";
import { root, tempDir } from "./support/server.js";

test("liar's dice passes its check, and keeps its secrets", async () => {
  assert.match(await check("boardgameio", 2, { dice: 1 }), /boardgameio passed.*scenarios 1.*no view gave them away/s);
});

test("a game of one's own, set up as the README says", async (t) => {
  const GAMES_DIR = tempDir(t);
  const folder = path.join(GAMES_DIR, "mine");
  const example = path.join(examples, "boardgameio");
  fs.cpSync(path.join(example, "adapt-game.ts"), path.join(folder, "adapt-game.ts"));
  fs.symlinkSync(path.join(root, "node_modules"), path.join(folder, "node_modules"));
  fs.writeFileSync(path.join(folder, "game.ts"), /```ts\n(.*?)```/s.exec(fs.readFileSync(path.join(example, "README.md"), "utf8"))[1]);
  fs.writeFileSync(
    path.join(folder, "my-game.js"),
    `export const MyGame = {
      setup: ({ random }) => ({ rolled: random.Number() }),
      events: { endGame: true, pass: false },
      moves: { whisper: { move() {}, redact: true }, shout() {} },
    };`,
  );
  const server = await serve(t, { GAMES_DIR });
  const [{ roomId, players, play, refusal }, other] = await Promise.all([table(t, server, "mine"), table(t, server, "mine")]);
  assert.notEqual(players[0].room.view.G.rolled, other.players[0].room.view.G.rolled);

  await play(0, { move: "whisper", args: ["a secret"] });
  await play(0, { move: "shout", args: ["news"] });
  for (const event of ["pass", "setPhase"]) assert.equal((await refusal(0, { event })).code, "illegal_move");
  await play(0, { event: "endTurn" });
  await play(1, { event: "endGame", args: [{ winners: ["0", "1"] }] });
  assert.deepEqual((await players[0].sees((room) => room.outcome)).outcome.winners, [0, 1]);
  const { steps } = await must(players[0], "get-replay", { roomId });
  assert.deepEqual([steps[1].move, steps[2].move], [{ move: "whisper" }, { move: "shout", args: ["news"] }]);

  await other.play(0, { event: "endGame" });
  assert.equal((await other.players[0].sees((room) => room.outcome)).outcome.reason, "draw");
});

test("liar's dice is played to its end in a browser", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const server = await serveExample(t, "boardgameio");
  const ada = await player(t, server);
  const { roomId } = await must(ada, "create-room", { game: "boardgameio", name: "<b>Ada</b>", options: { dice: 2 } });
  const page = await sit(t, browser, server, roomId, "Bo");
  await ada.sees((room) => room.players.length === 2);
  await must(ada, "start-game", { roomId });
  const play = (move, ...args) => must(ada, "player-turn", { roomId, move: { move, args } });
  const dice = (name) => page.getByRole("list", { name: "Cups" }).getByRole("img", { name });

  // Ada overbids a face that she does not hold, so she loses whatever Bo has.
  const lacking = () => [5, 4, 3].find((face) => !ada.room.view.G.cups[0].includes(face));
  await play("bid", 1, 1);
  await sees(page, "<b>Ada</b> bid 1 one");
  assert.deepEqual([await dice("hidden").count(), await dice().count()], [2, 4]);
  assert.ok(await control(page, "Bid 1 one").isDisabled());
  await audit(page);
  await page.getByLabel("How many").selectOption("2");
  await control(page, "Bid 2 sixes").click();
  await ada.sees((room) => room.view.G.bid?.count === 2);
  await play("bid", 3, lacking());
  await control(page, "Liar!").click();
  await sees(page, "<b>Ada</b> lost a die.");
  assert.equal(await dice("hidden").count(), 0);
  await play("ready");
  await sees(page.locator(".board"), "Ready");
  await control(page, "Next round").click();
  await ada.sees((room) => room.view.G.cups[0].length === 1);
  await play("bid", 3, lacking());
  await control(page, "Liar!").click();

  assert.deepEqual((await ada.sees((room) => room.outcome)).outcome, { winners: [1], reason: "win" });
  await press(page, /replay/i);
  await sees(page, "No bid yet");
  assert.equal(await dice("hidden").count(), 4);
});
