// These tables say how a run goes on, or ends, once it seems to have no work left.
import { expect, test } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { firstState } from "../../src/core/first-state.ts";
import { apply } from "../../src/core/fold.ts";
import { newPull } from "../../src/core/pull-requests.ts";

const FILES = { head: "a", checkPrint: "a", workPrint: "a" };
const task = (id, status, isChosen) => ({ id, status, isChosen, dependsOn: [], check: null });

function stateOf({ input, settings, ...rest }) {
  const first = firstState({
    input: { goal: null, ...input },
    settings: { ...defaultSettings("model"), proof: "off", ...settings },
    agent: {},
    at: 0,
  });
  return { ...first, stale: null, gates: [], files: FILES, accepted: { files: FILES, checks: [] }, ...rest };
}

function stepOf(state) {
  const { kind, ending } = decide(state, 0);
  return ending?.outcome ?? kind;
}

test.for([
  ["merged", "merged", "complete"],
  ["merged", "empty", "complete"],
  ["merged", "green", "blocked"],
  ["green", "green", "complete"],
])("under --until %s, a pull request that stays %s leads to %s", ([until, status, step]) => {
  const opened = status === "empty" ? null : { number: 1 };
  const pull = { ...newPull("b"), opened, standing: { status }, nextLook: { at: null, head: "a" } };
  expect(stepOf(stateOf({ settings: { pullRequest: true, until }, pulls: [pull], pullBranch: "b" }))).toBe(step);
});

test.for([
  ["blocked", [], "complete"],
  ["done", [], "follow"],
  ["open", ["T1"], "follow"],
])("a redo of T1, with T2 %s and --only %j, leads to %s", ([status, only, step]) => {
  const tasks = [task("T1", "done", true), task("T2", status, false)];
  const settings = { pullRequest: true, until: "merged", only };
  expect(stepOf(stateOf({ settings, tasks, redoing: ["T1"] }))).toBe(step);
});

test.for([
  [task("#7", "dropped", true), 0, "blocked"],
  [task("#7", "done", true), 60_000, "complete"],
  [task("#7", "done"), 60_000, "wait"],
])("under --pr-per-task, %j with --every %d leads to %s", ([issue, every, step]) => {
  const settings = { pullRequest: true, prPerTask: true, every };
  expect(stepOf(stateOf({ input: { tracker: {} }, settings, tasks: [issue] }))).toBe(step);
});

function searchOver({ settings, ...rest }) {
  const [first, best] = [3, 1].map((value) => ({ value, low: value, high: value }));
  const ideas = [{ result: "kept" }, { result: "dropped" }];
  return stateOf({
    input: { objective: { direction: "minimize", measure: { name: "errors", atLeast: null, atMost: null } } },
    settings: { maxAttempts: 1, ...settings },
    optimization: { first, best, ideas, misses: 1, workPrint: "a", isFresh: true, countedChecks: ["tsc"] },
    iterations: 2,
    numbers: { highest: 2, free: [] },
    ...rest,
  });
}

const PENDING = { ...FILES, checkPrint: "idea" };

test.for([
  ["no idea in the files", {}, "complete"],
  ["an idea in the files", { files: PENDING }, "iterate"],
  ["an idea in the files, at a limit", { files: PENDING, settings: { maxIterations: 2 } }, "max-iterations"],
])("a search that is over, with %s, leads to the right step", ([, situation, step]) => {
  expect(stepOf(searchOver(situation))).toBe(step);
});

test("a search that leaves its check failing says so, and tries afresh when it is resumed", () => {
  const state = searchOver({ accepted: { files: FILES, checks: [{ command: "tsc", passed: false }] } });
  const { ending } = decide(state, 0);
  expect(ending.outcome).toBe("checks-failed");
  const resumed = apply({ ...state, ending }, { type: "run-resumed", settings: state.settings, agent: {}, at: 0 });
  expect(stepOf({ ...resumed, stale: null, gates: [] })).toBe("iterate");
});
