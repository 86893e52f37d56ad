// Cancels a detached run with two queued ones, at moments around the hand-over from the first to the second. The agents
// ignore every polite signal. Run with `node bench/queue.js`.
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import "../scripts/setup.js";
import { Sandpit } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const GOAL_SECONDS = 5;
/** Each delay counts from the moment at which the first run's agent may finish. Null cancels while it still works. */
const DELAYS_MS = [null, 0, 200, 400, 700, 1000, 1500, 2500];
const WATCH_MS = 2000;
const LISTS = Object.fromEntries(["A", "B", "C"].map((id) => [`${id}.md`, `- [ ] ${id}1 Step\n`]));
const AGENT = "trap '' INT TERM HUP; if [ $TASK = A1 ]; then await go; work; claim; else escape; hang; fi";

const scratch = makeScratch();
const rows = {};
for (const delay of DELAYS_MS) {
  const p = new Sandpit(scratch, LISTS).agent(AGENT);
  await p.run("--tasks", "A.md", "--detach");
  for (const list of ["B.md", "C.md"]) await p.run("--tasks", list, "--queue");
  if (delay !== null) p.signalAgent("go");
  await sleep(delay ?? 0);
  const started = performance.now();
  await p.ralph("cancel");
  await p.allGone();
  const seconds = Math.round((performance.now() - started) / 100) / 10;
  const calls = p.calls();
  await sleep(WATCH_MS);
  const { outcome, queuedRuns } = await p.status();
  const later = p.calls() - calls + p.survivors().length + queuedRuns.filter(({ state }) => state !== "held").length;
  rows[delay === null ? "at work" : `${delay} ms`] = {
    seconds,
    outcome,
    held: queuedRuns.length,
    "started later": later,
  };
  if (seconds > GOAL_SECONDS || later > 0) process.exitCode = 1;
}
rmSync(scratch, { recursive: true });
console.table(rows);
