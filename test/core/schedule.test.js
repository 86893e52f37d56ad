import fc from "fast-check";
import { expect, test } from "vitest";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { isFinished } from "../../src/core/events.ts";
import { apply } from "../../src/core/fold.ts";
import { INTEGRATION, inLane, tasksUnderWay } from "../../src/core/lanes.ts";
import { entryOf } from "../../src/core/merge-queue.ts";
import { needsOf } from "../../src/core/needs.ts";
import { schedule } from "../../src/core/schedule.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { chooseTask, mayOverlap } from "../../src/core/task-order.ts";
import { applyTaskChanges } from "../../src/core/tasks.ts";
import { verdictOn } from "../../src/core/verdict.ts";
import { parseMarkdown } from "../../src/tasks/markdown/parse.ts";

const AGENT = { label: "model", billing: "", reportsCost: true };
const FIELDS = { title: "", status: "open", check: null, model: null, testsMayChange: false, humanGate: false };
const QUIET = { busy: new Set(), isPausing: false, needsSync: false, hookedJobs: new Map(), dueHooks: new Map() };
const DEEDS = ["done", "done", "done", "untested", "part", "breaks", "idle", "blocked", "asks", "fails", "limited"];

const scenario = fc.record({
  graph: fc.array(
    fc.record({
      after: fc.oneof(fc.constant([]), fc.array(fc.nat(), { maxLength: 3 })),
      files: fc.subarray(["a", "b/**", "b/c.js", "d", "e"], { maxLength: 1 }),
      phase: fc.option(fc.nat(2), { nil: undefined }),
      parallel: fc.constantFrom(true, true, undefined),
    }),
    { minLength: 1, maxLength: 14, size: "max" },
  ),
  isOrdered: fc.boolean(),
  lanes: fc.noBias(fc.integer({ min: 1, max: 6 })),
  maxIterations: fc.constantFrom(0, 0, 0, 9),
  approve: fc.constantFrom(null, null, "first", "each"),
  proof: fc.constantFrom("on", "on", "off"),
  /** Every choice that is left to chance. Once they run out, all goes well. */
  dice: fc.array(fc.noBias(fc.nat(999)), { maxLength: 400, size: "max" }),
});

function proofOf(deed, task, hasTest) {
  const findings = [{ task, by: "test", result: deed === "done" && hasTest ? "proves" : "lacks", text: "" }];
  return deed === "untested" ? { passed: false, wantsProof: true, reason: "", findings } : { passed: true, findings };
}

/** Drives the scheduler as the driver does: steps overlap, and finish in any order. */
function simulate({ graph, isOrdered, lanes, maxIterations, approve, proof, dice }, onEvent) {
  const rolls = [...dice];
  const roll = (sides) => (rolls.pop() ?? 0) % sides;
  const settings = {
    ...defaultSettings("model"),
    lanes,
    maxIterations,
    approve,
    proof,
    maxAttempts: 3,
    maxCostUsd: 0,
    maxTimeMs: 0,
  };
  let [state, now, versions] = [null, 0, 0];
  const record = (fact) => {
    const before = state;
    state = apply(state, { ...fact, at: ++now });
    onEvent(fact, before, state);
  };
  const snapshot = (name = `v${++versions}`) => ({
    tree: name,
    head: name,
    index: name,
    checkPrint: name,
    workPrint: name,
  });
  const checks = (passed) => [{ command: "test", passed, tests: { passed: [], failed: [] } }];
  const input = { parallel: true, endsOnPromise: false, goal: null, tracker: null };
  record({ type: "run-started", format: 3, runId: "run", input, settings, agent: AGENT });
  const tasks = graph.map(({ after, files, ...order }, at) => {
    const task = { files, ...(isOrdered && order) };
    return { ...FIELDS, ...task, id: `T${at}`, dependsOn: at === 0 ? [] : after.map((each) => `T${each % at}`) };
  });
  record({ type: "tasks-changed", changed: tasks.toReversed(), order: null });

  const deeds = new Map();
  // Each does what must be recorded at once, and returns the rest.
  const steps = {
    assign: (lane, { task }) => record({ type: "lane-assigned", lane, task }),
    "prepare-lane": (lane) => () =>
      record({ type: "lane-ready", lane, files: state.lanes[lane].base, restored: false }),
    release: (lane) => () => record({ type: "lane-released", lane, shelf: null }),
    baseline: (lane) => () => {
      const { files: left, accepted } = lane ? inLane(state, lane) : state;
      const files = left ?? snapshot();
      const surveyed = { files, idlePrint: files.tree, projectChecks: ["test"] };
      record({
        type: "surveyed",
        lane: lane || undefined,
        ...surveyed,
        accepted: { files, deferred: [], ...accepted, checks: checks(true) },
      });
    },
    iterate(lane, { iteration, job }) {
      expect(lane).not.toBe(INTEGRATION);
      record({ type: "iteration-started", lane, iteration, job, folder: "" });
      return () => {
        const deed = DEEDS[roll(DEEDS.length)];
        deeds.set(lane, deed);
        const failure = { fails: { kind: "passing" }, limited: { kind: "limit", resetsAt: now + 50 } }[deed] ?? null;
        record({
          type: "agent-finished",
          lane,
          iteration,
          reply: { message: "", denied: [], failure },
          usage: NO_USAGE,
        });
      };
    },
    assess: (lane) => () => {
      const [seen, deed, { task }] = [inLane(state, lane), deeds.get(lane), state.lanes[lane]];
      const files = deed === "idle" ? seen.files : snapshot();
      const evidence = {
        files,
        idlePrint: files.tree,
        signals: { blocked: deed === "blocked", question: deed === "asks" ? "Which?" : null },
        claims: { subject: task, claimed: ["done", "untested", "breaks"].includes(deed) ? [task] : [], evaded: [] },
        projectChecks: ["test"],
        checks: checks(deed !== "breaks"),
        objections: [],
        gateResults: proof === "on" ? { proof: proofOf(deed, task, roll(2) === 0) } : {},
      };
      record({ type: "iteration-assessed", lane, evidence, verdict: verdictOn(seen, evidence) });
    },
    land: (lane) => () => {
      const { current, accepted } = state.lanes[lane];
      const files = current.assessment.verdict.shelve ? accepted.files : current.assessment.evidence.files;
      record({
        type: "iteration-landed",
        lane,
        iteration: current.number,
        files,
        commit: null,
        shelf: null,
        deferred: [],
      });
    },
    abandon: (lane) => () => record({ type: "iteration-abandoned", lane, files: state.lanes[lane].files }),
    wait(lane, { wait }) {
      record({ type: "wait-started", lane, ...wait });
      return () => {
        now = Math.max(now, wait.until);
        record({ type: "wait-ended", lane });
      };
    },
    merge(_, { iterations }) {
      record({ type: "merge-started", iterations, folder: "" });
      return () => {
        const hasWork = iterations.some((iteration) => entryOf(state, iteration).work);
        const cause = hasWork && [null, null, null, "conflict", "regression"][roll(5)];
        const files = hasWork ? snapshot() : state.files;
        const accepted = { files, checks: checks(true), deferred: [] };
        const verdict = cause
          ? {
              result: iterations.length > 1 ? "split" : "returned",
              iterations,
              refusals: [{ cause, command: null, reason: "" }],
              checks: [],
              paths: [],
              shelf: "ref",
            }
          : {
              result: "landed",
              commits: iterations.map((iteration) => ({ iteration })),
              accepted,
              projectChecks: ["test"],
              idlePrint: files.tree,
            };
        record({ type: "merge-assessed", verdict });
      };
    },
    "end-merge": () => () => record({ type: "merge-ended" }),
    "undo-rejected": () => () => record({ type: "rejection-undone", files: state.held.before.files, shelf: "ref" }),
    "await-person"() {
      const [{ kind, iteration }] = needsOf(state);
      const type = kind === "question" ? "person-answered" : roll(3) === 2 ? "person-rejected" : "person-approved";
      record({ type, id: `${now}`, iteration, text: "Because." });
    },
  };

  const busy = new Map();
  for (let turns = 0; turns < 5000; turns++) {
    const next = schedule(state, { ...QUIET, now, busy: new Set(busy.keys()) });
    if (next?.step.kind === "end") return { ending: next.step.ending, state, busy };
    if (next) {
      expect(busy.has(next.lane)).toBe(false);
      const rest = steps[next.step.kind](next.lane, next.step);
      if (rest) busy.set(next.lane, rest);
    } else if (roll(60) === 59) {
      busy.clear();
      record({ type: "run-interrupted", diedAt: null });
      record({ type: "run-resumed", settings, agent: AGENT });
    } else {
      const [lane, rest] = [...busy][roll(busy.size)];
      busy.delete(lane);
      rest();
    }
  }
  throw new Error(`The run did not end, and would next do ${JSON.stringify(schedule(state, { ...QUIET, now }))}`);
}

test("over random graphs and failures: never a task before its dependencies, never two lanes on one, and always an end", () => {
  const seen = new Map();
  const tally = (what) => seen.set(what, (seen.get(what) ?? 0) + 1);
  const property = fc.property(scenario, (given) => {
    const landings = new Map();
    const { ending, state, busy } = simulate(given, (event, before, after) => {
      const byId = (id, { tasks } = after) => tasks.find((task) => task.id === id);
      const underWay = tasksUnderWay(after);
      if (new Set(underWay).size < underWay.length) throw new Error(`One of ${underWay} is under way twice.`);
      if (event.type === "lane-assigned") {
        const task = byId(event.task);
        expect([task.status, task.question]).toEqual(["open", null]);
        expect(task.dependsOn.filter((id) => byId(id).status !== "done")).toEqual([]);
        const others = tasksUnderWay(before).flatMap((id) => byId(id).files);
        expect(others.filter((glob) => task.files.some((own) => own[0] === glob[0]))).toEqual([]);
        expect(Object.keys(after.lanes).length).toBeLessThanOrEqual(given.lanes);
        if (Object.keys(after.lanes).length > 2) tally("three lanes");
      }
      if (event.type === "iteration-started")
        expect(before.limited.filter(({ resetsAt }) => resetsAt > after.lastEventAt)).toEqual([]);
      if (event.type === "merge-assessed") tally(event.verdict.result);
      if (event.type === "rejection-undone") for (const id of before.held.closed) landings.delete(id);
      if (event.type !== "merge-ended" || before.merge.verdict?.result !== "landed") return;
      for (const { iteration } of before.merge.verdict.commits) {
        const { id, closed } = entryOf(before, iteration).task;
        if (closed) landings.set(id, (landings.get(id) ?? 0) + 1);
      }
    });
    tally(ending.outcome);
    const done = state.tasks.filter(({ status }) => status === "done").map(({ id }) => [id, 1]);
    expect([...landings].sort()).toEqual(done.sort());
    expect([busy.size, state.queue]).toEqual([0, []]);
    if (isFinished(ending.outcome)) {
      expect(done).toHaveLength(given.graph.length);
      const isProven = ({ closed }) => closed.findings?.some(({ result }) => result === "proves");
      expect(ending.outcome === "complete").toBe(given.proof === "off" || state.tasks.every(isProven));
    }
    if (given.proof === "on") expect(state.tasks.filter(({ closed }) => closed && !closed.findings)).toEqual([]);
    if (given.maxIterations) expect(state.iterations).toBeLessThanOrEqual(given.maxIterations);
  });
  fc.assert(property, { seed: 1225, numRuns: 700, endOnFailure: true });
  for (const what of ["complete", "unproven", "blocked", "max-iterations", "three lanes", "split", "returned"])
    expect(seen.get(what), what).toBeGreaterThan(20);
});

/** The tasks that start together, round by round, when there are lanes for all. */
function rounds(markdown) {
  let tasks = applyTaskChanges([], { changed: parseMarkdown(markdown).tasks, order: null });
  const all = [];
  for (;;) {
    const round = [];
    for (let task = chooseTask(tasks, round); task; task = chooseTask(tasks, round)) round.push(task.id);
    if (round.length === 0) return all.join(" | ");
    all.push(round.join(" "));
    tasks = tasks.map((task) => (round.includes(task.id) ? { ...task, status: "done" } : task));
  }
}

test.for([
  ["the longest chain first", "- [ ] T1 a\n- [ ] T2 b\n- [ ] T3 c (depends on T2)", "T2 T1 | T3"],
  ["phase by phase", "## Phase 1\n- [ ] T1 a\n- [ ] T2 b\n## Phase 2: More\n- [ ] T3 c\n- [ ] T4 d", "T1 T2 | T3 T4"],
  ["other headings are no phases", "## Front\n- [ ] T1 a\n## Back\n- [ ] T2 b", "T1 T2"],
  [
    "only marked tasks together",
    "- [ ] T1 a\n- [ ] T2 [P] b\n- [ ] T3 [P] c\n- [ ] T4 d\n- [ ] T5 [P] e",
    "T1 | T2 T3 | T4 | T5",
  ],
  [
    "user stories side by side",
    "## Phase 2: Foundational\n- [ ] T1 [P] a\n## Phase 3: User Story 1\n- [ ] T2 [US1] b\n- [ ] T3 [US1] c\n## Phase 4: User Story 2\n- [ ] T4 [US2] d\n## Phase 5: Polish\n- [ ] T5 e",
    "T1 | T2 T4 | T3 | T5",
  ],
  [
    "past a blocked task",
    "## Phase 1\n- [!] T1 a\n- [ ] T2 b (depends on T1)\n## Phase 2\n- [ ] T3 c\n- [ ] T4 d",
    "T3 T4",
  ],
  ["a dependency against the order", "## Phase 1\n- [ ] T1 a (depends on T2)\n## Phase 2\n- [ ] T2 b", "T2 | T1"],
])("lanes take tasks in order: %s", ([, markdown, wanted]) => {
  expect(rounds(markdown)).toBe(wanted);
});

test.for([
  ["src/a.js", "./src/a.js", true],
  ["src", "src/a.js", true],
  ["src/", "src/**/*.ts", true],
  ["src/api", "**/*.ts", true],
  ["*.md", "README.md", true],
  ["src/{a,b}.js", "src/b.js", true],
  [".github", "**/*.yml", true],
  ["lib/v1.2", "lib/v1.2/a.js", true],
  ["app/[id]/page.tsx", "app/[id]/page.tsx", true],
  [".", "a.js", true],
  ["src/a.js", "src/a.json", false],
  ["src/a", "src/ab/x.js", false],
  ["src/*.ts", "src/*.css", false],
  ["**/*.test.js", "src/a.js", false],
])("%s and %s may overlap: %s", ([one, other, wanted]) => {
  expect([mayOverlap(one, other), mayOverlap(other, one)]).toEqual([wanted, wanted]);
});
