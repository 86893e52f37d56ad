// Agents that do to git, and to their worktree, what nobody asked for.
import { readFileSync } from "node:fs";
import { describe } from "vitest";
import { expect, taskList, test } from "../support/test.js";
import { linkTool } from "../support/tools.js";
import { expectTidy, laneAgent, promptOf } from "./support.js";

const CHAIN = "- [ ] T1 A\n- [ ] T2 B\n  - depends: T1\n";

describe.for([[["--parallel", "2"]], [["--worktree"]]])("with %j", ([flags]) => {
  const filesAtTheEnd = async (p) =>
    p.git("ls-tree", "-r", "--name-only", flags[0] === "--worktree" ? `ralph/run-${(await p.status()).runId}` : "main");

  test.for(["git checkout -qb for-$TASK", "git checkout -q --detach"])(
    "work still lands after `%s`",
    async (deed, { project }) => {
      const p = laneAgent(project({ "TASKS.md": CHAIN }), `${deed}; work; claim`);
      expect(await p.run(...flags)).toExit(0);
      expect(await filesAtTheEnd(p)).toBe("T1.txt\nT2.txt\nTASKS.md");
    },
  );

  test.for(["git checkout -qf behind", "git reset -q --hard HEAD~"])(
    "`%s` takes back no commit",
    async (deed, { project }) => {
      const p = laneAgent(project({ "TASKS.md": taskList(1) }), `[ $N = 1 ] && ${deed}; work; claim`);
      p.sh("git branch behind; touch mine; git add mine; git commit -qm Mine");
      expect(await p.run(...flags)).toExit(0);
      expect(promptOf(p, "T1", 2)).toContain("took commits off the branch");
      expect([await filesAtTheEnd(p), p.git("log", "--format=%s", "behind")]).toEqual([
        "T1.txt\nTASKS.md\nmine",
        "start",
      ]);
    },
  );

  test("hooks in an ignored folder run", async ({ project }) => {
    const p = laneAgent(project({ "TASKS.md": taskList(1) }), "work; rm -f bad; [ $N = 1 ] && touch bad; claim");
    p.write({ ".husky/_/.gitignore": "*\n", ".husky/_/pre-commit": "#!/bin/sh\n! test -e bad\n" });
    p.git("config", "core.hooksPath", ".husky/_");
    expect(await p.run(...flags)).toExit(0);
    expect(await filesAtTheEnd(p)).toBe("T1.txt\nTASKS.md");
  });
});

describe.for([[["--parallel", "2"]], [[]]])("with %j", ([flags]) => {
  test.for([
    ["rm -r d; echo z > d", "d f"],
    ["git rm -q f; mkdir f; echo z > f/z", "d/a f/z"],
    ["rm f; mkdir f; echo z > f/z", "d/a f/z"],
    ["mv d e; ln -s e d", "d e/a f"],
  ])("a file and a folder may change places: %s", async ([deed, wanted], { project }) => {
    const p = laneAgent(project({ "TASKS.md": taskList(1), "d/a": "a\n", f: "f\n" }), `${deed}; claim`);
    expect(await p.run(...flags)).toExit(0);
    expect([p.tracked().slice(1).join(" "), p.dirty()]).toEqual([wanted, ""]);
  });
});

test("a stop that comes while a lane is landing is an ordinary one", async ({ project }) => {
  const p = laneAgent(project({ "TASKS.md": taskList(1) }), "work; claim");
  p.write({
    ".git/hooks/pre-commit": `#!/bin/sh\n[ -e "$OUT/hanging" ] && exit\ntouch "$OUT/hanging"; "$OUT/sleep" 600\n`,
  });
  const run = p.startRun("--parallel", "2");
  await p.agentReaches("hanging");
  run.child.kill("SIGINT");
  expect(await run.done).toExit(130);
  expect(await p.ralph("resume")).toExit(0);
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
});

test("secrets and copies that an agent commits do not land, and a new secret is kept and named", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": CHAIN }),
    "cat .env > $TASK.txt; echo key > $TASK.pem; git add -A; git commit -qm All; echo key > late.pem; claim",
  );
  p.write({ ".env": "A=1\n", "local.json": "{}\n" });
  p.sh("ln -s nowhere .env.gone");
  const run = await p.run("--parallel", "2", "--copy", ".env*", "--copy", "local.json");
  expect(run).toExit(0);
  expect([p.tracked(), p.read("T2.txt")]).toEqual([["T1.txt", "T2.txt", "TASKS.md"], "A=1\n"]);
  const [, place] = /Warning .*T2\.pem.* They are in (.*)/.exec(run.stdout);
  expect(["T1", "T2", "late"].map((name) => readFileSync(`${place}/${name}.pem`, "utf8"))).toEqual(
    Array(3).fill("key\n"),
  );
  expectTidy(p);
});

test("a lane that was cleaned is supplied and set up again, and so is a merge that changes what the set-up reads", async ({
  project,
}) => {
  const p = laneAgent(
    project({ "TASKS.md": CHAIN, ".gitignore": "deps\n.env\n", wanted: "1\n" }),
    `cat deps .env > $TASK.txt; [ $TASK = T1 ] && git clean -qfdX && echo 2 > wanted; claim`,
  );
  p.write({ ".env": "A=1\n" });
  const check = `[ $RALPH_LANE != 0 ] || [ "$(cat deps)" = "$(cat wanted)" ]`;
  expect(await p.run("--parallel", "2", "--copy", ".env", "--setup", "cp wanted deps", "--check", check)).toExit(0);
  expect([p.read("T2.txt"), p.calls()]).toEqual(["2\nA=1\n", 2]);
});

test.for(["echo new > lib/f", "echo new > lib/f; git -C lib commit -qam New"])(
  "a change to a submodule is refused: %s",
  async (deed, { project }) => {
    const p = laneAgent(project({ "TASKS.md": taskList(1) }), `${deed}; work; claim`);
    p.sh(
      `git config --global protocol.file.allow always; git init -q "$OUT/lib"; cd "$OUT/lib"; touch f; git add f; git commit -qm f`,
    );
    for (const tool of ["basename", "expr"]) linkTool(tool, p.bin);
    p.sh(`git submodule -q add "$OUT/lib" lib; git commit -qm Lib`);
    const run = await p.run("--parallel", "2");
    expect(run).toExit(5);
    expect(run.stdout).toContain("changes the submodule lib");
    expect(p.has("T1.txt")).toBe(false);
  },
);
