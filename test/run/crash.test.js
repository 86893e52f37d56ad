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

// T2 and T3 are refused once, and T2 is then committed by the agent.
const AGENT = `"$OUT/sleep" 600 &
echo '{"type":"assistant","message":{"id":"1","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":1000}}}'
work; tick $TASK
if [ $TASK != T1 ] && [ $TASK != T4 ] && [ ! -e "$OUT/tried-$TASK" ]; then touch "$OUT/tried-$TASK" broken
else
  rm -f broken
  [ $TASK = T2 ] && git add T2.txt && git commit -q -m "The agent's T2" -- T2.txt TASKS.md
fi
sleep 0.05; result "Done." 1`;
const FLAGS = ["--check", "echo $$ > check-output; test ! -e broken", "--max-iterations", "0", "--max-cost", "0"];
const IDS = ["T1", "T2", "T3", "T4"];

test.for(SERIES)("a serial run survives $kills kills from seed $seed", PATIENT, (series, { project, task }) =>
  killRepeatedly(series, task, {
    stride: 14,
    setUp(round) {
      const p = project({ "TASKS.md": taskList(4), ...USERS_FILES }).agent(AGENT, "claude");
      const expectUsersWork = addUsersWork(p);
      return {
        p,
        launch: () => runOrResume(p, ["run", ...FLAGS, "--on-fail", round % 2 ? "reset" : "retry"]),
        async expectEnd() {
          const status = await p.status();
          expect(status).toMatchObject({ verified: true, tasks: { done: 4, open: 0, blocked: 0 } });
          expect(status.iterations).toBeGreaterThanOrEqual(p.calls());
          expectTickedOnce(p, IDS, "TASKS.md");
          for (const id of IDS) expect(p.git("rev-list", "--count", "HEAD", "--", `${id}.txt`)).toBe("1");
          expect(p.tracked()).toEqual([...IDS.map((id) => `${id}.txt`), "TASKS.md", "edited", "staged"]);
          expectUsersWork();
        },
      };
    },
  }),
);
