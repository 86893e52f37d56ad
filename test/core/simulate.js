import fc from "fast-check";
import { claimsIn } from "../../src/core/closings.ts";
import { decide } from "../../src/core/decide.ts";
import { defaultSettings } from "../../src/core/default-settings.ts";
import { endings } from "../../src/core/endings.ts";
import { isFinished } from "../../src/core/events.ts";
import { readClaims } from "../../src/core/evidence.ts";
import { apply } from "../../src/core/fold.ts";
import { needsOf } from "../../src/core/needs.ts";
import { SETTINGS } from "../../src/core/setting-table.ts";
import { NO_USAGE } from "../../src/core/spend.ts";
import { standardSpecs, withGateResult } from "../../src/core/standard-gates.ts";
import { gatingChecks } from "../../src/core/state.ts";
import { agentsChanges, bareTask } from "../../src/core/tasks.ts";
import { verdictOrNextGate } from "../../src/core/verdict.ts";

/** The files are one of a few versions, and each check fails on a fixed set of them. */
const version = fc.nat(5);
const seldom = fc.nat(9).map((roll) => roll === 9);
const status = fc.constantFrom("open", "done", "done", "in-progress", "blocked", "dropped", "optional", "removed");

const turn = fc.record({
  files: fc.option(version),
  marks: fc.array(fc.tuple(fc.nat(5), status), { maxLength: 3 }),
  signals: fc.record({ promise: fc.boolean(), taskDone: fc.boolean(), blocked: seldom, asks: seldom }),
  objection: fc.oneof({ arbitrary: fc.constant(null), weight: 8 }, fc.constantFrom("skipped", "deleted")),
  /** What the gate for proofs makes of a claim. Like a faulty gate, it may ask for a proof again and again. */
  proof: fc.constantFrom("proves", "proves", "lacks", "asks", "vetoes"),
  unverifies: seldom,
  misspeaks: seldom,
  addsTask: seldom,
  gainsCheck: seldom,
  fails: seldom,
  /** The runner is killed after this many more steps, and the user may then change the files. */
  crash: fc.oneof(
    { arbitrary: fc.constant(null), weight: 5 },
    fc.record({ steps: fc.nat(2), files: fc.option(version) }),
  ),
  resumesAfterEnd: fc.boolean(),
  /** What a person does when the run waits for one. */
  person: fc.constantFrom("agrees", "agrees", "rejects", "is away"),
});

export const scenario = fc.record({
  tasks: fc.array(fc.record({ after: fc.option(fc.nat(3)), ownCheck: seldom }), { maxLength: 4 }),
  failsOn: fc.record(
    Object.fromEntries(
      ["test", "lint", "own", "hidden", "judge", "review"].map((name) => [name, fc.array(version, { maxLength: 3 })]),
    ),
  ),
  gates: fc.subarray(["hidden", "judge", "review", "approve"]),
  onFail: fc.constantFrom(...SETTINGS["on-fail"].words),
  proof: fc.constantFrom("on", "off"),
  pick: fc.constantFrom("runner", "agent"),
  turns: fc.array(turn, { minLength: 1, maxLength: 20, size: "max" }),
});

const FIELDS = { files: [], model: null, testsMayChange: false, humanGate: false };
const PROOF_GATE = { id: "proof", phase: "attempt", label: "Proof", onlyClaims: true };
const AGENT = { label: "model", billing: "", reportsCost: true };

/** Drives the core as the loop does, with a model of the files. Calls `onEnd` at every ending. */
export function simulate({ tasks, failsOn, gates, onFail, pick, proof, turns }, onEnd = () => {}) {
  const settings = { ...defaultSettings("model"), onFail, pick, proof, maxAttempts: 3, maxIterations: turns.length };
  if (gates.includes("hidden")) settings.hiddenChecks = ["hidden"];
  if (gates.includes("review")) settings.review = settings.agent;
  if (gates.includes("approve")) settings.approve = "each";
  const newTask = (index, { after = null, ownCheck = false } = {}) => ({
    ...FIELDS,
    id: `T${index}`,
    title: "",
    status: "open",
    dependsOn: after !== null && after < index ? [`T${after}`] : [],
    check: ownCheck ? "own" : null,
  });
  const world = { files: 0, checks: ["test"], passes: (command) => !failsOn[command].includes(world.files) };
  const snapshot = () => ({
    tree: `${world.files}`,
    head: null,
    index: null,
    checkPrint: `${world.files}`,
    workPrint: `${world.files}`,
  });
  const run = (commands) =>
    commands.map((command) => ({ command, passed: world.passes(command), tests: { passed: [], failed: [] } }));

  const events = [];
  let state = null;
  const record = (fact) => {
    events.push({ ...fact, at: events.length * 1000 });
    state = apply(state, events.at(-1));
  };
  record({
    type: "run-started",
    format: 3,
    runId: "run",
    input: {
      endsOnPromise: tasks.length === 0,
      goal: gates.includes("judge") ? "It works" : null,
      root: "/",
      cwd: "/",
    },
    settings,
    agent: AGENT,
  });
  record({ type: "tasks-changed", changed: tasks.map((task, index) => newTask(index, task)), order: null });

  const left = [...turns];
  let turn = null;
  let crashIn = -1;
  const steps = {
    baseline() {
      const files = snapshot();
      const checks = run(
        gatingChecks(state.projectChecks.length > 0 ? state.projectChecks : world.checks, state.tasks),
      );
      const pending =
        state.accepted && state.files.tree !== state.accepted.files.tree && files.tree === state.files.tree;
      const accepted = pending ? state.accepted : { files, checks, deferred: [] };
      record({
        type: "surveyed",
        files,
        idlePrint: files.tree,
        accepted,
        projectChecks: state.origin ? state.projectChecks : world.checks,
        gates: [...(proof === "on" ? [PROOF_GATE] : []), ...standardSpecs(state)],
      });
    },
    iterate({ iteration, job }) {
      turn = left.shift();
      crashIn = turn.crash?.steps ?? -1;
      record({ type: "iteration-started", iteration, job, folder: "" });
      world.files = turn.files ?? world.files;
      if (turn.gainsCheck) world.checks = ["test", "lint"];
      const reply = { message: "", denied: [], failure: turn.fails ? { kind: "passing", message: "" } : null };
      record({ type: "agent-finished", iteration, reply, usage: { ...NO_USAGE, costUsd: 1 }, cutoff: null, ms: 0 });
    },
    assess() {
      const known = state.tasks;
      const marks = new Map(turn.marks);
      const listed = [...known.map((task, index) => ({ ...bareTask(task), status: marks.get(index) ?? task.status }))]
        .concat(turn.addsTask ? [newTask(known.length)] : [])
        .filter((task) => task.status !== "removed");
      record({ type: "tasks-changed", ...agentsChanges(known, listed) });
      if (turn.unverifies) record({ type: "notice", text: "", unverifies: true });
      const files = snapshot();
      const signals = { ...turn.signals, question: turn.signals.asks ? "Which?" : null, nearMiss: false };
      const claims = readClaims({
        job: state.current.job,
        known,
        listed,
        signals,
        changed: files.tree !== state.accepted.files.tree,
      });
      const own = known.flatMap((task) => (claims.claimed.includes(task.id) && task.check) || []);
      const checks = run([...new Set([...gatingChecks(world.checks, state.tasks), ...own])]);
      const evidence = {
        files,
        idlePrint: files.tree,
        signals,
        claims,
        projectChecks: world.checks,
        checks,
        hook: null,
        objections: turn.objection ? [{ cause: "test", reason: turn.objection, paths: [] }] : [],
        remarks: { changedTests: [], placeholders: [] },
        review: null,
      };
      record(verdictOrNextGate(state, evidence));
    },
    gate({ gate: { id: role }, agent }) {
      if (role === PROOF_GATE.id) {
        const { examined } = state.current;
        const asks = turn.proof === "asks";
        const found = { by: "test", result: asks ? "lacks" : turn.proof, text: "" };
        const findings = claimsIn(state, examined).map(({ task }) => ({ task: task?.id ?? null, ...found }));
        const result = { passed: !asks, reason: "", findings, ...(asks && { wantsProof: true }) };
        return record(verdictOrNextGate(state, withGateResult(examined, role, result)));
      }
      if (!agent) return record({ type: "hidden-checked", checks: run(settings.hiddenChecks) });
      record({ type: "opinion-asked", role, agent });
      const isUnreadable = !state.misspoke && turn?.misspeaks;
      const opinion = isUnreadable ? null : { answer: world.passes(role) ? "yes" : "no", reason: "" };
      record({ type: "opinion-given", role, opinion, reply: { failure: null }, usage: { ...NO_USAGE, costUsd: 1 } });
      if (role === "judge" || !opinion) return;
      record(verdictOrNextGate(state, { ...state.current.examined, review: opinion }));
    },
    land() {
      if (state.current.assessment.verdict.shelve) world.files = Number(state.accepted.files.tree);
      record({
        type: "iteration-landed",
        iteration: state.current.number,
        files: snapshot(),
        commit: null,
        shelf: null,
        deferred: [],
      });
    },
    abandon: () => record({ type: "iteration-abandoned", iteration: state.current.number, files: snapshot() }),
    wait: () => record({ type: "wait-ended" }),
    "await-person"() {
      const [{ kind, iteration }] = needsOf(state);
      const type =
        kind === "question" ? "person-answered" : turn.person === "rejects" ? "person-rejected" : "person-approved";
      record({ type: "person-awaited" });
      record({ type, id: `${events.length}`, iteration, text: "Because." });
    },
    "undo-rejected"() {
      world.files = Number(state.held.before.files.tree);
      record({ type: "rejection-undone", iteration: state.held.iteration, files: snapshot(), shelf: "shelf" });
    },
  };

  let usersFiles = null;
  while (events.length < 1000) {
    if (crashIn-- === 0) {
      record({ type: "run-interrupted", diedAt: null });
      record({ type: "run-resumed", settings, agent: AGENT });
      usersFiles = turn.crash.files;
    }
    if (!state.current && usersFiles !== null) [world.files, usersFiles] = [usersFiles, null];
    const step = decide(state, events.length * 1000);
    const ends = step.kind === "end" || (step.kind === "await-person" && turn.person === "is away");
    if (!ends && (step.kind !== "iterate" || left.length > 0)) {
      steps[step.kind](step);
      continue;
    }
    const ending = step.ending ?? endings.cancelled("the test");
    if (state.current) steps.abandon();
    record({ type: "run-ended", ...ending, verified: false });
    onEnd(ending, state, world);
    if (isFinished(ending.outcome) || !turn?.resumesAfterEnd) return events;
    turn = { ...turn, resumesAfterEnd: false };
    record({ type: "run-resumed", settings, agent: AGENT });
  }
  throw new Error("The run did not end.");
}
