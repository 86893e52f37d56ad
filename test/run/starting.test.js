import { expect, taskList, test } from "../support/test.js";

test("a PROMPT.md alone, in a repository with no commit, where the project gains its tests", async ({ project }) => {
  const p = project({ "PROMPT.md": "Build an adder, with tests.\n" }, { commit: false }).agent(`
    case $CALL in
      1) echo 'exports.add = (a, b) => a - b;' > add.js ;;
      2) echo '{"scripts":{"test":"node add.test.js"}}' > package.json
         echo 'require("assert").equal(require("./add.js").add(1, 2), 3);' > add.test.js
         promise ;;
      3) echo 'exports.add = (a, b) => a + b;' > add.js; promise ;;
    esac`);
  const run = await p.run();
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Checks +none found yet/);
  expect(p.prompt(3)).toContain("-1 == 3");
  expect(run.stdout).toMatch(/Complete, and the checks pass.*\n +Checks +✓ passed +npm test/);
  expect(p.tracked()).toEqual(["add.js", "add.test.js", "package.json"]);
  expect(p.dirty()).toBe("?? PROMPT.md");
});

test("rules, a way of working and milestones in Chinese, where the agent marks, ticks and commits", async ({
  project,
}) => {
  const way =
    "# 工作方式\n\n1. 選下一個任務，標記為 [~]。\n2. 完成後打勾，並自行提交。\n3. 全部完成時輸出 <promise>COMPLETE</promise>\n";
  const p = project({
    "CLAUDE.md": "# 規則\n",
    "way-of-working.md": way,
    "milestone-steps.md":
      "# 里程碑\n\n## 第一階段\n- [ ] 建立資料模型\n- [ ] 實作登入\n\n## 第二階段\n- [ ] 撰寫文件\n",
  }).agent(`
    edit "s/\\[.\\] $RALPH_TASK_TITLE/[~] $RALPH_TASK_TITLE/" milestone-steps.md
    echo done > "$RALPH_TASK_TITLE.txt"
    edit 's/\\[~\\]/[x]/' milestone-steps.md
    git add -A && git commit -q -m "完成：$RALPH_TASK_TITLE"
    grep -q '\\[ \\]' milestone-steps.md || echo '全部完成。<promise>COMPLETE</promise>'`);
  const run = await p.run();
  expect(run).toExit(0);
  expect(p.subjects()).toEqual(["start", "完成：建立資料模型", "完成：實作登入", "完成：撰寫文件"]);
  expect(p.dirty()).toBe("");
  expect(p.prompt(1).startsWith(way)).toBe(true);
  expect(p.prompt(2)).toMatch(/Read CLAUDE\.md first.*- \[ \] 實作登入/s);
  expect(run.stdout).toContain("Complete, but unverified");
  expect(await p.status()).toMatchObject({ outcome: "complete", verified: false });
});

test.for([
  { args: ["Build it", "--completion-promise", "DONE", "--max-iterations", "10"], says: "<promise>DONE</promise>" },
  { args: ["Build it", "--completion-promise", "DONE"], says: "DONE" },
  { args: ["修正登入的錯誤。完成時輸出 FIXED"], says: "FIXED" },
  { args: ["Build it, then say <promise>SHIPPED</promise>."], says: "<promise>SHIPPED</promise>" },
])("a prompt on the command line: $args", async ({ args, says }, { project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    `echo $CALL > work.txt; echo Working.; [ $CALL = 1 ] || echo '${says}'`,
  );
  const run = await p.run(...args);
  expect(run).toExit(0);
  expect(p.calls()).toBe(2);
  expect(run.stdout).toMatch(new RegExp(`Promise +<promise>${says.replace(/<.*?>/g, "")}<`));
  expect(p.read("TASKS.md")).toBe(taskList(1));
});

test("files are found in any letter case, and the agent gets its variables", async ({ project }) => {
  const p = project({
    ".ralph/prompt.MD": "Go.",
    "implementation_plan.md": taskList(1),
    "signs.md": "Mind the gap.",
  }).agent('echo "$RALPH_RUN_ID|$RALPH_ITERATION|$RALPH_TASK_ID|$RALPH_TASK_TITLE" > env.txt; claim');
  expect(await p.run()).toExit(0);
  expect(p.read("env.txt")).toBe(`${(await p.status()).runId}|1|T1|Step 1\n`);
  expect(p.prompt(1)).toMatch(/^Go\.\n\nMind the gap\./);
});

test("a free-form plan is never done: the run ends on the promise", async ({ project }) => {
  const p = project({ "fix_plan.md": "# Plan\n\n- first\n- second\n- third\n" }).agent(
    "edit 3d fix_plan.md; grep -q '^- ' fix_plan.md || promise",
  );
  const run = await p.run();
  expect(run).toExit(0);
  expect(p.calls()).toBe(3);
  expect(run.stdout).toContain("fix_plan.md: free-form");
});

test("a run in a subfolder works there, and commits to the repository above", async ({ project }) => {
  const p = project({ "app/TASKS.md": taskList(1), "top.txt": "" }).agent("work; claim");
  expect(await p.start(["run", "--agent-cmd", "agent"], { cwd: `${p.dir}/app` }).done).toExit(0);
  expect(p.tracked()).toEqual(["app/T1.txt", "app/TASKS.md", "top.txt"]);
  expect(p.dirty()).toBe("");
});

test("with no git identity, commits are Ralph's", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  p.sh("git config --global --remove-section user && git config --global user.useConfigOnly true");
  const run = await p.run();
  expect(run).toExit(0);
  expect(run.stdout).toContain("commits are made as Ralph");
  expect(p.git("log", "-1", "--format=%an")).toBe("Ralph");
});

test("settings come from ralph.config.toml, and a flag wins", async ({ project }) => {
  const config = 'agent-cmd = "agent"\nmax-iterations = 1\ncheck = ["false"]\ndelay = "10ms"\n';
  const p = project({ "PROMPT.md": "Go.", "ralph.config.toml": config }).agent("echo $CALL > work.txt; promise");
  expect(await p.ralph("run")).toExit(2);
  expect(await p.ralph("run", "--max-iterations=2")).toExit(2);
  expect(p.calls()).toBe(3);
  expect(await p.ralph("run", "--no-checks")).toExit(0);
});

test("the demo is refused once, is sent back for a hollow test, and ends verified", async ({ project }) => {
  const run = await project({}, { git: false }).ralph("demo");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(
    /scripted agent.*Refused: .*Sent back for a proof: .*Complete and verified.*T3 .*, by test: .*shorten/s,
  );
  expect(run.stdout.match(/Refused/g)).toHaveLength(1);
});
