import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { CRASH_POINTS, SEED } from "../support/seed.js";
import { expect, taskList, test } from "../support/test.js";
import { expectTidy, laneAgent } from "./support.js";

// T1 and T2 conflict, T3 is refused once, and T5 holds the run open until it has been killed.
const AGENT = `"$OUT/sleep" 600 &
work; tick $TASK
case $TASK in T1|T2) grep -q $TASK line || echo "$(cat line) $TASK" > line;; esac
if [ $TASK$N = T31 ]; then touch broken; else rm -f broken; fi
[ $TASK = T5 ] && echo "all is merged" && await killed; true`;
const TASKS = `${taskList(5)}  - depends: T1-T4\n`;
const MERGING = ["merge-started", "merge-assessed", "merge-ended"];

const sample = (signal, types, most, seed, numRuns) =>
  fc.sample(
    fc.noBias(
      fc.record({
        signal: fc.constant(signal),
        type: fc.constantFrom(...types),
        nth: fc.integer({ min: 1, max: most }),
        lateMs: fc.oneof(fc.nat(15), fc.nat(150)),
        atOnce: fc.boolean(),
      }),
    ),
    { seed: SEED + seed, numRuns: Math.ceil(numRuns) },
  );
const IN_A_LANE = ["lane-assigned", "lane-ready", "agent-finished", "iteration-assessed", "iteration-landed"];
const points = [
  ...sample("SIGKILL", MERGING, 3, 1, CRASH_POINTS.lanes * 0.4),
  ...sample("SIGKILL", ["run-started", ...IN_A_LANE], 5, 2, CRASH_POINTS.lanes * 0.4).map((point) =>
    point.type === "run-started" ? { ...point, nth: 1 } : point,
  ),
  ...sample("SIGINT", [...MERGING, ...IN_A_LANE], 3, 3, CRASH_POINTS.lanes * 0.2),
];

test.for(points)(
  "$signal $lateMs ms after $type $nth, then resumed",
  async ({ signal, type, nth, lateMs, atOnce }, { project }) => {
    const p = laneAgent(project({ "TASKS.md": TASKS, line: "start\n", edited: "0\n", staged: "0\n" }), AGENT);
    p.sh("echo 1 > edited; echo 1 > staged; git add staged; echo 1 > untracked");
    const usersWork = () => [p.git("diff", "--cached"), p.git("diff"), p.read("untracked"), p.dirty()];
    const before = usersWork();

    const run = p.startRun("--json", "--parallel", "3", "--check", "echo $$ > check-output; test ! -e broken");
    let printed = "";
    await new Promise((resolve) => {
      run.child.once("close", resolve).stdout.on("data", (text) => {
        printed += text;
        if (printed.split(`"type":"${type}"`).length > nth || printed.includes("all is merged")) resolve();
      });
    });
    await sleep(lateMs);
    run.child.kill(signal);
    expect(await run.done).toExit(signal === "SIGINT" ? 130 : null);
    p.signalAgent("killed");
    if (!atOnce) await p.allGone();

    expect(await p.ralph("resume")).toExit(0);
    expect(await p.status()).toMatchObject({ verified: true, tasks: { done: 5, open: 0, blocked: 0 } });
    const ticks = p.git("log", "-p", "--format=", "TASKS.md").match(/^\+- \[x\] T\d/gm);
    const ids = ["T1", "T2", "T3", "T4", "T5"];
    expect(ticks.sort()).toEqual(ids.map((id) => `+- [x] ${id}`));
    expect(p.subjects()).toHaveLength(6);
    expect(p.read("line").trim().split(" ").sort()).toEqual(["T1", "T2", "start"]);
    expect(p.tracked()).toEqual([...ids.map((id) => `${id}.txt`), "TASKS.md", "edited", "line", "staged"]);
    expect(usersWork()).toEqual(before);
    expectTidy(p);
    await p.allGone();
  },
);

test.for(["cancel", "run"])("after a kill, `ralph %s` clears the worktrees away", async (command, { project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(2) }), `work; [ $N = 1 ] && meet a 2 && hang; claim`);
  const run = p.startRun("--parallel", "2");
  await p.agentReaches("hanging");
  run.child.kill("SIGKILL");
  await p.allGone();
  expect(await (command === "run" ? p.run() : p.ralph(command))).toExit(0);
  expectTidy(p);
  expect(p.git("for-each-ref", "refs/ralph/*/shelved/*").split("\n")).toHaveLength(2);
});
