// Every way to install Parlor gives a binary that needs no other file.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { cleanup } from "./support/cleanup.js";
import { ask, connect, next, until } from "./support/client.js";
import { cleanEnv, missing, need, root, run, startServer, tempDir } from "./support/server.js";

const onLinux = { skip: process.platform !== "linux" && "only the Linux install is checked" };

function shell(cwd, command, env) {
  return execFileSync("sh", ["-ec", command], { cwd, encoding: "utf8", env: { ...process.env, ...env } }).trim();
}

const inCheckout = (t) => need(t, "git") && (fs.existsSync(path.join(root, ".git")) || missing(t, "this is not a git checkout"));

async function assertServesAndPlays(t, server) {
  const page = await (await fetch(server.url)).text();
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(page);
  assert.equal((await fetch(new URL(script, server.url))).status, 200);

  const players = [await connect(t, server), await connect(t, server)];
  const { roomId } = await ask(players[0], "create-room", { game: "tictactoe" });
  await ask(players[1], "join-room", { roomId });
  const finished = next(players[1], "room-state", (room) => room.status === "finished");
  for (const [turn, cell] of [0, 3, 1, 4, 2].entries()) await ask(players[turn % 2], "player-turn", { roomId, move: { cell } });
  assert.deepEqual((await finished).outcome.winners, [0]);
}

test("a release", onLinux, async (t) => {
  if (!inCheckout(t)) return;
  const out = tempDir(t);
  const arch = shell(root, "go env GOARCH");
  const name = `parlor_v0.0.1-test_linux_${arch}`;
  shell(root, `go run -trimpath ./tools/release -version v0.0.1-test -targets linux/${arch} -out "$OUT"`, { OUT: out, CGO_ENABLED: "0" });
  const downloads = ["parlor-0.0.1-test.tgz", `${name}.tar.gz`, `parlor-linux-${process.arch}-0.0.1-test.tgz`];
  assert.deepEqual(shell(out, "sha256sum -c SHA256SUMS", { LC_ALL: "C" }).split("\n"), downloads.map((file) => `${file}: OK`));

  await t.test("as an archive", (t) => checkArchive(t, out, name));
  await t.test("as npm packages", (t) => checkPackages(t, out));
});

async function checkArchive(t, out, name) {
  shell(out, `tar -xzf ${name}.tar.gz`);
  const linked = "CHANGELOG.md docs types examples deploy";
  assert.equal(shell(path.join(out, name), `find ${linked} -type f | LC_ALL=C sort`), shell(root, `git ls-files ${linked}`));

  const bin = path.join(out, name, "parlor");
  const notices = fs.readFileSync(path.join(out, name, "THIRD-PARTY-NOTICES.txt"), "utf8");
  const modules = [...shell(out, `go version -m ${name}/parlor`).matchAll(/^\tdep\t(\S+)\t(\S+)/gm)];
  assert.ok(modules.length > 0);
  for (const [, module, version] of modules) assert.ok(notices.includes(`\n${module} ${version}: `), module);
  assert.match(notices, /SCOWL/);
  assert.match(notices, /^Go: LICENSE/m);

  assert.match((await run(["version"], { bin })).output, /^parlor v0\.0\.1-test /);
  await assertServesAndPlays(t, await startServer(t, { bin }));
}

const typedClient = `
import { io, type Socket } from "socket.io-client";
import type { ClientToServerEvents, ServerToClientEvents } from "parlor";
import type { NewRoom } from "parlor/types/backend.js";
import type { Seat } from "parlor/types/game.js";

const socket: Socket<ServerToClientEvents, ClientToServerEvents> = io();
socket.on("room-state", (room) => {
  if (room.game === "tictactoe") room.view?.board.includes("X");
  // @ts-expect-error
  room.noSuchField;
});
export const reserved: NewRoom = { game: "tictactoe", seats: [{ user: "1" }, { user: "2" }] };
// @ts-expect-error
export const seat: Seat = "first";
`;

async function checkPackages(t, out) {
  const cwd = tempDir(t);
  // Offline and with an empty cache, npm has only the tarballs.
  const env = { HOME: tempDir(t), npm_config_offline: "true", npm_config_update_notifier: "false", PORT: "0" };
  const installed = await run(["-c", 'npm install --save-optional "$0"/*.tgz', out], { bin: "sh", cwd, env });
  assert.equal(installed.code, 0, installed.output);
  const npx = (...args) => run(["parlor", ...args], { bin: "npx", cwd, env });
  const bin = path.join(cwd, "node_modules/.bin/parlor");
  const binaryPackage = `@parlor/linux-${process.arch}`;

  /** Starts npx in a process group of its own, and gives a way to signal the whole group, as a terminal does. */
  async function startInTerminal(t, ...args) {
    const child = spawn("npx", args, { cwd, env: cleanEnv(env), detached: true });
    let output = "";
    let open = true;
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
    // The output closes only when every process in the group has ended.
    const closed = once(child, "close").finally(() => (open = false));
    cleanup(t, () => open && process.kill(-child.pid, "SIGKILL"));
    const [, url] = await until(() => /Parlor is ready.*?(http:\S+)\s/.exec(output) ?? assert.ok(open, output));
    async function pressCtrlC() {
      process.kill(-child.pid, "SIGINT");
      await until(() => !open);
      return (await closed)[0];
    }
    return { url, pressCtrlC };
  }

  await t.test("have no install script, and the launcher depends on the binary", () => {
    const { packages } = JSON.parse(fs.readFileSync(path.join(cwd, "package-lock.json")));
    assert.deepEqual(Object.keys(packages), ["", `node_modules/${binaryPackage}`, "node_modules/parlor"]);
    assert.deepEqual(Object.values(packages).filter((entry) => entry.hasInstallScript), []);
    assert.deepEqual(packages["node_modules/parlor"].optionalDependencies, { [binaryPackage]: "0.0.1-test" });
    assert.match(fs.readFileSync(path.join(cwd, "node_modules", binaryPackage, "THIRD-PARTY-NOTICES.txt"), "utf8"), /SCOWL/);
  });

  await t.test("write a game, and show it on the workbench until Ctrl-C", async (t) => {
    const written = await npx("game", "new", "duel");
    assert.equal(written.code, 0, written.output);
    const [, suggested] = /^ +npx (parlor dev .*)/m.exec(written.output);
    const workbench = await startInTerminal(t, ...suggested.split(" "));
    assert.match(await (await fetch(workbench.url)).text(), /workbench/i);
    await workbench.pressCtrlC();
    await assert.rejects(fetch(workbench.url));
  });

  await t.test("serve, and stop cleanly at Ctrl-C", async (t) => {
    // Debian's sh would stay between npx and the launcher, and report the Ctrl-C as its own end.
    const server = await startInTerminal(t, "--script-shell=bash", "parlor");
    await assertServesAndPlays(t, server);
    assert.equal(await server.pressCtrlC(), 0);
  });

  await t.test("pass on a signal that only the launcher gets", async (t) => {
    for (const signal of ["SIGINT", "SIGTERM"]) {
      const server = await startServer(t, { bin });
      assert.equal(await server.stop(signal), 0);
      assert.match(server.logs(), /Parlor is stopping/);
    }
    // Parlor does not handle this one, so the launcher too ends by it, with no exit code.
    assert.equal(await (await startServer(t, { bin })).stop("SIGHUP"), null);
  });

  await t.test("pass on the arguments and the exit status", async () => {
    assert.equal((await npx("game", "check", "no-such-game")).code, 1);
    const { code, output } = await npx("two words");
    assert.equal(code, 2);
    assert.match(output, /no command "two words"/);
  });

  await t.test("give a client its types", () => {
    fs.symlinkSync(path.join(root, "node_modules/socket.io-client"), path.join(cwd, "node_modules/socket.io-client"));
    fs.writeFileSync(path.join(cwd, "client.mts"), typedClient);
    for (const flags of ["--module nodenext", "--module preserve --target es2022"]) {
      execFileSync(path.join(root, "node_modules/.bin/tsc"), `--noEmit --strict ${flags} client.mts`.split(" "), { cwd, stdio: "inherit" });
    }
  });

  await t.test("name the binary's package if it is missing", async () => {
    fs.rmSync(path.join(cwd, "node_modules", binaryPackage), { recursive: true });
    const { code, output } = await run(["version"], { bin });
    assert.equal(code, 1);
    assert.ok(output.includes(`${binaryPackage}, which is not installed`), output);
  });
}

test("go install from a clone of the last commit", onLinux, async (t) => {
  if (!inCheckout(t)) return;
  const dir = tempDir(t);
  shell(dir, `git clone -q --depth 1 "$URL" source && cd source && go install -trimpath . && cd .. && rm -rf source`, {
    URL: pathToFileURL(root).href,
    GOBIN: dir,
    CGO_ENABLED: "0",
  });
  await assertServesAndPlays(t, await startServer(t, { bin: path.join(dir, "parlor") }));
});
