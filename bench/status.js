// How long `ralph status` takes on a run of 1,000 iterations, beside a bare start of Node. Run with `node bench/status.js`.
import { spawnSync } from "node:child_process";
import { rmSync, statSync } from "node:fs";
import { loadavg } from "node:os";
import "../scripts/setup.js";
import { RALPH } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";
import { longRun } from "./long-journal.js";

const GOAL_RATIO = 3;
const ITERATIONS = 1000;
const REPEATS = 31;

const scratch = makeScratch();
const runs = {
  "1 iteration": await longRun(scratch, { iterations: 1, tasks: 1 }),
  "1,000 iterations, 100 tasks": await longRun(scratch, { iterations: ITERATIONS, tasks: 100 }),
  "1,000 iterations, 1,000 tasks": await longRun(scratch, { iterations: ITERATIONS, tasks: ITERATIONS }),
};
const cases = [
  { name: "a bare node", args: ["-e", ""], p: runs["1 iteration"], times: [] },
  ...Object.entries(runs).map(([name, p]) => ({ name, args: [RALPH, "status"], p, times: [] })),
];

// The cases take turns, so that a change of load falls on all alike.
for (let repeat = 0; repeat < REPEATS; repeat++) {
  for (const { name, args, p, times } of cases) {
    const started = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: p.dir, env: p.env });
    if (status !== 0) throw new Error(`${name} failed: ${stderr}`);
    times.push(performance.now() - started);
  }
}

const median = ({ times }) => times.toSorted((a, b) => a - b)[Math.floor(REPEATS / 2)];
const rows = cases.map((each) => {
  const ratio = median(each) / median(cases[0]);
  if (ratio > GOAL_RATIO) process.exitCode = 1;
  const size = each.name in runs && { "journal, in MB": Math.round(statSync(each.p.journalFile()).size / 1e5) / 10 };
  return [each.name, { "median, in ms": Math.round(median(each)), "times node": Number(ratio.toFixed(2)), ...size }];
});
rmSync(scratch, { recursive: true });
console.table(Object.fromEntries(rows));
console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
