import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { CRASH_POINTS, SEED } from "../support/seed.js";
import { expect, taskList, test } from "../support/test.js";

// T2 and T3 are refused once, and T2 is then committed by the agent. T4 holds the run open until it has been killed.
const AGENT = `"$OUT/sleep" 600 &
echo '{"type":"assistant","message":{"id":"1","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":1000}}}'
work; tick $TASK
[ $TASK = T4 ] && echo waiting >&2 && await killed
if [ $TASK != T1 ] && [ $TASK != T4 ] && [ ! -e "$OUT/tried-$TASK" ]; then touch "$OUT/tried-$TASK" broken
else
  rm -f broken
  [ $TASK = T2 ] && git add T2.txt && git commit -q -m "The agent's T2" -- T2.txt TASKS.md
fi
sleep 0.05; result "Done." 1`;
const CHECK = "echo $$ > check-output; test ! -e broken";
/** How many the run prints before T4 waits. */
const EVENTS = 49;

const sample = (signal, seed, numRuns) =>
  fc.sample(
    fc.noBias(
      fc.record({
        signal: fc.constant(signal),
        event: fc.integer({ min: 1, max: EVENTS }),
        lateMs: fc.nat(120),
        atOnce: fc.boolean(),
        reset: fc.boolean(),
      }),
    ),
    { seed: SEED + seed, numRuns: Math.ceil(numRuns) },
  );
const points = [...sample("SIGKILL", 1, CRASH_POINTS.serial * 0.8), ...sample("SIGINT", 2, CRASH_POINTS.serial * 0.2)];

test.for(points)(
  "$signal $lateMs ms after event $event, then resumed",
  async ({ signal, event, lateMs, atOnce, reset }, { project }) => {
    const p = project({ "TASKS.md": taskList(4), edited: "0\n", staged: "0\n" }).agent(AGENT, "claude");
    p.sh("echo 1 > edited; echo 1 > staged; git add staged; echo 1 > untracked");
    const usersWork = () => [
      p.git("diff", "--cached"),
      p.git("diff"),
      p.read("untracked"),
      p.dirty().replace("?? check-output\n", ""),
    ];
    const before = usersWork();

    const run = p.start(["run", "--json", "--check", CHECK, "--on-fail", reset ? "reset" : "retry"]);
    let printed = 0;
    await new Promise((resolve) => {
      run.child.once("close", resolve).stdout.on("data", (text) => {
        printed += text.split("\n").length - 1;
        if (printed >= event || text.includes("waiting")) resolve();
      });
    });
    await sleep(lateMs);
    run.child.kill(signal);
    expect(await run.done).toExit(signal === "SIGINT" ? 130 : null);
    p.signalAgent("killed");

    // Either the watchdog clears up, or the resumed run does so itself.
    if (!atOnce) await p.allGone();
    const killed = await p.status();
    expect(await p.ralph("resume")).toExit(0);
    const resumed = await p.status();

    expect(resumed).toMatchObject({ verified: true, tasks: { done: 4, open: 0, blocked: 0 } });
    for (const count of ["iterations", "costUsd", "tokens", "runTimeMs"])
      expect(resumed[count]).toBeGreaterThanOrEqual(killed[count] ?? 0);
    expect(resumed.iterations).toBeGreaterThanOrEqual(p.calls());
    const ticks = p.git("log", "-p", "--format=", "TASKS.md").match(/^\+- \[x\] T\d/gm);
    expect(ticks.sort()).toEqual(["+- [x] T1", "+- [x] T2", "+- [x] T3", "+- [x] T4"]);
    for (const file of ["T1.txt", "T2.txt", "T3.txt", "T4.txt"])
      expect(p.git("rev-list", "--count", "HEAD", "--", file)).toBe("1");
    expect(p.tracked()).toEqual(["T1.txt", "T2.txt", "T3.txt", "T4.txt", "TASKS.md", "edited", "staged"]);
    expect(usersWork()).toEqual(before);
    await p.allGone();
  },
);
