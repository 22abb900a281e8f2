// What people who write their own client are given: types, an example and STATIC_DIR.
import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import test from "node:test";
import ts from "typescript";
import { openBrowser } from "./support/browser.js";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, next, until } from "./support/client.js";
import { press, sees, visit } from "./support/page.js";
import { root, startServer, tempDir } from "./support/server.js";

const example = path.join(root, "examples/client");
const read = (...parts) => fs.readFileSync(path.join(...parts), "utf8");

/** Makes every request and plays every game, and resolves to all that passed, as TypeScript statements. */
async function recordTraffic(t) {
  const server = await startServer(t, { env: { RATE_LIMITS: "off" } });
  const lines = [];
  const used = new Set();
  const note = (event, type, value) => {
    used.add(event);
    lines.push(`is<${type}>(${JSON.stringify(value)});`);
  };
  const [ada, bo, cy] = await Promise.all([1, 2, 3].map(() => connect(t, server)));
  for (const socket of [ada, bo, cy])
    socket.onAny((event, ...args) => note(event, `Parameters<ServerToClientEvents["${event}"]>`, args));

  async function call(socket, event, request, ok = true) {
    const reply = await ask(socket, event, request);
    assert.equal(reply.ok, ok, `${event}: ${JSON.stringify(reply)}`);
    note(event, `Parameters<ClientToServerEvents["${event}"]>[0]`, request);
    note(event, `Parameters<Parameters<ClientToServerEvents["${event}"]>[1]>[0]`, reply);
    return reply;
  }

  async function play(game, options, moves) {
    const { roomId } = await call(ada, "create-room", { game, options, name: "Ada", public: true, password: "sesame" });
    await call(cy, "list-rooms", { game });
    await call(ada, "chat", { roomId, text: "hello" });
    const { room } = await call(bo, "join-room", { roomId, password: "sesame" });
    await call(cy, "join-room", { roomId, password: "sesame", spectate: true });
    await call(cy, "list-rooms", {});
    for (const [i, [socket, move]] of moves(room.view).entries())
      await call(socket, "player-turn", { roomId, move, match: 1, moveId: `${i}` });
    return roomId;
  }

  await call(cy, "list-games", {});
  await call(cy, "watch-lobby", { name: "Cy" });
  await call(cy, "chat", { text: "anyone?" });
  const listed = next(cy, "lobby-state", (lobby) => lobby.playing.length > 0);
  const words = await play("wordgrid", { preRoundSeconds: 0, postRoundSeconds: 120 }, ({ board }) => [
    [ada, { word: board.slice(0, 4).join("") }],
    [ada, { done: true }],
    [bo, { done: true }],
  ]);
  await listed;
  await call(cy, "unwatch-lobby", {});
  await call(bo, "leave-room", { roomId: words });
  const marbles = await play("marbles", { marbles: 1, turnSeconds: 600 }, () => [
    [ada, { hide: 1 }],
    [bo, { bet: 1 }],
    [bo, { guess: "odd" }],
  ]);
  const noughts = await play("tictactoe", {}, () => [0, 3, 1, 4, 2].map((cell, i) => [i % 2 ? bo : ada, { cell }]));
  for (const roomId of [words, marbles, noughts]) await call(ada, "get-replay", { roomId, match: 1, from: 0 });
  await call(ada, "reset-board", { roomId: noughts });

  const { roomId } = await call(ada, "quick-match", { game: "wordgrid", options: { players: 4 } });
  await call(bo, "join-room", { roomId });
  await call(ada, "kick-player", { roomId, seat: 1 });
  await call(ada, "add-bot", { roomId, level: "easy" });
  await call(ada, "start-game", { roomId });
  await call(bo, "start-game", { roomId }, false);
  bo.emit("join-room", { roomId: "nowhere" });
  await until(() => used.has("error-join-room") && used.has("room-closed"));

  const seen = [...used].map((event) => JSON.stringify(event)).join(" | ");
  return [
    ...lines,
    `is<[Exclude<keyof Requests | keyof Pushes, ${seen}>]>([] as unknown as [never]); // no event was left out`,
  ];
}

/** Compiles sources that sit beside the types, and returns the errors of each. */
function compile(sources) {
  const files = new Map(
    sources.map((text, i) => [path.posix.join(root.replaceAll("\\", "/"), `types/check${i}.ts`), text]),
  );
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: [],
    lib: ["lib.es2022.d.ts", "lib.dom.d.ts"],
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.Preserve,
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => files.get(name) ?? ts.sys.readFile(name);
  const program = ts.createProgram([...files.keys()], options, host);
  return [...files].map(([name, text]) =>
    ts
      .getPreEmitDiagnostics(program, program.getSourceFile(name))
      .map(
        ({ messageText, start }) =>
          `${ts.flattenDiagnosticMessageText(messageText, "\n")} at ${text.slice(start, start + 80)}`,
      ),
  );
}

test("the types describe what the real server says, field for field", async (t) => {
  const traffic = [
    `import type { ClientToServerEvents, Pushes, Requests, ServerToClientEvents } from "./parlor";`,
    `declare function is<T>(value: T): void;`,
    ...(await recordTraffic(t)),
  ].join("\n");
  const readme = /```ts\n(.*?)```/s.exec(read(example, "README.md"))[1];
  const [real, documented, extraField, missingField] = compile([
    traffic,
    readme,
    traffic.replace(`"stakes":`, `"surprise":1,"stakes":`),
    traffic.replace(/"hidden":null,/, ""),
  ]);
  assert.deepEqual([...real, ...documented], []);
  assert.match(extraField.join(), /surprise/);
  assert.match(missingField.join(), /hidden/);
});

test("the example plays from another origin, on the official client served from STATIC_DIR", async (t) => {
  const browser = await openBrowser(t);
  if (!browser) return;
  const dir = tempDir(t);
  fs.cpSync(example, dir, { recursive: true });
  const files = ["socket.io.js", "socket.io.esm.min.js"];
  for (const file of files)
    fs.cpSync(path.join(root, "node_modules/socket.io-client/dist", file), path.join(dir, "socket.io", file));
  const adminToken = "the-admin-token-of-this-test";
  const server = await startServer(t, { env: { STATIC_DIR: dir, ADMIN_TOKEN: adminToken } });

  const served = async (target) => (await fetch(server.url + target, { redirect: "manual" })).text();
  assert.equal(await served("/"), read(example, "index.html"));
  for (const file of files)
    assert.ok((await served(`/socket.io/${file}`)) === read(dir, "socket.io", file), `${file} is not the folder's`);

  let script = read(example, "client.js");
  assert.ok(script.trimEnd().split("\n").length <= 30);
  const elsewhere = http.createServer((request, response) => {
    if (request.url === "/client.js")
      response.setHeader("Content-Type", "text/javascript").end(script.replace("http://localhost:8080", server.url));
    else response.setHeader("Content-Type", "text/html").end(read(example, "index.html"));
  });
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  cleanup(t, () => void elsewhere.close().closeAllConnections());
  const url = `http://127.0.0.1:${elsewhere.address().port}`;

  const newGame = async (page, before) => {
    await sees(page, before);
    await press(page, "New game");
  };
  const first = await visit(t, browser, url);
  await newGame(first, "Not in a game");
  await sees(first, "Waiting for an opponent");
  const second = await visit(t, browser, url, { expected: /status of 400/ }); // the refresh may cut a poll short
  await newGame(second, "Not in a game");
  for (const [i, cell] of [0, 3, 1, 4, 2].entries()) {
    const page = i % 2 ? second : first;
    if (i === 3) await page.reload();
    await sees(page, "Your turn: move within 60 s, or lose");
    await page.getByRole("button").nth(cell).click();
    await page.getByRole("button").nth(cell).getByText(/X|O/).waitFor();
  }
  await sees(second, "You lose");
  await newGame(first, "You win");
  await sees(first, "Waiting for an opponent");

  const admin = (route, method) =>
    fetch(`${server.url}/admin/api/${route}`, { method, headers: { authorization: `Bearer ${adminToken}` } });
  for (const { roomId } of (await (await admin("rooms")).json()).rooms) await admin(`room?id=${roomId}`, "DELETE");
  await sees(first, "Not in a game");

  script = script.replace(`game: "tictactoe"`, `game: "tictactoe", options: { turnSeconds: 1 }`);
  for (const page of [first, second]) await page.reload().then(() => newGame(page, "Not in a game"));
  await sees(first, /You (win|lose): the time for a move ran out/);

  const offline = await visit(t, browser, url, {
    prepare: (page) => page.route("**/socket.io.esm.min.js", (route) => route.abort()),
    expected: /socket\.io\.esm\.min\.js|ERR_FAILED/,
  });
  await sees(offline, /Failed to fetch .*socket\.io\.esm\.min\.js/);
});
