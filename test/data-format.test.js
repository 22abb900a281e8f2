// A data folder written by an earlier build must open whole, and play on.
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { checkSample } from "./support/sample-checks.js";
import { checkSiteSample } from "./support/sample-site.js";
import { env, sampleDescription, sampleFolder } from "./support/sample.js";
import { root, startServer, tempDir } from "./support/server.js";

const formats = fs.readdirSync(path.join(root, "test/testdata")).flatMap((name) => /^format-(\d+)$/.exec(name)?.[1] ?? []);

for (const format of formats) {
  test(`the sample data folder of format ${format}`, async (t) => {
    const DATA_DIR = tempDir(t);
    fs.cpSync(sampleFolder(format), DATA_DIR, { recursive: true });
    const server = await startServer(t, { env: { ...env, DATA_DIR } });
    await checkSample(t, server, JSON.parse(fs.readFileSync(sampleDescription(format), "utf8")));
    await server.stop();
    if (format >= 2) await t.test("keeps a table's policy, notices, results and webhooks", (t) => checkSiteSample(t, { DATA_DIR }));
  });
}
