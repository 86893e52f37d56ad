import {
  addUsersWork,
  expectTickedOnce,
  killRepeatedly,
  PATIENT,
  runOrResume,
  SERIES,
  USERS_FILES,
} from "../support/crashes.js";
import { expect, taskList, test } from "../support/test.js";
import { expectTidy, laneAgent } from "./support.js";

// T1 and T2 conflict, and T3 is refused once. The shared file is replaced whole, so that no kill can leave it empty.
const AGENT = `"$OUT/sleep" 600 &
work; tick $TASK
case $TASK in T1|T2) grep -q $TASK line || { echo "$(cat line) $TASK" > "$OUT/line-$$" && mv "$OUT/line-$$" line; };; esac
if [ $TASK$N = T31 ]; then touch broken; else rm -f broken; fi`;
const TASKS = `${taskList(5)}  - depends: T1-T4\n`;
const FLAGS = ["--parallel", "3", "--check", "echo $$ > check-output; test ! -e broken", "--max-iterations", "0"];
const IDS = ["T1", "T2", "T3", "T4", "T5"];

test.for(SERIES)("a run in lanes survives $kills kills from seed $seed", PATIENT, (series, { project, task }) =>
  killRepeatedly(series, task, {
    stride: 20,
    setUp() {
      const p = laneAgent(project({ "TASKS.md": TASKS, line: "start\n", ...USERS_FILES }), AGENT);
      const expectUsersWork = addUsersWork(p);
      return {
        p,
        launch: () => runOrResume(p, ["run", "--agent-cmd", "agent", ...FLAGS]),
        async expectEnd() {
          expect(await p.status()).toMatchObject({ verified: true, tasks: { done: 5, open: 0, blocked: 0 } });
          expectTickedOnce(p, IDS, "TASKS.md");
          expect(p.subjects()).toHaveLength(6);
          expect(p.read("line").trim().split(" ").sort()).toEqual(["T1", "T2", "start"]);
          expect(p.tracked()).toEqual([...IDS.map((id) => `${id}.txt`), "TASKS.md", "edited", "line", "staged"]);
          expectUsersWork();
          expect(p.has("check-output")).toBe(false);
          expectTidy(p);
        },
      };
    },
  }),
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
