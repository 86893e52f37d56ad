import {
  addUsersWork,
  expectTickedOnce,
  killRepeatedly,
  PATIENT,
  runOrResume,
  SERIES,
  USERS_FILES,
} from "../support/crashes.js";
import { expect, test } from "../support/test.js";
import { CHECK, nodeProject, provers, testOf, writes } from "./person.js";

// T1 gives its test only when it is asked, T2 has a check of its own, and T3's test would pass without its work.
const TASKS = "- [ ] T1 Write half\n- [ ] T2 Take notes\n  - check: test -f T2.txt\n- [ ] T3 Write third\n";
const AGENT = `"$OUT/sleep" 600 &
case $TASK in
T1) if [ -e half.js ]; then ${writes("test/half.test.js", testOf("halves", "half.js", "half(8)", 4))}fi
${writes("half.js", "export const half = (a) => a / 2;\n")};;
T2) work;;
T3) ${writes("third.js", "export const third = (a) => a / 3;\n")}${writes("test/third.test.js", testOf("thirds", "sum.js", "twice(3)", 6))};;
esac
claim`;
const RUN = ["run", "--agent-cmd", "agent", ...CHECK, "--max-iterations", "0"];
const FILES = ["T2.txt", "half.js", "test/half.test.js", "test/third.test.js", "third.js"];

test.for(SERIES)("$kills kills from seed $seed lose no proof and invent none", PATIENT, (series, { project, task }) =>
  killRepeatedly(series, task, {
    stride: 10,
    setUp(round) {
      const p = nodeProject(project, TASKS, USERS_FILES).agent(AGENT);
      const expectUsersWork = addUsersWork(p);
      return {
        p,
        launch: () => runOrResume(p, [...RUN, ...(round % 2 ? ["--parallel", "2"] : [])], 7),
        async expectEnd() {
          expect(await provers(p)).toEqual({ T1: "test", T2: "test", T3: "" });
          expectTickedOnce(p, ["T1", "T2", "T3"], "TASKS.md");
          expect(p.subjects()).toHaveLength(4);
          expect(p.git("diff", "--name-only", "HEAD~3", "HEAD", ":!TASKS.md").split("\n")).toEqual(FILES);
          expectUsersWork();
        },
      };
    },
  }),
);
