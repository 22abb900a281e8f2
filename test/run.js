// `npm test`: the Go tests, then the end-to-end tests against the real binary.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const failed = [];

function run(title, command, args, options = {}) {
  console.log(`\n== ${title}`);
  const began = Date.now();
  const { status, error } = spawnSync(command, args, { stdio: "inherit", ...options });
  if (error) console.error(`cannot run ${command}: ${error.message}`);
  console.log(`== ${title}: ${status === 0 ? "passed" : "FAILED"} in ${Math.round((Date.now() - began) / 1000)} s`);
  if (status !== 0) failed.push(title);
  return status === 0;
}

function go(...args) {
  const { stdout, stderr, status } = spawnSync("go", args, { encoding: "utf8" });
  if (status === 0) return stdout.trim();
  console.error(stderr ?? "The tests need Go: https://go.dev/dl/");
  return process.exit(1);
}

/** Compares what npm says it installed with what the lock file asks for. */
function packagesAreCurrent() {
  const versions = (file) => {
    const required = Object.entries(JSON.parse(fs.readFileSync(file)).packages).filter(([name, p]) => name && !p.optional);
    return String(required.map(([name, p]) => `${name}@${p.version}`).sort());
  };
  const installed = "node_modules/.package-lock.json";
  return fs.existsSync(installed) && versions(installed) === versions("package-lock.json");
}

function goTests() {
  // The flags of the binary's own build, so that its dependencies compile once.
  const plain = { env: { ...process.env, CGO_ENABLED: "0" } };
  const compiler = go("env", "CC").split(" ")[0];
  if (go("env", "CGO_ENABLED") !== "1" || spawnSync(compiler, ["--version"]).status !== 0) {
    console.log("The race detector needs cgo and a C compiler, so the Go tests run without it.");
    if (process.env.CI === "true") failed.push("the race detector, which CI=true requires");
    run("Go tests", "go", ["test", "-trimpath", "./..."], plain);
    return;
  }
  // The tag keeps the zstd of a released binary, and saves compiling the one in C.
  run("Go tests with the race detector", "go", ["test", "-race", "-tags=pebblegozstd", "./..."]);

  const list = (...flags) => go("list", ...flags, "-f", "{{.ImportPath}} {{.TestGoFiles}} {{.XTestGoFiles}}", "./...").split("\n");
  const raced = new Set(list("-race"));
  const rest = list().filter((line) => !raced.has(line)).map((line) => line.split(" ")[0]);
  if (rest.length > 0) run("Go tests that the race detector leaves out", "go", ["test", "-trimpath", ...rest], plain);
}

async function endToEndTests() {
  const { binary } = await import("./support/server.js"); // needs the npm packages
  const files = fs.readdirSync("test").filter((name) => name.endsWith(".test.js")).map((name) => `test/${name}`);
  // These tests wait on clocks and sockets about as long as they compute.
  const concurrency = Math.min(os.availableParallelism() + 1, 8);
  run("End-to-end tests", process.execPath, ["--test", `--test-concurrency=${concurrency}`, "--test-reporter=spec", ...files], {
    env: { ...process.env, PARLOR_BIN: binary() },
  });
}

// npm is a script on Windows, and only a shell can start one.
if (packagesAreCurrent() || run("npm packages", "npm ci --include=dev --no-audit --no-fund", [], { shell: true })) {
  goTests();
  await endToEndTests();
}
console.log(failed.length > 0 ? `\nFAILED: ${failed.join("; ")}` : "\nAll tests passed.");
process.exitCode = failed.length > 0 ? 1 : 0;
