import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import MarkdownIt from "markdown-it";
import { storedRun } from "../support/stored-runs.js";
import { expect, taskList, test } from "../support/test.js";
import { HOSTILE, inLanes, writeJournal } from "./support.js";

const CHECK = ["--check", "! grep broken *.txt"];

async function html(p, ...args) {
  const run = await p.ralph("report", "--out", "-", ...args);
  expect(run).toExit(0);
  return run.stdout;
}

/** As a person reads it, on one line. */
const textOf = (page) =>
  page
    .replace(/^.*<body>/s, "")
    .replace(/<i .*?<\/i>|<[^>]+>/g, " ")
    .replace(/\s+/g, " ");
const report = async (p, ...args) => textOf(await html(p, ...args));
const resultsIn = (text) =>
  Array.from(text.matchAll(/Iteration (\d+): ([a-zA-Z ]+),/g), ([, number, word]) => `${number} ${word}`);

test("it answers the five questions, and has each attempt's account, checks and diff", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(
    String.raw`case $CALL in 2|3) echo "broken $CALL" > T2.txt;; *) work;; esac
    result "Account $CALL.\n<promise>TASK_DONE</promise>" 0.$CALL`,
    "claude",
  );
  expect(await p.ralph("run", ...CHECK)).toExit(0);
  const written = await p.ralph("report");
  expect([written.stdout.trim(), p.dirty()]).toEqual([join(p.runFolder(), "report.html"), ""]);

  const text = textOf(readFileSync(written.stdout.trim(), "utf8"));
  expect(text).toMatch(/Complete, and the checks pass.*Is it done\? 2 of 2 tasks ! grep broken \*.txt passed/);
  expect(text).toMatch(/What changed\? 3 files \+4 −2.*What did it cost\? \$1.00 \$1.00 \(reported\)/);
  expect(text).toMatch(/struggle\? 2 findings 1 repeated failure.*What do I do now\? ralph diff/);
  expect(text).toContain("T2 Step 2 $0.90 T1 Step 1 $0.10");
  expect(resultsIn(text)).toEqual(["1 Accepted", "2 Refused", "3 Refused", "4 Accepted"]);
  expect(text).toMatch(/Account 3\. Checks .* failed .* T2.txt:broken 3 .*Changes .* -broken 2 \+broken 3/);

  p.sh("git for-each-ref --format='delete %(refname)' refs/ralph | git update-ref --stdin; git gc -q --prune=now");
  expect(await report(p)).toMatch(/\+T1 .*Account 2\..*Git no longer has the snapshots/);
  const blob = p.git("rev-parse", "HEAD:T1.txt");
  p.sh("rm T1.txt; mv .git/objects/pack packs; cat packs/*.pack | git unpack-objects -q");
  rmSync(join(p.dir, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  expect(await report(p)).toMatch(/What changed\? Unknown.*Account 1\..*Git no longer has.*Account 2\./);
});

test("it says no more than status does of a run with no check and no cost", async ({ project }) => {
  const p = project({ "PROMPT.md": "Go." }).agent("case $CALL in 1) exit 1;; 2) echo a > a;; 4) promise;; esac");
  expect(await p.run()).toExit(0);
  const text = await report(p);
  expect(text).toMatch(/Complete, but unverified.*nothing was verified.*cost\? Unknown cost unknown for 4 calls/);
  expect(text).not.toMatch(/\$\d/);
  expect(resultsIn(text)).toEqual(["1 Call failed", "1 Accepted", "2 Idle", "3 Accepted"]);
  expect(text).toContain("Backing off");
});

test("what needs a person comes with its command, which names a run that is not the latest", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent(
    `case $TASK in T1) work; echo "BLOCKED: no database";; *) echo "<question>Which port?</question>";; esac`,
  );
  expect(await p.run()).toExit(5);
  const { runId } = await p.status();
  expect(await report(p)).toMatch(
    /Which port\? ralph answer &quot;YOUR ANSWER.*Blocked T1 Step 1 BLOCKED: no database Its work git show refs\/ralph/,
  );
  await p.run("Go.", "--max-iterations", "1");
  expect(await report(p, runId)).toMatch(new RegExp(`ralph answer --run ${runId} .*ralph resume ${runId}`));
  const { stdout } = await p.ralph("status", runId);
  expect(stdout).toContain(`Try again ralph resume ${runId}`);
  expect(stdout).toContain(`ralph answer --run ${runId} "YOUR ANSWER"; then ralph resume ${runId}`);
  expect((await p.ralph("report", runId, "--format", "md")).stdout).toContain(
    `1. \`ralph resume ${runId}\`, after you have replied`,
  );
});

test("the status of an earlier run aims its own commands at that run, and not the agent's", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent('echo "<question>Shall I try ralph resume?</question>"');
  await p.run("--max-iterations", "1");
  const { runId } = await p.status();
  await p.run("Go.", "--max-iterations", "1");
  const { stdout } = await p.ralph("status", runId);
  expect(stdout).toMatch(new RegExp(`Needs you .*Shall I try ralph resume\\?\n +ralph answer --run ${runId} "YOUR`));
});

test("work that was rejected or rolled back is not shown as accepted", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2) }).agent("work; claim");
  expect(await p.run("--approve", "first", "--review", "cmd:echo APPROVE")).toExit(5);
  expect(await report(p)).toMatch(/waits for your approval.*Reviewer approved.*Iteration 1: Held/);
  expect((await p.ralph("report", "--format", "md")).stdout).toContain(
    '`ralph diff 1`, then `ralph approve` or `ralph reject "REASON"`',
  );
  await p.ralph("reject", "Too hasty.");
  await p.ralph("resume");
  await p.ralph("approve");
  expect(await p.ralph("resume")).toExit(0);
  expect(await p.ralph("rollback", "2")).toExit(0);
  const text = await report(p);
  expect(resultsIn(text)).toEqual(["1 Rejected", "2 Accepted", "3 Rolled back"]);
  expect(text).toMatch(/The run was rolled back.*1 of 2 tasks.*Rejected Too hasty\./);
  await p.ralph("rollback", "--undo");
  expect(resultsIn(await report(p))).toEqual(["1 Rejected", "2 Accepted", "3 Accepted"]);
});

test("a killed run that 0.1.0 stored, and one with no iteration, have a report", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  await p.run();
  writeJournal(p.runFolder(), p.events().slice(0, 1));
  expect(await report(p)).toMatch(/Interrupted.*Checks: not run yet.*No file.*Nothing.*no iteration.*ralph resume/);

  const stored = storedRun(project, "plain");
  stored.sh("rm -rf .git && git init -q");
  const text = await report(stored);
  expect(text).toContain("$3.00 or more $3.00 (reported), cost unknown for 1 call");
  expect(text).toMatch(/Interrupted.*Blocked T2 Step 2 No way\. Its work.*What changed\? Unknown/);
  expect(resultsIn(text).at(-1)).toBe("4 Interrupted");
});

test("lanes lie side by side, and their work is only queued until a merge lands or returns it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(3) }).agent("work; claim");
  await p.run();
  writeJournal(p.runFolder(), inLanes(p.events()));
  const page = await html(p);
  expect(resultsIn(textOf(page))).toEqual(["1 Accepted", "2 Refused", "3 Queued"]);
  expect(textOf(page)).toMatch(/1 of 3 tasks.*it conflicts with the tip.*Lane 1 Lane 2 Branch/);
  const [one, two, three] = Array.from(
    page.matchAll(/<title>Iteration.*?<rect x="([\d.]+)%" y="(\d+)" width="([\d.]+)%" height="(\d+)"/g),
    ([, x, y, width, height]) => ({ from: +x, to: +x + +width, floor: +y + +height }),
  );
  expect([two.from < one.to, two.floor > one.floor, three.floor]).toEqual([true, true, one.floor]);
});

test("a flood of diff and output is cut, with the command that shows the rest", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent(
    `yes '"<&>"' | head -n 200000 > big; echo last-file > small; claim`,
  );
  await p.run("--check", "yes | head -n 200000");
  const page = await html(p);
  const { runId } = await p.status();
  expect(page.length).toBeLessThan(1_000_000);
  expect(textOf(page)).toMatch(
    new RegExp(
      `Changes 2 files \\+200,001.*whole diff: ralph diff ${runId} --task T1 small .*\\+last-file.*All of it: ralph logs ${runId} 1 .*whole diff: ralph diff ${runId} 1`,
    ),
  );
});

test("Markdown keeps titles as text, tells nothing private, and fits GitHub", async ({ project }) => {
  const more = Array.from({ length: 700 }, (_, at) => `- [ ] T${at + 2} ${"长".repeat(150)}\n`).join("");
  const p = project({ "TASKS.md": `- [ ] T1 ${HOSTILE}\n${more}` });
  p.agent(`echo "BLOCKED: see $PWD/a and $OUT/b, or run secret-probe with $API_KEY"`);
  p.agent("", "secret-probe");
  p.env.API_KEY = "a-long-secret-value";
  await p.run("--hidden-check", "secret-probe", "--max-iterations", "1");
  const out = join(p.out, "new/summary.md");
  expect(await p.ralph("report", "--out", out)).toExit(0);
  const markdown = readFileSync(out, "utf8");
  expect((await p.ralph("report", "--format", "md")).stdout).toBe(markdown);

  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(markdown).toMatch(/Out of iterations.*A hidden check: not run.*BLOCKED: see a and.*and \d+ more/s);
  for (const secret of [p.base, "secret-probe", p.env.API_KEY, "fixes #12", "\x1b"])
    expect(markdown).not.toContain(secret);
  const rendered = new MarkdownIt({ html: true }).render(markdown);
  expect(rendered).toContain("<code>T1 &lt;script&gt;alert(1)");
  expect(rendered.replace(/<code>.*?<\/code>/g, "")).not.toMatch(/script|img|@|#12|标题/);
});

test("bad input gets its cause", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }).agent("work; claim");
  await p.run();
  symlinkSync(p.dir, join(p.out, "link"));
  for (const [args, cause] of [
    [["report", "--format", "pdf"], "html or md"],
    [["report", "--out", "."], "cannot be written"],
    [["report", "--out", "TASKS.md"], "is a file of the run"],
    [["report", "--out", join(p.out, "link/TASKS.md")], "is a file of the run"],
    [["report", "--out", join(p.out, "link/ralph.config.toml")], "is a file of the run"],
    [["ui", "--port", "http"], "--port cannot be"],
  ]) {
    expect(await p.ralph(...args)).toMatchObject({ code: 64, stderr: expect.stringContaining(cause) });
  }
  expect(p.dirty()).toBe("");
});

test("the demo ends by naming its report", async ({ project }) => {
  const { stdout } = await project({}, { git: false }).ralph("demo");
  expect(stdout).toMatch(/ralph init.*once you have installed ralph/s);
  const [, path] = /report: +(.*)\n$/.exec(stdout);
  expect(existsSync(join(dirname(path), "journal.jsonl"))).toBe(true);
  expect(textOf(readFileSync(path, "utf8"))).toMatch(
    /Complete and verified.*Iteration 2: Refused.*Iteration 4: Sent back.*Passing tests/,
  );
});
