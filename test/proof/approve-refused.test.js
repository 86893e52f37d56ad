import { Session } from "../plugin/support.js";
import { expect, test } from "../support/test.js";
import { CHECK, expectEnding, nodeProject, provers, testOf, writes } from "./person.js";

const TASKS = "- [ ] T1 Remove the test of twice, and rename it to double\n- [ ] T2 Add a third\n";
const REMOVES = "rm -f test/twice.test.js; echo 'export const double = (a) => a * 2;' > double.js";
const THIRD = `${writes("third.js", "export const third = (a) => a / 3;\n")}${writes("test/third.test.js", testOf("thirds", "third.js", "third(9)", 3))}`;
const KEPT = { "test/kept.test.js": testOf("doubles again", "sum.js", "twice(3)", 6) };
const GIVES_UP = "echo '<promise>BLOCKED</promise>'; exit";

const blockedOn = (project, first, { tasks = TASKS, second = THIRD } = {}) =>
  nodeProject(project, tasks, KEPT).agent(`if [ $TASK = T1 ]; then ${first}\nelse ${second}\nfi; claim`);

test.for([
  ["refused twice", REMOVES, []],
  ["given up after a refusal", `[ $CALL = 2 ] && { ${GIVES_UP}; }; ${REMOVES}`, ["--on-fail", "reset"]],
  ["refused in a lane", REMOVES, ["--parallel", "2"]],
])("one approval restores and accepts work that was %s", async ([, script, flags], { project }) => {
  const p = blockedOn(project, script);
  const run = await p.run(...CHECK, ...flags);
  expect(run).toMatchObject({ code: 5, stdout: expect.stringContaining("ralph approve T1") });
  const calls = p.calls();

  expect(await p.ralph("approve", "t1")).toExit(0);
  await expectEnding(p, "complete");
  expect(await provers(p)).toEqual({ T1: "person", T2: "test" });
  expect(p.tracked()).toEqual(expect.arrayContaining(["double.js", "third.js"]));
  expect([p.has("test/twice.test.js"), p.dirty(), p.calls()]).toEqual([false, "", calls]);
  expect(p.git("show", "HEAD:TASKS.md")).toBe(TASKS.replaceAll("[ ]", "[x]").trimEnd());
  expect([(await p.ralph("logs")).code, (await p.ralph("report", "--out", "-")).code]).toEqual([0, 0]);
});

test("the tasks that waited for it are left to `resume`, and a rollback undoes it", async ({ project }) => {
  const p = blockedOn(project, REMOVES, { tasks: `${TASKS}  - depends: T1\n` });
  expect(await p.run(...CHECK)).toExit(5);
  expect(await p.ralph("approve")).toMatchObject({ code: 0, stdout: expect.stringContaining("ralph resume") });
  expect([await provers(p), p.calls()]).toEqual([{ T1: "person" }, 2]);
  expect(await p.ralph("resume")).toExit(0);
  expect(await p.ralph("rollback", "2")).toExit(0);
  expect([p.has("test/twice.test.js"), p.has("double.js"), await provers(p)]).toEqual([true, false, {}]);
});

test("a note that the agent leaves in the task as it gives up does not withdraw the offer", async ({ project }) => {
  const p = blockedOn(project, `[ $CALL = 2 ] && { echo '  I am stuck.' >> TASKS.md; ${GIVES_UP}; }; ${REMOVES}`, {
    tasks: "- [ ] T1 Remove the test of twice\n",
  });
  expect(await p.run(...CHECK)).toMatchObject({ code: 5, stdout: expect.stringContaining("ralph approve T1") });
  expect(await p.ralph("approve", "T1")).toExit(0);
  await expectEnding(p, "complete");
});

test("an approval that is killed during the checks can be typed again", async ({ project }) => {
  const p = blockedOn(project, REMOVES);
  const hangsOnce = 'if rm "$OUT/armed"; then touch "$OUT/hanging"; "$OUT/sleep" 600; fi';
  expect(await p.run(...CHECK, "--check", `test ! -e double.js || ${hangsOnce}`)).toExit(5);
  p.signalAgent("armed");
  const approval = p.start(["approve", "T1"]);
  await p.agentReaches("hanging");
  approval.child.kill("SIGKILL");
  await p.allGone();
  expect(await p.ralph("approve", "T1")).toExit(0);
  await expectEnding(p, "complete");
  expect([p.has("test/twice.test.js"), p.has("double.js"), p.dirty(), p.calls()]).toEqual([false, true, "", 3]);
});

test("a live run restores the work once its task in hand is over", async ({ project }) => {
  const p = blockedOn(project, REMOVES, { second: `touch "$OUT/second"; await go; ${THIRD}` });
  const run = p.startRun(...CHECK);
  await p.agentReaches("second");
  expect(await p.ralph("approve", "T1")).toExit(0);
  p.signalAgent("go");
  expect(await run.done).toExit(0);
  expect(await provers(p)).toEqual({ T1: "person", T2: "test" });
});

test.for([
  ["conflicts", { "double.js": "export const mine = 1;\n" }, "conflicts with later changes to double.js"],
  ["fails a check", { "no-double": "" }, "passed before and now fails"],
])("work that %s stays where it was, and can be approved again", async ([, files, why], { project }) => {
  const p = blockedOn(project, REMOVES);
  expect(await p.run(...CHECK, "--check", "! test -e no-double -a -e double.js")).toExit(5);
  p.write(files);
  const before = [p.git("rev-parse", "HEAD^{tree}"), p.dirty()];
  expect(await p.ralph("approve", "T1")).toMatchObject({ code: 1, stdout: expect.stringContaining(why) });
  expect([p.git("rev-parse", "HEAD^{tree}"), p.dirty(), p.has("test/twice.test.js")]).toEqual([...before, true]);
  for (const [name, text] of Object.entries(files)) expect(p.read(name)).toBe(text);

  p.sh(`rm ${Object.keys(files)}`);
  expect(await p.ralph("approve", "T1")).toExit(0);
  await expectEnding(p, "complete");
});

test.for([
  ["a protected file", `${REMOVES}; echo x >> sum.js`, [...CHECK, "--protect", "sum.js"]],
  ["a check's command", `${REMOVES}; echo 'exit 0' > check.sh`, ["--check", "sh check.sh"]],
])("work that also changed %s cannot be approved", async ([, script, flags], { project }) => {
  const p = nodeProject(project, "- [ ] T1 Remove the test\n", { ...KEPT, "check.sh": "node --test\n" });
  const run = await p.agent(`${script}; claim`).run(...flags);
  expect(run).toMatchObject({ code: 5, stdout: expect.not.stringContaining("ralph approve") });
  expect(await p.ralph("approve", "T1")).toExit(64);
});

test("a run of the plugin gets the same from a terminal", async ({ project }) => {
  const p = nodeProject(project, "- [ ] T1 Remove the test\n", KEPT).agent("exit 1", "claude");
  const session = new Session(p);
  await session.type('/ralph-loop --check "node --test" --no-review');
  for (const attempt of [1, 2]) {
    p.sh(`${REMOVES}; echo ${attempt} > notes.txt`);
    await session.stop("<promise>TASK_DONE</promise>");
  }
  await expectEnding(p, "blocked");
  expect(await p.ralph("approve", "T1")).toExit(0);
  await expectEnding(p, "complete");
  expect([p.has("test/twice.test.js"), p.dirty()]).toEqual([false, ""]);
});

test("a bare approval does the same for a prompt", async ({ project }) => {
  const p = nodeProject(project, null, KEPT).agent(`${REMOVES}; promise`);
  const run = await p.run("Remove the test of twice", ...CHECK);
  expect(run).toMatchObject({ code: 5, stdout: expect.stringContaining("ralph approve,") });
  expect(await p.ralph("approve")).toExit(0);
  await expectEnding(p, "complete");
  expect([p.has("test/twice.test.js"), p.has("double.js"), p.dirty(), p.calls()]).toEqual([false, true, "", 2]);
});
