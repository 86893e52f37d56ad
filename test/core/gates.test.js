// These gates exist only as data, so whatever works for them here needs no gate's name.
import { expect, test } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { apply, fold } from "../../src/core/fold.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { factOfResult, withGateResult } from "../../src/core/standard-gates.ts";
import { verdictOrNextGate } from "../../src/core/verdict.ts";
import { feedbackFor } from "../../src/engine/prompt/feedback.ts";
import { upgradeState } from "../../src/store/upgrade.ts";
import { verificationOf } from "../../src/ui/report/run-status.ts";
import { describeEvent } from "../../src/ui/text/describe-event.ts";
import { progress } from "../../src/ui/text/summary.ts";
import { textOf } from "../../src/ui/text/terminal.ts";

const PASS = { passed: true, reason: "" };
const FAIL = { passed: false, reason: "the licence is missing" };
const LICENCE = { id: "licence", phase: "finish", label: "Licence" };
const RED = { command: "zebra", passed: false, log: "zebra.log", tests: { passed: [], failed: [] } };

const files = (version) => ({ tree: version, head: null, index: null, checkPrint: version, workPrint: version });
const after = (state, ...facts) => facts.reduce((each, fact) => apply(each, { ...fact, at: 0 }), state);
const text = (lines) => lines.map(textOf).join("\n");
const feedback = (state) => feedbackFor(state, { kind: "repair" }, (log) => log);

function baseline(gates, version = "a") {
  const accepted = { files: files(version), checks: [], deferred: [] };
  return { type: "surveyed", files: files(version), idlePrint: version, accepted, projectChecks: [], gates };
}

function runWith(gates, settings) {
  const input = { goal: null, endsOnPromise: false };
  const started = { type: "run-started", input, settings: { ...defaultSettings("claude"), ...settings }, at: 0 };
  return after(fold([started]), baseline(gates));
}

test("a run completes once its finish gate has passed on the accepted files", () => {
  const state = runWith([LICENCE]);
  expect(decide(state, 0)).toEqual({ kind: "gate", gate: LICENCE, agent: null });
  const passed = after(state, factOfResult("licence", PASS));
  expect(decide(passed, 0).ending.outcome).toBe("complete");
  expect(decide(after(passed, baseline([LICENCE], "b")), 0).kind).toBe("gate");
});

test("a finish gate's failure reaches the prompt, the views and the ending", () => {
  const fact = factOfResult("licence", FAIL);
  const state = after(runWith([LICENCE], { maxAttempts: 1 }), fact);
  expect(decide(state, 0).job).toEqual({ kind: "repair" });
  expect(feedback(state).notes).toEqual(["The run cannot complete: the licence is missing."]);
  expect(text(describeEvent(fact, state))).toBe("  ✗ Licence: the licence is missing");
  expect(text(progress(state, 0))).toMatch(/Licence +failed: the licence is missing/);
  expect(verificationOf(state).gates).toEqual([{ text: "Licence: failed: the licence is missing.", passed: false }]);
  expect(decide({ ...state, streaks: { ...state.streaks, repairs: 1 } }, 0).ending).toMatchObject({
    outcome: "checks-failed",
    reason: "No task is open, but after 1 repair iteration the licence is missing.",
  });
});

test("a secret gate runs last, and only another gate's output reaches the agent", () => {
  const state = runWith([{ ...LICENCE, id: "secret", secret: true }, LICENCE]);
  expect(decide(state, 0).gate.id).toBe("licence");
  const failures = (id) => feedback(after(state, factOfResult(id, { ...FAIL, checks: [RED] }))).failures;
  expect([failures("licence").length, failures("secret").length]).toEqual([1, 0]);
});

test.for([
  [[PASS, PASS], []],
  [[PASS, FAIL], [{ reason: FAIL.reason }]],
  [[FAIL], [{ reason: FAIL.reason }]],
])("the gates of the attempt phase see the work in turn, until one refuses it: %j", ([results, refusals]) => {
  const ids = ["first", "second"];
  let state = after(
    runWith(ids.map((id) => ({ id, phase: "attempt", label: id }))),
    { type: "iteration-started", iteration: 1, job: { kind: "repair" } },
    { type: "agent-finished", reply: { failure: null }, usage: NO_USAGE },
  );
  const [signals, claims] = [{ question: null }, { subject: null, claimed: [] }];
  state = after(state, verdictOrNextGate(state, { files: files("b"), signals, claims, checks: [], objections: [] }));
  for (const [at, result] of results.entries()) {
    expect(decide(state, 0).gate.id).toBe(ids[at]);
    state = after(state, verdictOrNextGate(state, withGateResult(state.current.examined, ids[at], result)));
  }
  expect(state.current.assessment.verdict.refusals).toMatchObject(refusals);
});

test("a state that 0.1.0 folded keeps its gates' results", () => {
  const opinion = { answer: "no", reason: "too slow" };
  const current = after(
    runWith(undefined, { hiddenChecks: ["zebra"] }),
    { type: "opinion-asked", role: "judge", agent: {} },
    { type: "opinion-given", role: "judge", opinion, reply: { failure: null }, usage: NO_USAGE },
    { type: "hidden-checked", checks: [RED] },
  );
  const { gateResults, baseTree, ...rest } = current;
  const results = {
    judgement: { opinion, holds: true },
    hidden: { checks: [RED], holds: true },
  };
  const upgraded = { ...current, lanes: { 1: { gateResults } } };
  expect(upgradeState({ ...rest, ...results, lanes: { 1: results } })).toEqual(upgraded);
  expect(upgradeState(upgraded)).toEqual(upgraded);
});
