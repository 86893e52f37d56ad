// What the plugin's hooks cost a Claude Code session, beside a bare start of Node. Run with `node bench/hook.js`.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { loadavg } from "node:os";
import "../scripts/setup.js";
import { Session } from "../test/plugin/support.js";
import { Sandpit } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const GOAL_RATIO = 1;
const FIRST_CALL = "an iteration's first tool call";
const REPEATS = 31;

const scratch = makeScratch();
const p = new Sandpit(scratch);
const other = new Sandpit(scratch);
const [idle, looping, starting] = [new Session(p), new Session(p), new Session(other)];
for (const session of [looping, starting]) await session.type("/ralph-loop Go");

const CASES = {
  "a bare node": () => ({ code: spawnSync(process.execPath, ["-e", ""], { env: p.env }).status }),
  "Stop, with no loop": () => idle.fire("Stop"),
  "a tool call, with no loop": () => idle.fire("PreToolUse"),
  "a tool call, in a loop": () => looping.use("Bash", { command: "ls" }),
  [FIRST_CALL]() {
    // Each iteration begins without this record of the headroom.
    rmSync(starting.ticket.replace(/loop$/, "tool"), { force: true });
    return starting.use("Bash", { command: "ls" });
  },
};

// The cases take turns, so that a change of load falls on all alike.
const times = Object.keys(CASES).map(() => []);
for (let repeat = 0; repeat < REPEATS; repeat++) {
  for (const [at, [name, run]] of Object.entries(CASES).entries()) {
    const started = performance.now();
    const { code, told } = await run();
    if (code !== 0 || told) throw new Error(`${name} failed: ${told}`);
    times[at].push(performance.now() - started);
  }
}
p.close();
other.close();
rmSync(scratch, { recursive: true });

const medians = times.map((list) => list.toSorted((a, b) => a - b)[Math.floor(REPEATS / 2)]);
const rows = Object.keys(CASES).map((name, at) => {
  const ratio = medians[at] / medians[0];
  if (name !== FIRST_CALL && ratio > GOAL_RATIO) process.exitCode = 1;
  return [name, { "median, in ms": Math.round(medians[at]), "times node": Number(ratio.toFixed(2)) }];
});
console.table(Object.fromEntries(rows));
console.log(`Load average: ${loadavg()[0].toFixed(1)}`);
