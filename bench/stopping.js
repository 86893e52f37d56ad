// How long a stop takes when the agent and its daemon ignore every polite signal. Run with `node bench/stopping.js`.
import { rmSync } from "node:fs";
import "../scripts/setup.js";
import { Sandpit } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const GOAL_SECONDS = 5;
const REPEATS = 5;
const signal = (name) => (run) => run.child.kill(name);
const STOPS = {
  SIGINT: signal("SIGINT"),
  SIGTERM: signal("SIGTERM"),
  SIGKILL: signal("SIGKILL"),
  "ralph cancel": (_, p) => p.ralph("cancel"),
};

const scratch = makeScratch();
const rows = {};
for (const [name, stop] of Object.entries(STOPS)) {
  let slowest = 0;
  for (let repeat = 0; repeat < REPEATS; repeat++) {
    const p = new Sandpit(scratch, { "PROMPT.md": "Go." }).agent("escape; trap '' INT TERM HUP; hang", "claude");
    const run = p.start(["run"]);
    await p.agentReaches("hanging");
    const started = performance.now();
    await Promise.all([stop(run, p), run.done]);
    await p.allGone();
    slowest = Math.max(slowest, (performance.now() - started) / 1000);
  }
  rows[name] = { "slowest, in seconds": Math.round(slowest * 10) / 10 };
  if (slowest > GOAL_SECONDS) process.exitCode = 1;
}
rmSync(scratch, { recursive: true });
console.table(rows);
