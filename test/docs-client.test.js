// Runs the example of docs/writing-a-client.md as it is written.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { root, run, startServer } from "./support/server.js";

test("the example plays a bot to the end, and exits", async (t) => {
  const page = fs.readFileSync(path.join(root, "docs", "writing-a-client.md"), "utf8").replaceAll("\r\n", "\n");
  const [, example] = /^```js\n(.*?)^```$/ms.exec(page);
  assert.match(example, /localhost:8080/);
  const server = await startServer(t);

  const source = example.replace(":8080", `:${server.port}`);
  const { code, output } = await run(["--input-type=module", "-e", source], { bin: process.execPath, cwd: root });
  assert.match(output, /^I (won|did not win)\n$/);
  assert.equal(code, 0);
});
