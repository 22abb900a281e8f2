// The last release, built from the repository's history.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { go, missing, root, tempDir } from "./server.js";

const commit = "addf8bb";

/** Returns the released binary and its example scripts, built once. Without its commit, acts as `missing`. */
export function released(t) {
  const home = path.join(root, ".cache", `released-${commit}`);
  const release = { bin: path.join(home, process.platform === "win32" ? "parlor.exe" : "parlor"), examples: path.join(home, "plugins") };
  if (fs.existsSync(release.bin)) return release;
  if (spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`], { cwd: root }).status !== 0) {
    return missing(t, `this checkout lacks the released commit ${commit}`);
  }
  const source = tempDir(t);
  execFileSync("git", ["archive", "-o", path.join(source, "source.tar"), commit], { cwd: root });
  execFileSync("tar", ["-xf", "source.tar"], { cwd: source });
  fs.cpSync(path.join(source, "examples/plugins"), release.examples, { recursive: true });
  // The binary gets its name last, so that an interrupted build is not taken for a whole one.
  const draft = `${release.bin}.${process.pid}`;
  go(source, "build", "-o", draft, ".");
  fs.renameSync(draft, release.bin);
  return release;
}
