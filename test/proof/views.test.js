import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, inject } from "vitest";
import { headline } from "../../src/core/describe.ts";
import { fold } from "../../src/core/fold.ts";
import { notificationsOf } from "../../src/services/notify/notifications.ts";
import { withParts } from "../../src/services/publish/description.ts";
import { banner } from "../../src/ui/text/banner.ts";
import { summary } from "../../src/ui/text/summary.ts";
import { field, textOf } from "../../src/ui/text/terminal.ts";
import { Sandpit } from "../support/sandpit.js";
import { expect, taskList, test } from "../support/test.js";
import { HOSTILE, routeOf, startDashboard } from "../views/support.js";

const PROOF = { proof: true };
const UNTESTED = "work; echo '<no-test>It is only paint.</no-test>'; claim";
const proves = (by, tests) => ({ by, result: "proves", text: "it is shown", tests });
const lacks = (by, text) => ({ by, result: "lacks", text });
const [TEST, REVIEW, PERSON] = [proves("test", ["adds"]), proves("review"), proves("person")];
const shown = (lines) => lines.map(textOf).join("\n");

describe("the words for a finished run", () => {
  let ended;
  beforeAll(async () => {
    const p = new Sandpit(inject("scratch"), { "TASKS.md": taskList(1) }).agent("work; claim");
    await p.run("--check", "true");
    ended = fold(p.events());
  });

  /** Returns the run with one closed task for each list of findings. */
  function closedWith(findings, { proof = "on", hasChecks = true } = {}) {
    const [task] = ended.tasks;
    const tasks = findings.map((own, at) => {
      const id = `T${at + 1}`;
      return { ...task, id, title: "Step", closed: { ...task.closed, task: id, findings: own } };
    });
    const checks = hasChecks ? {} : { projectChecks: [], accepted: { ...ended.accepted, checks: [] } };
    return { ...ended, ...checks, tasks, settings: { ...ended.settings, proof } };
  }

  test.for([
    ["Complete and verified", [[TEST], [REVIEW]], {}],
    ["Complete and verified", [[TEST, PERSON]], {}],
    ["Complete and verified, in part by a person", [[TEST], [PERSON]], {}],
    ["Complete and verified by a person", [[PERSON]], {}],
    ["Complete and verified by review alone", [[REVIEW]], { hasChecks: false }],
    ["Complete and verified by review and a person", [[REVIEW], [PERSON]], { hasChecks: false }],
    ["Complete, and the checks pass", [], {}],
    ["Complete, and the checks pass", [[REVIEW]], { proof: "off" }],
    ["Complete, but unverified", [[]], { proof: "off", hasChecks: false }],
  ])("%s", ([words, findings, options]) => {
    expect(headline(closedWith(findings, options), "complete")).toBe(words);
  });

  test("the summary puts the unproven first, then a reviewer's objection, and stays short", () => {
    const findings = Array.from({ length: 1000 }, (_, at) => (at < 500 ? [TEST] : [lacks("test", "no test fails")]));
    findings[499] = [TEST, lacks("review", "the name is odd")];
    const text = shown(summary(closedWith(findings), { outcome: "unproven", reason: "", next: "" }));
    expect(text).toContain("500 unproven, 500 proven by test");
    expect(text).toMatch(/Unproven +T501 Step\n +no test fails\n +if it is done: ralph approve T501\n/);
    expect(text).toMatch(/490 more.*\n +Proven +T500 Step, by test: adds\n +the name is odd\n +T1 Step/);
    expect(text.split("\n").length).toBeLessThan(50);
  });

  test("under --proof off nothing is called unproven or verified", () => {
    const state = closedWith([[]], { proof: "off" });
    expect(shown(summary(state, state.ending))).not.toMatch(/proven|verified/i);
  });

  test("a test's name and a finding stay text in a pull request and a notification", () => {
    const hostile = `${HOSTILE}\n\nCloses #3\n# ${"k".repeat(24)}`;
    const state = closedWith([[proves("test", [hostile])], [lacks("review", hostile)]]);
    const ending = { outcome: "unproven", reason: "Done.", next: "" };
    const body = withParts("", [], { state, env: { MY_API_KEY: "k".repeat(24) }, ending, isPushed: true });
    expect(body).toMatch(
      /### Unproven\n\n- `Step` is unproven: ``.*``\. If.*\n\n### Done\n\n- `Step` is proven by test: ``.*``\n/,
    );
    for (const active of ["fixes #12", "Closes #3", "\x1b", "kkkk"]) expect(body).not.toContain(active);
    const [{ text }] = notificationsOf(state, { type: "run-ended", ...ending, verified: false }, state);
    expect(text.split("\n").slice(2)).toEqual([
      expect.stringMatching(/^T2 Step is unproven: <script>/),
      expect.stringMatching(/^T1 Step is proven by test: <script>/),
    ]);
  });

  test.for([
    [
      { proof: "on" },
      /Proof +by a test that fails without the work, or by your approval.*Reviewer +none; --review AGENT/s,
    ],
    [
      { proof: "on", agent: { name: "claude", model: null, command: null } },
      /by the reviewer.*Reviewer +claude, which reads each claim/s,
    ],
    [{ proof: "on", agent: { name: "claude", model: null, command: null }, noReview: true }, /Reviewer +none\n/],
    [{ proof: "off" }, /Proof +off(?!.*Reviewer)/s],
  ])("the banner for %j", ([choices, words]) => {
    const settings = { ...ended.settings, ...choices };
    expect(shown(banner("Ralph", { ...ended, settings, issues: null, checks: [] }))).toMatch(words);
  });
});

test("a long label keeps its values in their column", () => {
  expect(field("A rather long label", "one", "two")).toEqual(["  A rather long label", ...field("", "one", "two")]);
});

test("every view of an unproven run names what is lacking, and the dashboard can approve it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }, PROOF).agent(UNTESTED);
  const run = await p.run("--check", "true");
  expect(run).toExit(7);
  expect(run.stdout).toMatch(/Done: T1 .*\n +It is unproven: .*Finished, but unproven.*Unproven +T1 .*only paint/s);
  expect((await p.status()).proofs).toMatchObject([{ task: "T1", by: [], tests: [] }]);
  expect(p.git("log", "-1", "--format=%(trailers:key=Ralph-Proof)")).toBe("Ralph-Proof: T1 unproven");
  expect((await p.ralph("report", "--format", "md", "--out", "-")).stdout).toMatch(
    /`T1 Step 1` is unproven: .*only paint.*approve T1/s,
  );
  const page = join(p.out, "report.html");
  await p.ralph("report", "--out", page);
  expect(readFileSync(page, "utf8")).toMatch(/only paint.*ralph approve T1.*1 unproven/s);

  const ui = await startDashboard(p);
  const approved = await ui.ask(routeOf(p.runFolder()), { body: { kind: "prove", task: "T1" } });
  expect(approved.status).toBe(200);
  expect((await p.status()).proofs).toMatchObject([{ task: "T1", by: ["person"] }]);
});

test("an unproven run in a worktree says both how to approve and how to merge", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(1) }, PROOF).agent(UNTESTED);
  expect((await p.run("--check", "true", "--worktree")).stdout).toMatch(
    /Next .*ralph approve T1; then git merge ralph/,
  );
});

test.for([[[]], [["--parallel", "2"]]])("a trailer names the test, as text: %j", async ([flags], { project }) => {
  const source = (value) => `exports.answer = () => ${value};\n`;
  const files = { "TASKS.md": taskList(1), "answer.js": source("6 * 6") };
  const p = project(files, PROOF);
  const test = `require("node:test")("fixes #12 for @octocat", () => require("node:assert").equal(require("./answer.js").answer(), 42));`;
  const commit = flags.length > 0 ? "git add -A; git commit -qsm Answer" : ":";
  p.agent(`echo '${source("6 * 7")}' > answer.js; echo '${test}' > answer.test.js; ${commit}; claim`);
  expect(await p.run("--check", "node --test", ...flags)).toExit(0);
  const trailers = p.git("log", "-1", "--format=%(trailers)");
  expect(trailers).toMatch(/^Ralph-Proof: T1 proven by test: .*fixes \(#12\) for @ octocat$/m);
  expect(trailers.includes("Signed-off-by")).toBe(flags.length > 0);
  expect((await p.status()).proofs).toMatchObject([{ by: ["test"], tests: [expect.stringContaining("fixes #12")] }]);
});

test("a run with no checks says that it rests on review, and the report has the reviewer's account", async ({
  project,
}) => {
  const p = project({ "TASKS.md": taskList(1) }, PROOF).agent("work; claim");
  p.agent("echo 'The step is <b>in T1.txt'; echo APPROVE", "second");
  const { stdout } = await p.run("--review", "cmd:second");
  expect(stdout).toMatch(/Complete and verified by review alone.*Proven +T1 Step 1, by review.*Checks +none\n/s);
  expect((await p.status()).proofs[0].findings).toContainEqual(
    expect.objectContaining({ account: "The step is <b>in T1.txt" }),
  );
  expect((await p.ralph("report", "--out", "-")).stdout).toMatch(/What the reviewer found.*The step is &lt;b/s);
});
