import { expect, test } from "vitest";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { fold } from "../../src/core/fold.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { verdictOn } from "../../src/core/verdict.ts";

const files = (version) => ({ tree: version, head: null, index: null, checkPrint: version, workPrint: version });
const green = (command, passed = []) => ({ command, passed: true, tests: { passed, failed: [] } });
const red = (command, failed = [], passed = []) => ({ command, passed: false, tests: { passed, failed } });
const SKIPPED = { cause: "test", reason: "a test was skipped", paths: ["a.test.js"] };
const TASK = { title: "", status: "open", dependsOn: [], check: null, files: [], model: null, humanGate: false };

/**
 * Returns the verdict on one iteration. Unless an example says otherwise, the agent has changed the files and claimed
 * T1, which is the first of two tasks, and the check `test` passes before and after.
 */
function verdictOf(example) {
  const { settings, input, streaks, T1, T2, state: more, events = [], before = [green("test")], denied = [] } = example;
  const { hasTasks = true, changed = true, claimed = hasTasks ? ["T1"] : [], signals, gaveUp = false } = example;
  const { checks = [green("test")], hook = null, objections = [], review = null, lastObjections, evidence } = example;
  const reply = { message: "I tried.", failure: null, denied };
  const started = fold(
    [
      {
        type: "run-started",
        settings: { ...defaultSettings("claude"), maxAttempts: 3, ...settings },
        input: { goal: null, endsOnPromise: !hasTasks, root: "/", cwd: "/", ...input },
      },
      { type: "tasks-changed", changed: hasTasks ? ["T1", "T2"].map((id) => ({ ...TASK, id })) : [], order: null },
      { type: "surveyed", files: files("old"), idlePrint: "old", accepted: { files: files("old"), checks: before } },
      ...events,
      { type: "iteration-started", iteration: 1, job: hasTasks ? { kind: "task", task: "T1" } : { kind: "prompt" } },
      { type: "agent-finished", reply, usage: NO_USAGE },
    ].map((event) => ({ ...event, at: 0 })),
  );
  const claims = { subject: hasTasks ? "T1" : null, claimed, gaveUp, evaded: [] };
  const state = {
    ...started,
    tasks: started.tasks.map((task) => ({ ...task, ...{ T1, T2 }[task.id] })),
    streaks: { ...started.streaks, ...streaks },
    recent: lastObjections ? [{ assessment: { evidence: { claims, objections: lastObjections }, verdict: {} } }] : [],
    ...more,
  };
  const version = changed ? "new" : "old";
  return verdictOn(state, {
    ...{ files: files(version), idlePrint: version, claims, checks, hook, objections, review, ...evidence },
    signals: { promise: false, taskDone: false, blocked: false, question: null, ...signals },
  });
}

const closes = (...ids) => ({ refusals: [], closed: ids.map((task) => ({ task })) });
const refused = (...causes) => ({ refusals: causes.map((cause) => ({ cause })), closed: [] });
const blocks = (cause) => ({ block: { task: "T1", cause }, shelve: true });
const halts = (outcome) => ({ halt: { outcome }, block: null });
const GOES_ON = { block: null, halt: null, shelve: false };

const BREAKS = { checks: [red("test")] };
const IDLE = { changed: false, claimed: [] };
const NO_TASKS = { hasTasks: false };
const PROMISES = { ...NO_TASKS, signals: { promise: true } };
const ASKS = { signals: { question: "Which one?" } };
const REPEATS = { objections: [SKIPPED], lastObjections: [SKIPPED] };
const CLAIMS_BOTH = { claimed: ["T2", "T1"], T2: { check: "own" }, checks: [green("own")] };
const HIDDEN_FAILED = { settings: { hiddenChecks: ["x"] }, events: [{ type: "hidden-checked", checks: [red("x")] }] };
const COMMIT_FAILED = {
  events: [
    { type: "files-left-out", files: [{ path: "lib/a.js", why: "ignored" }] },
    { type: "commit-checked", checks: [red("test")], lacking: [] },
  ],
};

const finding = (by, result, task = "T1") => ({ task, by, result, text: "" });
const found = (...findings) => ({ evidence: { gateResults: { proof: { passed: true, findings } } } });
const wantsProof = (task) => ({
  proof: { passed: false, wantsProof: true, findings: [finding("test", "lacks", task)] },
});
const WANTS_PROOF = { evidence: { gateResults: wantsProof("T1") } };
const SENT_BACK = { ...refused("proof"), ...GOES_ON, idle: false };
const withCounts = (result, passed, failed) => ({ ...result, counts: { passed, failed, skipped: 0 } });
const unloaded = (file, excerpt = "") => ({
  ...red("test"),
  excerpt,
  tests: { passed: [], failed: [], unloaded: [file] },
});
const ADDS_RED = {
  before: [green("test", ["a"])],
  checks: [red("test", ["new"], ["a"])],
  evidence: { onlyAddsTests: true },
};
const awaits = (...tests) => ({
  refusals: [],
  closed: [{ provisional: true, awaits: [{ tests }], findings: [{ result: "lacks" }] }],
});

// biome-ignore format: each rule reads best on one line.
const RULES = {
  closing: [
    ["a claim that nothing refuses closes its task", {}, { ...closes("T1"), ...GOES_ON, changed: true, idle: false }],
    ["work with no claim closes nothing", { claimed: [] }, { ...closes(), ...GOES_ON, idle: false }],
    ["a claim with no change closes as empty", { changed: false }, { closed: [{ empty: true }], idle: false }],
    ["a task with earlier work is not empty", { changed: false, T1: { workedFrom: "t" } }, { closed: [{ empty: false }] }],
    ["under --proof off, a task with its own check is not empty", { changed: false, T1: { check: "test" }, settings: { proof: "off" } }, { closed: [{ empty: false }] }],
    ["a check that was red already makes it provisional", { before: [red("test")], ...BREAKS }, { closed: [{ provisional: true }] }],
    ["another task's claim is returned", { claimed: ["T1", "T2"] }, { ...closes("T1"), returned: ["T2"] }],
    ["another task closes by its own check", CLAIMS_BOTH, closes("T1", "T2")],
    ["another task may depend on the one that closes", { ...CLAIMS_BOTH, T2: { check: "own", dependsOn: ["T1"] } }, closes("T1", "T2")],
    ["another task waits for an open dependency", { ...CLAIMS_BOTH, claimed: ["T2"], T2: { check: "own", dependsOn: ["T1"] } }, closes()],
    ["another task waits for a person's release", { ...CLAIMS_BOTH, T2: { check: "own", humanGate: true } }, closes("T1")],
    ["a lane closes only its own task", { ...CLAIMS_BOTH, state: { lane: 1 } }, closes("T1")],
  ],
  refusing: [
    ["a check that turns red refuses the work", BREAKS, { ...refused("regression"), ...GOES_ON, returned: ["T1"] }],
    ["a test that turns red in a red check does too", { before: [red("test", ["a"], ["b"])], checks: [red("test", ["a", "b"])] }, refused("regression")],
    ["a new red test in a red check does not", { before: [red("test", ["a"])], checks: [red("test", ["a", "b"])] }, closes("T1")],
    ["a new check that is red does not", { checks: [red("lint")] }, closes("T1")],
    ["the claimed task's own check must pass", { T1: { check: "own" }, checks: [red("own")] }, refused("task-check")],
    ["a git hook refuses the work in place of the checks", { ...BREAKS, hook: red("git commit") }, refused("hook")],
    ["an objection refuses the work, ahead of the checks", { ...BREAKS, objections: [SKIPPED] }, refused("guard", "regression")],
    ["a rejection refuses the work", { review: { answer: "no", reason: "half done" } }, { refusals: [{ cause: "review", reason: "the reviewer rejected it: half done" }] }],
    ["an approval does not", { review: { answer: "yes", reason: "" } }, closes("T1")],
  ],
  proof: [
    ["a closed task keeps the findings about it", found(finding("test", "proves"), finding("test", "proves", "T2")), { closed: [{ findings: [finding("test", "proves")] }] }],
    ["a request for a proof sends the work back", WANTS_PROOF, SENT_BACK],
    ["it does not shelve under --on-fail reset", { ...WANTS_PROOF, settings: { onFail: "reset" } }, SENT_BACK],
    ["it does not end the run under --on-fail stop", { ...WANTS_PROOF, settings: { onFail: "stop" } }, SENT_BACK],
    ["it does not block at the last attempt", { ...WANTS_PROOF, settings: { maxAttempts: 1 } }, SENT_BACK],
    ["it is not idle on files that were seen before", { ...WANTS_PROOF, state: { seen: ["new"] }, streaks: { idle: 1 } }, SENT_BACK],
    ["it is made only once", { ...WANTS_PROOF, state: { askedForProof: ["T1"] } }, closes("T1")],
    ["it is not made with no iteration left", { ...WANTS_PROOF, settings: { maxIterations: 1 } }, closes("T1")],
    ["it holds the promise back", { ...PROMISES, evidence: { gateResults: wantsProof(null) } }, { ...SENT_BACK, promised: false }],
    ["it holds the promise back only once", { ...PROMISES, evidence: { gateResults: wantsProof(null) }, state: { askedForProof: [null] } }, { promised: true }],
    ["a check that was green already leaves a claim empty", { changed: false, T1: { check: "test" } }, { closed: [{ empty: true }] }],
    ["a review shows that a task was done already", { changed: false, streaks: { emptyCloses: 2 }, ...found(finding("review", "proves")) }, { closed: [{ empty: false }], halt: null }],
    ["a veto undoes that", { changed: false, ...found(finding("review", "proves"), finding("test", "vetoes")) }, { closed: [{ empty: true }] }],
  ],
  "adding a failing test": [
    ["the task closes provisionally", ADDS_RED, awaits("new")],
    ["the test need not load", { ...ADDS_RED, checks: [unloaded("a_test.go")] }, awaits("a_test.go")],
    ["a compiler may stop the tests for want of a name", { ...ADDS_RED, before: [withCounts(green("test"), 1, 0)], checks: [{ ...red("test"), excerpt: "error[E0425]: cannot find function `half`" }] }, awaits("test")],
    ["it may lack an export", { ...ADDS_RED, checks: [unloaded("a.test.js", "SyntaxError: The requested module './a.js' does not provide an export named 'b'")] }, awaits("a.test.js")],
    ["it is refused if it cannot be parsed", { ...ADDS_RED, checks: [unloaded("a.test.js", "SyntaxError: Unexpected end of input")] }, refused("regression")],
    ["the type checker may fail with it", { ...ADDS_RED, before: [...ADDS_RED.before, green("tsc")], checks: [...ADDS_RED.checks, red("tsc")] }, awaits("new")],
    ["the check may have been red already", { ...ADDS_RED, before: [red("test", ["old"])], checks: [red("test", ["old", "new"])] }, awaits("new")],
    ["it is not sent back for a proof", { ...ADDS_RED, evidence: { onlyAddsTests: true, gateResults: wantsProof("T1") } }, awaits("new")],
    ["it closes under --proof off too", { ...ADDS_RED, settings: { proof: "off" } }, closes("T1")],
    ["it is refused with no other task open", { ...ADDS_RED, T2: { status: "done" } }, refused("regression")],
    ["it is refused with no claim", { ...ADDS_RED, claimed: [] }, refused("regression")],
    ["it is refused if more than tests changed", { ...ADDS_RED, evidence: {} }, refused("regression")],
    ["it is refused after earlier work on the task", { ...ADDS_RED, T1: { workedFrom: "t" } }, refused("regression")],
    ["it is refused if an old test turns red", { ...ADDS_RED, checks: [red("test", ["new", "a"])] }, refused("regression")],
    ["it is refused if fewer unnamed tests pass", { ...ADDS_RED, before: [withCounts(green("test"), 3, 0)], checks: [withCounts(red("test", ["x", "new"]), 2, 2)] }, refused("regression")],
    ["it is refused if no test is what fails", { ...ADDS_RED, checks: [red("test")] }, refused("regression")],
    ["it is refused if the check times out", { ...ADDS_RED, checks: [{ ...ADDS_RED.checks[0], timedOut: true }] }, refused("regression")],
    ["it is refused if the task's own check fails", { ...ADDS_RED, T1: { check: "test" } }, refused("task-check")],
  ],
  "--on-fail": [
    ["reset shelves refused work", { ...BREAKS, settings: { onFail: "reset" } }, { shelve: true, block: null }],
    ["continue accepts a red check", { ...BREAKS, settings: { onFail: "continue" } }, { closed: [{ provisional: true }] }],
    ["continue accepts no objection", { objections: [SKIPPED], settings: { onFail: "continue" } }, refused("guard")],
    ["stop ends the run at a refusal", { objections: [SKIPPED], settings: { onFail: "stop" } }, halts("checks-failed")],
    ["stop ends it at a check that was red already", { before: [red("test")], ...BREAKS, settings: { onFail: "stop" } }, halts("checks-failed")],
  ],
  blocking: [
    ["the signal blocks the task, whatever is claimed", { signals: { blocked: true } }, { ...blocks("signal"), closed: [] }],
    ["so does the agent's mark in the list", { gaveUp: true }, blocks("signal")],
    ["with no task, the signal ends the run", { ...NO_TASKS, signals: { blocked: true } }, halts("blocked")],
    ["the last attempt's refusal blocks the task", { ...BREAKS, T1: { attempts: 2 } }, blocks("attempts")],
    ["a limit of 0 attempts is none", { ...BREAKS, T1: { attempts: 9 }, settings: { maxAttempts: 0 } }, { ...GOES_ON, shelve: true, recovery: "restart" }],
    ["the same objection twice blocks the task", REPEATS, blocks("guard")],
    ["a different objection does not", { ...REPEATS, objections: [{ ...SKIPPED, reason: "another" }] }, GOES_ON],
    ["with no task, the same objection twice ends the run", { ...NO_TASKS, ...REPEATS }, halts("blocked")],
  ],
  questions: [
    ["a question closes nothing, and is not idle", { ...ASKS, changed: false }, { closed: [], idle: false, ...GOES_ON }],
    ["a question's refused work is shelved, and blocks nothing", { ...ASKS, ...BREAKS, T1: { attempts: 2 } }, { shelve: true, block: null }],
    ["with no task, that work stays", { ...ASKS, ...BREAKS, ...NO_TASKS }, GOES_ON],
  ],
  stalling: [
    ["files that have been seen before are idle", IDLE, { idle: true, changed: false, ...GOES_ON }],
    ["a second idle iteration blocks the task", { ...IDLE, streaks: { idle: 1 } }, { ...blocks("idle"), halt: null }],
    ["a second idle task ends the run", { ...IDLE, streaks: { idle: 1, idleBlocks: 1 } }, { ...blocks("idle"), halt: { outcome: "stalled" } }],
    ["with no task, a second idle iteration ends it", { ...IDLE, ...NO_TASKS, streaks: { idle: 1 } }, halts("stalled")],
    ["an idle agent that was denied a tool ends it", { ...IDLE, denied: ["Bash(make)"] }, halts("blocked")],
    ["a timer's quiet tick is not idle", { ...IDLE, ...NO_TASKS, settings: { every: 1000 } }, { idle: false }],
    ["a tick that was denied a tool is", { ...IDLE, ...NO_TASKS, settings: { every: 1000 }, denied: ["Bash"] }, { idle: true }],
    ["a third empty claim in a row ends the run", { changed: false, streaks: { emptyCloses: 2 } }, { closed: [], ...halts("stalled") }],
    ["unless its work came earlier, out of turn", { changed: false, streaks: { emptyCloses: 2 }, T1: { claimedEarlier: true } }, closes("T1")],
  ],
  "the promise": [
    ["it counts, even with no change", { ...PROMISES, changed: false }, { promised: true, idle: false }],
    ["it does not while a check is red", { ...PROMISES, before: [red("test")], ...BREAKS }, { promised: false, refusals: [] }],
    ["it does not for refused work", { ...PROMISES, objections: [SKIPPED] }, { promised: false }],
    ["it does not beside a call for help", { ...NO_TASKS, signals: { promise: true, blocked: true } }, { promised: false }],
    ["alone, it is idle while a task is open", { ...IDLE, signals: { promise: true } }, { idle: true }],
    ["alone, it is idle where there is a goal", { ...PROMISES, changed: false, input: { goal: "Fast" } }, { idle: true }],
    ["alone, it is idle after a hidden check failed", { ...PROMISES, changed: false, ...HIDDEN_FAILED }, { idle: true }],
    ["alone, it is idle after a clean checkout failed", { ...PROMISES, changed: false, ...COMMIT_FAILED }, { idle: true }],
  ],
};

for (const [topic, rules] of Object.entries(RULES)) {
  test.for(rules)(`${topic}: %s`, ([, example, expected]) => {
    expect(verdictOf(example)).toMatchObject(expected);
  });
}
