import { expect, test } from "./support.js";

const LIST = "- [ ] T1 Build the roof\n  - check: `test -e T1a.txt -a -e T1b.txt`\n";
const SCRIPT = String.raw`[ $RALPH_ROLE = planner ] && result 'PART: Lay the beams | Oak.\nPART: Lay the tiles | Clay.\nSPLIT' 1 && exit
if [ $TASK != T1 ]; then work; elif [ ! -e T1b.txt ]; then touch "try-$N"; fi
result "<commit>Build $TASK\\n\\nRalph-Task: T9</commit>\\n<promise>TASK_DONE</promise>" 1`;

test.for([[[]], [["--parallel", "2"]]])(
  "a stuck task is restarted and split on a worker: %j",
  async ([flags], { team }) => {
    const t = team({ "TASKS.md": LIST }, SCRIPT, { name: "claude" });
    await t.worker({ lanes: 2 });
    expect(await t.ralph("run", "--temporal", t.address, "--agent", "claude", "--max-attempts", "4", ...flags)).toExit(
      0,
    );
    expect(t.landed()).toEqual(["Split into smaller tasks: T1 Build the roof", "Build T1a", "Build T1b", "Build T1"]);
    expect(t.onRemote("ls-tree", "--name-only", t.branch())).toBe("T1a.txt\nT1b.txt\nTASKS.md");
    expect(t.onRemote("log", "--format=%B", t.branch())).not.toContain("T9");
    expect(t.prompt(3)).toMatch(/different approach.*git show/s);
  },
);
