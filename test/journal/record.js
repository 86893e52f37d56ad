// Stores some runs that were killed half way, for format.test.js. Run `node test/journal/record.js VERSION`
// at each release.
import "../../scripts/setup.js";
import { Sandpit, taskList } from "../support/sandpit.js";
import { storeRun } from "../support/stored-runs.js";
import { makeScratch, removeScratch } from "../support/tools.js";

const CHECK = "test ! -e broken || { echo error: broken; exit 1; }";
const DONE = 'result "<promise>TASK_DONE</promise>" 1';
const BLOCKED = 'result "It needs a key.\\\\n<promise>BLOCKED</promise>" 1';
const REVIEWER = `mkdir "$OUT/rejected" 2> /dev/null && echo 'REJECT: "Step 1" is unmet. T1 is only half done' || echo APPROVE`;

const RUNS = {
  /** T1 is done, T2 is blocked, and T3 has been refused once. */
  plain: {
    flags: ["--proof", "off"],
    script: `work; case $CALL in 2) ${BLOCKED}; exit ;; 3) touch broken ;; 4) hang ;; esac; ${DONE}`,
  },
  /** T1 and T2 are merged, and two lanes are at work. */
  lanes: {
    flags: ["--proof", "off", "--parallel", "2"],
    script: `work; case $TASK in T3) "$OUT/sleep" 600 ;; T4) hang ;; esac; ${DONE}`,
  },
  /** Proof is on, and the reviewer has rejected one claim. */
  reviewer: {
    flags: ["--review", "cmd:reviewer"],
    script: `work; echo $CALL >> $TASK.txt; [ $TASK = T3 ] && hang; ${DONE}`,
  },
};

const scratch = makeScratch();
try {
  for (const [name, { flags, script }] of Object.entries(RUNS)) {
    const p = new Sandpit(scratch, { "TASKS.md": taskList(4) }, { proof: true }).agent(script, "claude");
    p.agent(REVIEWER, "reviewer");
    const run = p.start(["run", "--check", CHECK, ...flags]);
    try {
      await p.agentReaches("hanging");
      if (name === "lanes") await Promise.all(["Done: T1", "Done: T2"].map(run.prints));
    } finally {
      p.close();
      await p.allGone();
    }
    storeRun(p, name, process.argv[2]);
  }
} finally {
  await removeScratch(scratch);
}
