// The order of the steps, which is the same under every driver. The driver here has no files and no real clock.
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { apply } from "../../src/core/fold.ts";
import { loop } from "../../src/core/loop.ts";
import { RunningSteps } from "../../src/core/running-steps.ts";
import { NO_USAGE } from "../../src/core/spend.ts";

const files = { tree: "a", head: null, index: null, checkPrint: "a", workPrint: "a" };
const BASELINE = { type: "surveyed", files, idlePrint: "a", accepted: { files, checks: [] }, projectChecks: [] };
const HOOKS = { "before-iteration": "true", "after-iteration": "true" };
const task = (id, status = "open") => ({ id, title: id, status, dependsOn: [], files: [], check: null, model: null });

/** By default the agent never replies, so each iteration is abandoned. `steps` replaces what a kind of step does. */
class ScriptedDriver {
  isLeaving = false;
  isPausing = false;
  time = 0;
  taken = [];

  constructor(choices, steps) {
    const settings = { ...defaultSettings("model"), maxIterations: 1, ...choices };
    const input = { endsOnPromise: false, goal: null, tracker: null };
    this.state = apply(null, { type: "run-started", input, settings, agent: {}, at: 0 });
    this.record({ type: "tasks-changed", changed: [task("T1"), task("T2")], order: null });
    this.steps = {
      baseline: () => this.record(BASELINE),
      iterate: (_, { iteration, job }) => this.record({ type: "iteration-started", iteration, job }),
      abandon: () => this.record({ type: "iteration-abandoned", files }),
      ...steps,
    };
  }

  now = () => this.time;
  refresh() {}
  nextChange = () => new Promise(() => {});
  canStart = () => true;

  record(fact) {
    this.state = apply(this.state, { ...fact, at: this.time });
  }

  async perform(_, step) {
    this.taken.push(step.job ? `${step.kind} ${step.job.task}` : step.kind);
    return this.steps[step.kind]?.(this, step) ?? true;
  }

  async sleep(_, until, isOver) {
    this.taken.push(isOver() ? "no wait" : "wait");
    if (!isOver()) this.time = until;
    if (this.taken.length > 50) this.isLeaving = true;
    return true;
  }

  async pause() {
    this.taken.push("pause");
    this.isLeaving = true;
  }
}

async function stepsTaken(choices, steps) {
  const driver = new ScriptedDriver(choices, steps);
  const errors = [];
  const onError = (error) => {
    errors.push(error);
    driver.isLeaving = true;
  };
  const ending = await loop(driver, new RunningSteps(driver, onError));
  expect(errors).toEqual([]);
  return [...driver.taken, ending?.outcome ?? "left"].join(", ");
}

const list = (...changed) => ({ type: "tasks-changed", changed, order: changed.map(({ id }) => id) });
const failure = { kind: "passing", message: "" };

test.for([
  ["a run syncs between iterations", {}, {}, "baseline, sync, iterate T1, abandon, sync, max-iterations"],
  [
    "hooks come directly before and after an iteration",
    { hooks: HOOKS },
    {},
    "baseline, sync, before-iteration T1, iterate T1, abandon, after-iteration T1, sync, max-iterations",
  ],
  [
    "the next task gets a hook of its own when a hook closes the first",
    { hooks: HOOKS },
    { "before-iteration": (driver) => driver.record(list(task("T1", "done"), task("T2"))) },
    "baseline, sync, before-iteration T1, before-iteration T2, iterate T2, abandon, after-iteration T2, sync, max-iterations",
  ],
  [
    "the task that a hook was told of goes ahead of one that the hook has put first",
    { hooks: HOOKS },
    { "before-iteration": (driver) => driver.record(list(task("T0"), task("T1"), task("T2"))) },
    "baseline, sync, before-iteration T1, iterate T1, abandon, after-iteration T1, sync, max-iterations",
  ],
  [
    "a sync that is cut short is done again",
    {},
    { sync: (driver) => driver.taken.length > 2 },
    "baseline, sync, sync, iterate T1, abandon, sync, max-iterations",
  ],
  [
    "a pause comes after the iteration, its hook and the sync",
    { hooks: HOOKS, maxIterations: 2 },
    {
      iterate(driver, { iteration, job }) {
        driver.record({ type: "iteration-started", iteration, job });
        driver.isPausing = true;
      },
    },
    "baseline, sync, before-iteration T1, iterate T1, abandon, after-iteration T1, sync, pause, left",
  ],
  [
    "a pause does not cut short the wait for a reviewer",
    { review: { name: "model" } },
    {
      iterate(driver, { iteration, job }) {
        driver.record({ type: "iteration-started", iteration, job });
        driver.record({ type: "agent-finished", reply: { failure: null }, usage: NO_USAGE });
        driver.record({
          type: "iteration-examined",
          evidence: { review: null, claims: {}, signals: {}, files: { workPrint: "new" } },
        });
        driver.record({ type: "opinion-asked", role: "review", agent: { name: "model" } });
        driver.record({ type: "opinion-given", role: "review", opinion: null, reply: { failure }, usage: NO_USAGE });
        driver.isPausing = true;
      },
      gate: (driver) => driver.record({ type: "iteration-abandoned", files }),
    },
    "baseline, sync, iterate T1, wait, gate, pause, left",
  ],
])("%s", async ([, choices, steps, expected]) => {
  expect(await stepsTaken(choices, steps)).toBe(expected);
});
