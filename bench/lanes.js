// How much sooner lanes finish a plan. Run with `node bench/lanes.js [PLAN...]`, on an idle machine.
import { rmSync } from "node:fs";
import "../scripts/setup.js";
import { Sandpit, taskList } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const [AGENT_SECONDS, CHECK_SECONDS] = [2, 0.2];
const GOAL = 4.3;
const AGENT = `sleep ${AGENT_SECONDS}; echo done > $RALPH_TASK_ID.txt; echo '<promise>TASK_DONE</promise>'`;

/** Fourteen free tasks, and last of all a chain of six, which a scheduler that went by the list would start too late. */
const withChain = taskList(20).replace(
  /^- \[ \] T(1[6-9]|20) .*\n/gm,
  (line, number) => `${line}  - depends: T${number - 1}\n`,
);
const PLANS = {
  20: { tasks: taskList(20), lanes: [1, 5], repeats: 3 },
  64: { tasks: taskList(64), lanes: [1, 2, 10, 16], repeats: 1 },
  chain: { tasks: withChain, lanes: [1, 5], repeats: 1, criticalPath: 6 },
};

async function seconds(tasks, lanes) {
  const p = new Sandpit(scratch, { "TASKS.md": tasks });
  const started = performance.now();
  const flags = ["--parallel", `${lanes}`, "--check", `sleep ${CHECK_SECONDS}`, "--max-iterations", "0"];
  const { code, stdout, stderr } = await p.ralph("run", "--agent-cmd", AGENT, ...flags);
  if (code !== 0) throw new Error(stdout + stderr);
  return (performance.now() - started) / 1000;
}

const scratch = makeScratch();
const rows = [];
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PLANS)) {
  const { tasks, lanes: counts, repeats, criticalPath } = PLANS[name];
  let alone;
  for (const lanes of counts) {
    const times = [];
    for (let repeat = 0; repeat < repeats; repeat++) times.push(await seconds(tasks, lanes));
    const median = times.sort((a, b) => a - b)[Math.floor(repeats / 2)];
    alone ??= median;
    const path = criticalPath && {
      "of the critical path": +(median / criticalPath / (AGENT_SECONDS + CHECK_SECONDS)).toFixed(2),
    };
    rows.push({
      plan: name,
      lanes,
      seconds: +median.toFixed(1),
      "times faster": +(alone / median).toFixed(2),
      ...path,
    });
    if (name === "20" && lanes === 5 && alone / median < GOAL) process.exitCode = 1;
  }
}
rmSync(scratch, { recursive: true });
console.table(rows);
