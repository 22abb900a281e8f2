// The Dockerfile, built and run by podman, which needs no Docker engine and here no registry.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { cleanup } from "./support/cleanup.js";
import { connect, next } from "./support/client.js";
import { ok } from "./support/play.js";
import { listed } from "./support/scripts.js";
import { freePort, missing, need, root, startServer, tempDir } from "./support/server.js";
import { seat } from "./support/tables.js";

const output = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: "utf8", stdio: "pipe" }).trim();
const goEnv = (name) => output("go", "env", name);

/** Gives podman a store of its own, so that the machine's images are left alone. */
function startPodman(t) {
  const dir = tempDir(t);
  const flags = ["--root", `${dir}/root`, "--runroot", `${dir}/run`, "--tmpdir", `${dir}/tmp`, "--runtime", "runc", "--events-backend", "none"];
  const podman = (...args) => output("podman", ...flags, ...args);
  return { dir, flags, podman };
}

/** Imports a stand-in for the golang image: this machine's Go, its root certificates, and the programs that the Dockerfile runs. */
function importGolang(podman, dir) {
  const programs = ["/bin/sh", "/bin/cp", "/bin/mkdir", "/bin/mv"];
  const libraries = new Set(output("ldd", ...programs).match(/\/\S+(?= \(0x)/g));
  fs.mkdirSync(`${dir}/empty/tmp`, { recursive: true });
  const files = [goEnv("GOROOT"), "/etc/ssl/certs/ca-certificates.crt", ...programs, ...libraries];
  output("tar", "--create", "--dereference", "--file", `${dir}/golang.tar`, ...files, "--directory", `${dir}/empty`, "tmp");
  // With this machine's flags and caches, little is compiled and nothing is downloaded.
  const env = [`PATH=${goEnv("GOROOT")}/bin:/bin`, `GOFLAGS=${goEnv("GOFLAGS")}`, "GOPROXY=off", "GOMODCACHE=/modules", "GOCACHE=/cache"];
  const [, name] = /^FROM (golang:\S+)/m.exec(fs.readFileSync(path.join(root, "Dockerfile"), "utf8"));
  podman("import", ...env.map((pair) => `--change=ENV ${pair}`), `${dir}/golang.tar`, `docker.io/library/${name}`);
  output("go", "mod", "download");
  return ["--volume", `${goEnv("GOMODCACHE")}:/modules:ro`, "--volume", `${goEnv("GOCACHE")}:/cache`];
}

/** Copies the checkout, and gives it a script game that needs a package and a data file, and secrets beside them. */
function copyCheckout(to) {
  for (const file of output("git", "ls-files", "--cached", "--others", "--exclude-standard").split("\n")) {
    if (fs.existsSync(path.join(root, file))) fs.cpSync(path.join(root, file), path.join(to, file));
  }
  const files = {
    "plugins/coin/game.js": `
      import players from "seats";
      import title from "./data/title.txt";
      export default { title, players, setup: () => ({}), active: () => [0], move() {}, outcome: () => null, view: () => ({}) };`,
    "plugins/coin/data/title.txt": "Coin",
    "plugins/node_modules/seats/index.js": "export default { min: 2, max: 2 };",
    "plugins/coin/.env": "ADMIN_TOKEN=not-for-the-image",
    ".env": "ADMIN_TOKEN=not-for-the-image",
  };
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(to, file)), { recursive: true });
    fs.writeFileSync(path.join(to, file), text, { mode: 0o600 });
  }
  return to;
}

test("the image", { skip: process.platform !== "linux" && "podman is used only on Linux" }, async (t) => {
  if (process.getuid() !== 0) return missing(t, "podman is used only as root");
  if (!need(t, "podman") || !need(t, "runc") || !need(t, "git")) return;
  const { dir, flags, podman } = startPodman(t);
  const caches = importGolang(podman, dir);
  // Only Docker's format keeps the HEALTHCHECK.
  const build = "build --isolation chroot --pull=never --layers=false --format docker --build-arg VERSION=v0.0.1-image --tag parlor";
  podman(...build.split(" "), ...caches, copyCheckout(`${dir}/checkout`));

  // As confined as under Compose and Kubernetes. Without --ulimit, podman asks for more than some machines allow.
  const confined = "run --rm --pull=never --network host --read-only --read-only-tmpfs=false --cap-drop all --ulimit nofile=4096 --ulimit nproc=4096".split(" ");
  async function startContainer(t, ...options) {
    cleanup(t, () => podman("rm", "--all", "--force")); // killing podman leaves its container running
    const args = [...flags, ...confined, "--env", "HOST", "--env", "PORT", ...options, "parlor"];
    return startServer(t, { bin: "podman", args, env: { PORT: String(await freePort()) } });
  }

  await t.test("holds the binary, the licences, the games and no secret", (t) => {
    assert.match(podman(...confined, "parlor", "version"), /^parlor v0\.0\.1-image /);
    const image = podman("image", "mount", "parlor");
    cleanup(t, () => podman("image", "unmount", "parlor"));
    assert.match(fs.readFileSync(`${image}/licenses/THIRD-PARTY-NOTICES.txt`, "utf8"), /SCOWL/);
    assert.match(fs.readFileSync(`${image}/etc/passwd`, "utf8"), /:65532:65532:/);
    assert.deepEqual(output("find", image, "-type", "f", "-printf", "%P\n").split("\n").sort(), [
      "etc/group",
      "etc/passwd",
      "etc/ssl/certs/ca-certificates.crt",
      "licenses/LICENSE",
      "licenses/THIRD-PARTY-NOTICES.txt",
      "parlor",
      "plugins/coin/data/title.txt",
      "plugins/coin/game.js",
      "plugins/node_modules/seats/index.js",
    ]);
  });

  await t.test("declares no volume, which Railway refuses, and warns when it has none", async (t) => {
    assert.equal(JSON.parse(podman("image", "inspect", "parlor"))[0].Config.Volumes, undefined);
    const server = await startContainer(t, "--read-only=false");
    assert.match(server.logs(), /DATA_DIR is on no volume/);
    assert.equal(await server.stop(), 0);
  });

  await t.test("serves its script games, and passes its health check", async (t) => {
    const server = await startContainer(t, "--volume", "data:/data", "--name", "checked");
    assert.equal((await listed(await connect(t, server), "coin")).title, "Coin");
    podman("healthcheck", "run", "checked");
    assert.equal(await server.stop(), 0);
  });

  await t.test("a match outlives its container", async (t) => {
    const server = await startContainer(t, "--volume", "data:/data");
    const players = await Promise.all(["x", "o"].map((mark) => connect(t, server, { auth: { token: `the-token-of-player-${mark}` } })));
    const roomId = await seat(players);
    const move = (turn, cell) => ok(players[turn % 2], "player-turn", { roomId, move: { cell } });
    for (const [turn, cell] of [0, 3, 1, 4].entries()) await move(turn, cell);

    assert.equal(await server.stop(), 0);
    assert.equal(podman("ps", "--all", "--quiet"), "");
    const back = players.map((socket) => next(socket, "room-state", (room) => room.roomId === roomId));
    await server.start();
    await Promise.all(back);
    const finished = next(players[1], "room-state", (room) => room.status === "finished");
    await move(4, 2);
    assert.deepEqual((await finished).outcome.winners, [0]);

    assert.equal(await server.stop(), 0);
    assert.doesNotMatch(server.logs(), /level=(WARN|ERROR)/);
    const data = podman("volume", "inspect", "--format", "{{.Mountpoint}}", "data");
    assert.deepEqual(new Set(output("find", data, "-printf", "%U:%G\n").split("\n")), new Set(["65532:65532"]));
  });
});
