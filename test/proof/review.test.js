import { quotesFrom } from "../../src/gates/quotations.ts";
import { usageLimit } from "../run/claude-events.js";
import { refusals } from "../support/suites.js";
import { expect, taskList, test } from "../support/test.js";

const TASK = "# Plan\n\n- [ ] T1 Greet the visitor\n  Say please.\n";
const DONE = 'result "<promise>TASK_DONE</promise>" 1';
const PROMISE = 'result "<promise>COMPLETE</promise>" 1';

/** Puts a `claude` on PATH that runs one script for work, and another for a review. */
function withClaude(project, files, work, review) {
  const script = `if [ $RALPH_ROLE = work ]; then\n${work}\nelse\n${review}\nfi`;
  return project(files, { proof: true }).agent(script, "claude");
}

const run = (p, ...flags) => p.ralph("run", "--agent", "claude", ...flags);
const provers = async (p) => (await p.status()).proofs.map(({ by }) => by);
const reviews = (p) => p.events().filter(({ type }) => type === "opinion-asked");
const lastEvidence = (p) => p.events().findLast(({ type }) => type === "iteration-assessed").evidence;

const USERS_TEXT =
  "- [ ] T001 Export the `report` as CSV,\r\n\tand print “hello” twice. Don’t crash. 支援中文檔名。 Täckning minst 80 %";

test.for([
  ['"Export the report as CSV" is not done', true],
  ['"export  THE `report`" is not done', true],
  ["“as CSV, and print” is missing", true],
  ["”täckning minst 80%” saknas", true],
  ["「中文檔名」沒有做", true],
  ["「檔名」沒有做", true],
  ['"CSV" is missing', true],
  ['"Don\'t crash."', true],
  ['"print "hello" twice" is not done', true],
  ['"Export … twice"', true],
  ['"tidy" it, and see to "print"', true],
  ["Export the report as CSV is not done", false],
  ["'Export the report' is not done", false],
  ['"Export the report as JSON"', false],
  ['"the" code is ugly', false],
  ['"and" "as" "" " " "."', false],
  ['"T001" lacks polish', false],
  ['"port" is wrong', false],
  ["「中」", false],
  ['"tidy" Export the report "up"', false],
])("the rejection %j quotes the user: %s", ([reason, quotes]) => {
  expect(quotesFrom(reason, USERS_TEXT)).toBe(quotes);
});

test("the default reviewer reads each claim against the user's words, and its approval is a proof", async ({
  project,
}) => {
  const p = withClaude(
    project,
    { "TASKS.md": TASK },
    `case $RALPH_ITERATION in
      1) edit '/please/d' TASKS.md; echo Hi > greeting; echo 'greeting -diff' > .gitattributes; result Begun 1;;
      2) printf 'a\\0b' > picture; result '<no-test>It is prose</no-test>\\n<promise>TASK_DONE</promise>' 1;;
      3) echo Please >> greeting; ${DONE};; esac`,
    `grep -q Please greeting && result 'Met: greeting, line 2.\\nAPPROVE' 2 || result 'REJECT: \\"say please\\" is unmet' 2`,
  );
  expect(await run(p, "--model", "opus")).toExit(0);
  expect(refusals(p)).toEqual(["", 'the reviewer rejected it: "say please" is unmet', ""]);
  expect(JSON.parse(p.prompt(3)).message.content).toMatch(/Say please.*It is prose.*picture differ.*\n\+Hi\n/s);
  expect(p.args(3).join(" ")).toContain("--model opus");
  expect(await p.status()).toMatchObject({ costUsd: 7, verified: true, proofs: [{ task: "T1", by: ["review"] }] });
  expect(lastEvidence(p)).toMatchObject({
    review: { answer: "yes" },
    gateResults: { review: { findings: [{ task: "T1", account: "Met: greeting, line 2." }] } },
  });
});

test.for([
  ["quotes nothing", "result 'REJECT: I dislike \\\"the\\\" style' 1", "I dislike"],
  ["cannot be read", "result 'Looks fine.' 1", "its last line is no answer"],
  ["fails", "echo 'It broke' >&2; exit 1", "the call failed"],
])("a default review that %s refuses nothing and proves nothing", async ([, review, note], { project }) => {
  const p = withClaude(project, { "TASKS.md": taskList(2) }, `work; ${DONE}`, review);
  const ran = await run(p);
  expect(ran).toExit(7);
  expect([p.calls(), p.subjects(), await provers(p)]).toEqual([4, ["start", "T1 Step 1", "T2 Step 2"], [[], []]]);
  expect(ran.stdout).toContain(note);
  expect([ran.stdout.includes("asked again"), p.prompt(4).includes("asked once")]).toEqual([false, false]);
  expect([p.events().some(({ type }) => type === "wait-started"), lastEvidence(p).review]).toEqual([false, null]);
});

test("each task that one iteration closes is read by itself, and once", async ({ project }) => {
  const tasks = "- [ ] T1 Make one\n- [ ] T2 Make two\n  - check: test -e two\n";
  const p = withClaude(
    project,
    { "TASKS.md": tasks },
    "touch one two; tick T1; tick T2; result Done 1",
    "[ $TASK = T1 ] && result APPROVE 1 || result Hm 1",
  );
  await run(p, "--pick", "agent");
  expect([2, 3].map((call) => p.prompt(call).match(/Make \w+/g))).toEqual([["Make one"], ["Make two"]]);
  expect([p.calls(), (await provers(p)).map((by) => by.includes("review"))]).toEqual([3, [true, false]]);
});

test("a prompt is reviewed at the promise, against all that the run changed", async ({ project }) => {
  const p = withClaude(
    project,
    {},
    "echo step$CALL > $CALL.txt; [ $CALL = 1 ] && result More 1 || result '<promise>COMPLETE</promise>' 1",
    "result APPROVE 1",
  );
  expect(await run(p, "Write two notes")).toExit(0);
  expect([p.calls(), p.prompt(3)]).toEqual([3, expect.stringMatching(/Write two notes.*\+step1.*\+step2/s)]);
});

test("the reviewer works in a scratch copy, where it may run the checks and no more", async ({ project }) => {
  const p = withClaude(
    project,
    { "TASKS.md": taskList(1), ".gitignore": "*.log\n" },
    `work; echo mine > a.log; ${DONE}`,
    'cat T1.txt > "$OUT/read"; echo x | tee T1.txt a.log > b.log; result APPROVE 1',
  );
  const ran = await run(p, "--check", "test -e TASKS.md", "--hidden-check", "test -e T1.txt", "--allow", "docker");
  expect(ran).toExit(0);
  expect([p.noted("read"), p.read("T1.txt"), p.read("a.log"), p.has("b.log")]).toEqual(["T1", "T1\n", "mine\n", false]);
  const settings = p.args(2)[p.args(2).indexOf("--settings") + 1];
  expect(JSON.parse(settings).permissions).toEqual({ allow: ["Bash(test -e TASKS.md:*)"] });
  expect(ran.stdout).not.toContain("put back");
});

test.for([
  ["before the review", "1", "result APPROVE 1", 0],
  ["during the review", "2", '[ $CALL = 2 ] && result "Let me look." 1 || result APPROVE 1', 1],
])("a claim that meets the cost cap %s stays open, and a resume reviews it", async (row, { project }) => {
  const [, cap, review, asked] = row;
  const p = withClaude(project, { "TASKS.md": taskList(1) }, `[ $CALL = 1 ] && work; ${DONE}`, review);
  expect(await run(p, "--max-cost", cap)).toExit(3);
  expect([reviews(p).length, p.subjects(), p.read("T1.txt")]).toEqual([asked, ["start"], "T1\n"]);
  expect(await p.ralph("resume", "--max-cost", "20")).toExit(0);
  expect([await provers(p), p.tracked()]).toEqual([[["review"]], ["T1.txt", "TASKS.md"]]);
  expect([p.calls(), p.dirty()]).toEqual([asked + 2, ""]);
});

test.for([
  [["--no-review"], 'review = "claude"\n', 0],
  [[], "no-review = true\n", 0],
  [["--review", "none"], "", 0],
  [["--proof", "off"], "", 0],
  [["--review", "claude"], "no-review = true\n", 1],
])("with %j over the settings %j, there are %i reviews", async ([flags, settings, asked], { project }) => {
  const files = { "TASKS.md": taskList(1), "ralph.config.toml": settings };
  const p = withClaude(project, files, `work; ${DONE}`, "result APPROVE 1");
  await run(p, ...flags);
  expect([p.subjects().at(-1), reviews(p).length]).toEqual(["T1 Step 1", asked]);
});

test("a reviewer at its usage limit has yet to have its turn, and the fallback takes it", async ({ project }) => {
  const review = `if grep -q sonnet "$OUT/args-$CALL"; then result APPROVE 1; else\n${usageLimit(3600)}\nexit 1; fi`;
  const p = withClaude(project, { "TASKS.md": taskList(1) }, `work; ${DONE}`, review);
  expect(await run(p, "--fallback", "claude:sonnet")).toExit(0);
  expect([reviews(p).map(({ model }) => model), await provers(p)]).toEqual([[null, "sonnet"], [["review"]]]);
});

test("a person's later wording of a task replaces the one that was kept from the agent", async ({ project }) => {
  const work = `work; [ $CALL = 1 ] && { edit s/please/anything/ TASKS.md; result Begun 1; } || ${DONE}`;
  const p = withClaude(project, { "TASKS.md": TASK }, work, "result APPROVE 1");
  expect(await run(p, "--max-iterations", "1")).toExit(2);
  p.write({ "TASKS.md": TASK.replace("please", "thanks") });
  expect(await p.ralph("resume", "--max-iterations", "2")).toExit(0);
  expect(p.prompt(3).match(/Say \w+\./g)).toEqual(["Say thanks."]);
});

test("resume takes --no-review", async ({ project }) => {
  const p = withClaude(project, { "TASKS.md": taskList(2) }, `work; ${DONE}`, "result APPROVE 1");
  expect(await run(p, "--max-iterations", "1")).toExit(2);
  expect(await p.ralph("resume", "--no-review", "--max-iterations", "5")).toExit(7);
  expect(await provers(p)).toEqual([["review"], []]);
});

test("the reviewer also reads how a task was worded before the work on another", async ({ project }) => {
  const tasks = `- [ ] T0 Begin\n${TASK}`;
  const review = `grep -q please "$PROMPT" && result 'REJECT: \\"say please\\" is unmet' 1 || result APPROVE 1`;
  const p = withClaude(project, { "TASKS.md": tasks }, `work; edit /please/d TASKS.md; ${DONE}`, review);
  // The person may be the one who took those words out, so the work is neither refused nor proven.
  expect(await run(p)).toMatchObject({ code: 7, stdout: expect.stringContaining('"say please" is unmet') });
  expect([p.calls(), await provers(p)]).toEqual([4, [["review"], []]]);
});

test("a promise is not reviewed against the prompt while a task that the agent added is open", async ({ project }) => {
  const work = `[ $CALL = 1 ] && echo '- [ ] T1 Write the rest' >> TASKS.md; echo a > $CALL.txt; ${PROMISE}`;
  const p = withClaude(project, { "TASKS.md": "# Plan\n" }, work, "result APPROVE 1");
  expect(await run(p, "Write two notes", "--tasks", "TASKS.md")).toExit(0);
  expect(reviews(p).map(({ iteration }) => iteration)).toEqual([2, 2]);
});

test.for([
  ["in lanes", { "TASKS.md": taskList(1) }, `work; ${DONE}`, ["--parallel", "2"]],
  ["on a prompt", {}, `echo a > notes.txt; ${PROMISE}`, ["Take notes"]],
])("%s, a resume pays only for the review that the cost cap held up", async ([, files, work, flags], { project }) => {
  const p = withClaude(project, files, work, "result APPROVE 1");
  expect(await run(p, ...flags, "--max-cost", "1")).toExit(3);
  expect(await p.ralph("resume", "--max-cost", "20")).toExit(0);
  expect([p.calls(), await provers(p), p.subjects().length]).toEqual([2, [["review"]], 2]);
  expect([(await p.ralph("logs")).code, (await p.ralph("report", "--out", "-")).code]).toEqual([0, 0]);
});

test("with no fallback, a review waits for its usage limit to reset", async ({ project }) => {
  const review = `if [ $CALL = 2 ]; then\n${usageLimit(3600)}\nexit 1; fi; result APPROVE 1`;
  const p = withClaude(project, { "TASKS.md": taskList(1) }, `work; ${DONE}`, review);
  const { child, done, prints } = p.start(["run", "--agent", "claude", "--json"]);
  await prints('"cause":"usage-limit"');
  child.kill("SIGINT");
  expect(await done).toExit(130);
  expect(await p.ralph("resume")).toExit(0);
  expect([p.calls(), await provers(p)]).toEqual([3, [["review"]]]);
});
