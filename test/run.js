// `npm test`: the Go tests, then the end-to-end tests against the real binary.
// `npm test full` adds the slow ones, and runs every package under the race detector.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { finished } from "node:stream/promises";
import { run as runFiles } from "node:test";
import { spec } from "node:test/reporters";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const full = process.argv.includes("full");
const failed = [];

/** Prints how a part went, given work that resolves to whether it passed. */
async function part(title, work) {
  console.log(`\n== ${title}`);
  const began = Date.now();
  const passed = await work();
  console.log(`== ${title}: ${passed ? "passed" : "FAILED"} in ${Math.round((Date.now() - began) / 1000)} s`);
  if (!passed) failed.push(title);
  return passed;
}

/** Resolves to whether a program succeeded. */
function run(command, args, options = {}) {
  return new Promise((resolve) => {
    spawn(command, args, { stdio: "inherit", ...options })
      .on("error", (error) => console.error(`cannot run ${command}: ${error.message}`))
      .on("close", (status) => resolve(status === 0));
  });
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

/** The packages whose goroutines share memory. The race detector must compile all that they import, so these have few imports. */
const concurrent = /\/(rooms\/(session|presence|bots)|internal\/(background|limits|wire\/\w+|club\/(lobby|quickmatch|webhook)|store|store\/memory))$/;
/** The attacks, and the ways of installing, deploying and upgrading. They need more programs, or minutes of compiling or of load. */
const slow = /\/(bench|(compose|deploy|image|postgres|proxy|release|script-gogame|upgrade|upgrade-format-1)\.test\.js)$/;

async function goTests() {
  const packages = go("list", "-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}", "./...").split("\n").filter((name) => full || !slow.test(name));
  const compiler = go("env", "CC").split(" ")[0];
  const canRace = go("env", "CGO_ENABLED") === "1" && spawnSync(compiler, ["--version"]).status === 0;
  if (!canRace) {
    console.log("The race detector needs cgo and a C compiler, so the Go tests run without it.");
    if (process.env.CI === "true") failed.push("the race detector, which CI=true requires");
  }
  // The linter runs vet. GOGC trades the compiler's memory for its time.
  const goTest = (args, env) => run("go", ["test", "-vet=off", ...args], { env: { ...process.env, GOGC: "400", ...env } });
  const plain = packages.filter((name) => !canRace || !concurrent.test(name));
  const raced = packages.filter((name) => full || concurrent.test(name));
  const runs = [
    // The flags are those of the binary's own build, so that the dependencies compile once.
    goTest(["-trimpath", ...plain], { CGO_ENABLED: "0" }),
    // The tag keeps the zstd of a released binary, and saves compiling the one in C.
    !canRace || goTest(["-race", "-tags=pebblegozstd", ...raced], { GORACE: "atexit_sleep_ms=0" }),
  ];
  return (await Promise.all(runs)).every(Boolean);
}

async function endToEndTests() {
  const { binary } = await import("./support/server.js"); // needs the npm packages
  Object.assign(process.env, { PARLOR_BIN: binary(), PARLOR_QUICK: full ? "" : "true" });
  const files = fs.readdirSync("test").map((name) => `test/${name}`).filter((file) => file.endsWith(".test.js") && (full || !slow.test(file)));
  // The longest files go first, so that none is left to run alone at the end.
  files.sort((a, b) => fs.statSync(b).size - fs.statSync(a).size);
  let passed = true;
  // These tests wait on clocks and sockets about as long as they compute.
  const results = runFiles({ files, concurrency: Math.min(2 * os.availableParallelism(), 8) }).on("test:fail", () => (passed = false));
  const report = results.compose(spec);
  report.pipe(process.stdout);
  await finished(report);
  return passed;
}

// npm is a script on Windows, and only a shell can start one.
if (packagesAreCurrent() || (await part("npm packages", () => run("npm ci --include=dev --no-audit --no-fund", [], { shell: true })))) {
  await part("Go tests", goTests);
  await part("End-to-end tests", endToEndTests);
}
console.log(failed.length > 0 ? `\nFAILED: ${failed.join("; ")}` : `\nAll tests passed.${full ? "" : " `npm test full` runs the slow ones too."}`);
process.exitCode = failed.length > 0 ? 1 : 0;
