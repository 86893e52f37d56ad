import { expect, taskList, test } from "../support/test.js";

const FILES = { "TASKS.md": taskList(1), state: "good\n" };
const FLAGS = ["--approve", "each", "--check", "grep -q good state"];
const REFUSED_FIRST = `if [ $CALL = 1 ]; then echo first > a.js; echo bad > state; else echo good > state; work; fi; claim`;

async function shownFor(p, ...iteration) {
  const { stdout } = await p.ralph("diff", ...iteration);
  return Array.from(stdout.matchAll(/^diff --git a\/(\S+)/gm), ([, path]) => path);
}

test.for([[[]], [["--worktree"]], [["--parallel", "2"]]])(
  "the diff of held work has what a refused attempt left, before and after approval: %j",
  async ([flags], { project }) => {
    const p = project(FILES).agent(REFUSED_FIRST);
    const start = p.git("rev-parse", "HEAD");
    const run = await p.run(...FLAGS, ...flags);
    expect(run).toExit(5);
    expect(run.stdout).toContain("ralph diff 2, then ralph approve");
    const shown = await shownFor(p, "2");
    expect(shown).toEqual(["T1.txt", "TASKS.md", "a.js"]);
    await p.ralph("approve");
    expect(await p.ralph("resume")).toExit(0);
    expect(
      p.git("diff", "--name-only", start, p.git("log", "--branches", "-1", "--format=%H", "--", "T1.txt")).split("\n"),
    ).toEqual(shown);
    expect(await shownFor(p, "2")).toEqual(shown);
  },
);

test("so has the report", async ({ project }) => {
  const p = project(FILES).agent(REFUSED_FIRST);
  await p.run(...FLAGS);
  await p.ralph("report", "--out", "../out/report.html");
  const [, secondAttempt] = /id="attempt-1"(.*?)<\/section>/s.exec(p.noted("report.html"));
  expect(secondAttempt).toContain("a.js");
});

test("it has what a killed attempt left, and not what a person edited meanwhile", async ({ project }) => {
  const p = project(FILES).agent("if [ $CALL = 1 ]; then echo first > a.js; hang; fi; work; claim");
  const { child, done } = p.startRun(...FLAGS);
  await p.agentReaches("hanging");
  child.kill("SIGINT");
  await done;
  p.write({ "mine.js": "mine\n" });
  expect(await p.ralph("resume")).toExit(5);
  expect(await shownFor(p, "2")).toEqual(["T1.txt", "TASKS.md", "a.js"]);
});

test.for([[[]], [["--parallel", "2"]]])("it has a file that only left git: %j", async ([flags], { project }) => {
  const p = project({ ...FILES, old: "text\n" }).agent("git rm -q --cached old; echo old > .gitignore; claim");
  expect(await p.run(...FLAGS, ...flags)).toExit(5);
  expect(await shownFor(p, "1")).toEqual([".gitignore", "TASKS.md", "old"]);
  await p.ralph("report", "--out", "../out/report.html");
  expect(p.noted("report.html")).toContain("deleted file mode");
});

test("it has an edit of the user's that the agent committed", async ({ project }) => {
  const p = project({ ...FILES, draft: "" }).agent("work; git add -A; git commit -qm all; claim");
  p.write({ draft: "mine\n" });
  expect(await p.run(...FLAGS)).toExit(5);
  expect(await shownFor(p, "1")).toEqual(["T1.txt", "TASKS.md", "draft"]);
});

test("a filter that git shows files through hides nothing", async ({ project }) => {
  const p = project({ ...FILES, "a.js": "first\n", ".gitattributes": "*.js diff=blank\n" });
  p.git("config", "diff.blank.textconv", "true");
  await p.agent("echo second > a.js; claim").run(...FLAGS);
  expect((await p.ralph("diff", "1")).stdout).toContain("+second");
});

test("what a lane accepted earlier is held, though its last iteration gives up", async ({ project }) => {
  const p = project(FILES).agent(`
    if [ $CALL = 1 ]; then echo first > a.js; touch "$OUT/red"; elif [ $CALL = 2 ]; then rm "$OUT/red"
    else echo '<promise>BLOCKED</promise>'; fi`);
  expect(await p.run("--parallel", "2", "--approve", "each", "--check", 'test ! -e "$OUT/red"')).toExit(5);
  expect(p.has("a.js")).toBe(false);
  expect(await shownFor(p, "3")).toContain("a.js");
});

test("a new run's diffs have what the run before it left unaccepted", async ({ project }) => {
  const p = project(FILES).agent(REFUSED_FIRST);
  expect(await p.run(...FLAGS, "--max-iterations", "1")).toExit(2);
  expect(await p.run(...FLAGS)).toExit(5);
  const kept = ["T1.txt", "TASKS.md", "a.js"];
  expect([await shownFor(p, "1"), await shownFor(p)]).toEqual([kept, kept]);
});
