// Runs the crash tests with a thousand kills from a random seed. RALPH_CRASH_SEED draws the points of an earlier run.
import { randomInt } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { install } from "./install.js";
import { root, run, VITEST } from "./offline.js";

process.env.RALPH_CRASH_SEED ??= String(randomInt(2 ** 30));
process.env.RALPH_CRASH_POINTS ??= "1000";
const seed = `RALPH_CRASH_SEED=${process.env.RALPH_CRASH_SEED}`;
console.log(`${seed} RALPH_CRASH_POINTS=${process.env.RALPH_CRASH_POINTS}`);

install(join(root, "test/forges"));
const report = join(root, "node_modules/.cache/soak.json");
run([
  ...VITEST,
  ...["--project", "slow", "--project", "forges", "--maxWorkers", "5"],
  ...["--reporter", "default", "--reporter", "json", "--outputFile", report],
  "/crash.test.js",
  ...process.argv.slice(2),
]);

const tests = JSON.parse(readFileSync(report, "utf8")).testResults.flatMap((file) => file.assertionResults);
const kills = tests.reduce((sum, { meta }) => sum + (meta.kills ?? 0), 0);
console.log(`${kills} kills hit a live process, and every run came to the right end. ${seed}`);
