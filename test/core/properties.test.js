import fc from "fast-check";
import { expect, test } from "vitest";
import { decide } from "../../src/core/decide.ts";
import { isFinished } from "../../src/core/events.ts";
import { apply, fold } from "../../src/core/fold.ts";
import { proofsOf, unproven } from "../../src/core/proof.ts";
import { onlyLacksProof, spent } from "../../src/core/state.ts";
import { isVerified } from "../../src/core/verified.ts";
import { scenario, simulate } from "./simulate.js";

const seed = 1225;
const unfinished = (state) => state.tasks.filter(({ status }) => ["open", "in-progress", "blocked"].includes(status));
const completes = (state) => isFinished(decide(state, state.lastEventAt).ending?.outcome);

test("whatever an agent does, a run completes only with no task left and every check passing on its files", () => {
  const outcomes = new Map();
  const onEnd = ({ outcome }, state, world) => {
    outcomes.set(outcome, (outcomes.get(outcome) ?? 0) + 1);
    if (!isFinished(outcome)) return;
    const own = state.tasks.flatMap((task) => (task.closed && task.check) || []);
    expect(unfinished(state)).toEqual([]);
    expect([state.held, state.question]).toEqual([null, null]);
    expect([...state.projectChecks, ...own].filter((command) => !world.passes(command))).toEqual([]);
    const gates = [...state.settings.hiddenChecks, ...(state.input.goal ? ["judge"] : [])];
    expect(gates.filter((gate) => !world.passes(gate))).toEqual([]);
  };
  fc.assert(
    fc.property(scenario, (given) => void simulate(given, onEnd)),
    { seed, numRuns: 3000 },
  );
  for (const outcome of ["complete", "unproven", "checks-failed", "max-iterations", "stalled", "blocked"]) {
    expect(outcomes.get(outcome), outcome).toBeGreaterThan(20);
  }
});

test("with proof on, a finished run is complete just when it is verified, and a person can always make it so", () => {
  let approved = 0;
  const onEnd = (ending, state) => {
    if (!isFinished(ending.outcome)) return;
    expect(ending.outcome === "complete").toBe(isVerified(state));
    const resumed = apply(state, { type: "run-resumed", settings: state.settings, agent: state.agent, at: 0 });
    expect(proofsOf(resumed)).toEqual(proofsOf(state));
    if (ending.outcome === "complete") return expect(proofsOf(state).filter(({ by }) => by.length === 0)).toEqual([]);
    const ids = new Set([
      ...unproven(state).map(({ task }) => task?.id ?? null),
      ...(state.unverifiable ? [null] : []),
    ]);
    let after = state;
    for (const task of ids) {
      expect(after.ending.outcome).toBe("unproven");
      after = apply(after, { type: "task-approved", id: `${approved++} mail`, task, at: 0 });
    }
    expect([after.ending.outcome, isVerified(after)]).toEqual(["complete", true]);
    expect(after.ending).toEqual(decide(after, 0).ending);
  };
  fc.assert(
    fc.property(scenario, (given) => void simulate({ ...given, proof: "on" }, onEnd)),
    { seed, numRuns: 700 },
  );
  expect(approved).toBeGreaterThan(20);
});

test("a proof is asked for once a claim, and the request costs no attempt, shelves nothing and stops nothing", () => {
  let requests = 0;
  const property = fc.property(scenario, (given) => {
    const [first, ...events] = simulate({ ...given, proof: "on" });
    let state = apply(null, first);
    for (const event of events) {
      const before = state;
      state = apply(before, event);
      const verdict = event.type === "iteration-landed" && before.current.assessment.verdict;
      if (!verdict || !onlyLacksProof(verdict)) continue;
      requests++;
      expect(verdict).toMatchObject({ shelve: false, block: null, halt: null, idle: false });
      expect(state.tasks.map(({ attempts }) => attempts)).toEqual(before.tasks.map(({ attempts }) => attempts));
      expect(state.streaks.fruitless).toBe(before.streaks.fruitless);
      expect(new Set(state.askedForProof).size).toBeGreaterThan(new Set(before.askedForProof).size);
    }
  });
  fc.assert(property, { seed, numRuns: 400 });
  expect(requests).toBeGreaterThan(20);
});

test("no task closes on work that the guard or the reviewer objects to, or that the reviewer has not seen", () => {
  let reviewed = 0;
  const property = fc.property(scenario, (given) => {
    for (const { type, evidence, verdict } of simulate(given)) {
      if (type !== "iteration-assessed" || verdict.closed.length === 0) continue;
      expect(evidence.objections).toEqual([]);
      if (given.gates.includes("review")) expect(evidence.review?.answer, `${reviewed++}`).toBe("yes");
    }
  });
  fc.assert(property, { seed, numRuns: 1000 });
  expect(reviewed).toBeGreaterThan(100);
});

test("nor can events that are dropped, repeated or out of order make it complete", () => {
  let completed = 0;
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.boolean()), { maxLength: 8 });
  const property = fc.property(scenario, edits, (given, changes) => {
    const [first, ...events] = simulate(given);
    for (const [from, to, copies] of changes)
      events.splice(to % events.length, Number(!copies), events[from % events.length]);
    let state = apply(null, first);
    for (const event of events) {
      try {
        state = apply(state, event);
      } catch (error) {
        expect(error.message).toMatch(/^The run has no/);
      }
      // A gate looks only at work that is judged against an accepted state.
      if (!state.accepted || !completes(state)) continue;
      completed++;
      expect(unfinished(state)).toEqual([]);
      expect(state.accepted.files.checkPrint).toBe(state.files.checkPrint);
      const passed = state.accepted.checks.filter((check) => check.passed).map(({ command }) => command);
      expect(passed).toHaveLength(state.accepted.checks.length);
      expect(passed).toEqual(expect.arrayContaining(state.projectChecks));
    }
  });
  fc.assert(property, { seed, numRuns: 2000 });
  expect(completed).toBeGreaterThan(100);
});

test("folding a journal in pieces, with the state stored as JSON between them, equals folding it whole", () => {
  const property = fc.property(scenario, fc.array(fc.nat(), { maxLength: 5 }), (given, cuts) => {
    const events = simulate(given);
    const ends = [...cuts.map((cut) => 1 + (cut % events.length)), events.length].sort((a, b) => a - b);
    const inPieces = ends.reduce(
      (state, end, index) => JSON.parse(JSON.stringify(fold(events.slice(ends[index - 1] ?? 0, end), state))),
      null,
    );
    expect(inPieces).toEqual(fold(events));
  });
  fc.assert(property, { seed, numRuns: 500 });
});

test("the fold changes no earlier state, and no count ever goes down", () => {
  const property = fc.property(scenario, (given) => {
    const [first, ...events] = simulate(given);
    let before = apply(null, first);
    for (const event of events) {
      const copy = JSON.stringify(before);
      const after = apply(before, event);
      expect(JSON.stringify(before)).toBe(copy);
      const counts = (state) => [state.iterations, state.activeMs, spent(state).costUsd ?? 0];
      expect(counts(after).every((count, index) => count >= counts(before)[index])).toBe(true);
      before = after;
    }
  });
  fc.assert(property, { seed, numRuns: 200 });
});
