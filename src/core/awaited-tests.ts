// A task that only adds a failing test closes provisionally, and is proven once a later task makes that test pass.
import { brokenTests, type CheckResult, failing, redTests, regressed, resultOf } from "./checks.ts";
import type { Evidence, Verdict } from "./evidence.ts";
import type { Finding } from "./proof.ts";
import type { State } from "./state.ts";
import { type AwaitedTests, type Closing, isOpen, type TrackedTask } from "./tasks.ts";
import { some } from "./text.ts";

/** No later code can make such a test load. Node also calls a missing export a syntax error, and that is none. */
const SYNTAX_ERROR =
  /\b(?:Syntax|Indentation)Error\b(?!.*\bexport (?:named|'))|\.go:\d+:\d+: (?:syntax error|expected )/;

/** Rust and TypeScript give these errors for a function, type, module, method or field that does not exist. */
const MISSING_NAME = /\berror(?:\[E0(?:412|422|425|432|433|599|609)\]| TS2(?:304|305|307|339|724)\b)/;

type Work = Pick<Evidence, "checks" | "onlyAddsTests"> & { claims: Pick<Evidence["claims"], "subject" | "claimed"> };

/**
 * Returns the new tests that are expected to fail, by check. The list is empty unless the claimed task has done nothing
 * but add them, no other test has turned red, and another task is open.
 */
export function expectedFailures(state: State, { onlyAddsTests, claims, checks }: Work): AwaitedTests[] {
  const { subject, claimed } = claims;
  const task = onlyAddsTests && state.tasks.find(({ id }) => id === subject && claimed.includes(id));
  if (!task || task.workedFrom !== null) return [];
  if (!state.tasks.some((other) => isOpen(other) && !claimed.includes(other.id))) return [];

  const awaited: AwaitedTests[] = [];
  for (const now of failing(checks)) {
    const before = resultOf(state.accepted?.checks ?? [], now.command);
    if (!before) continue;
    if (regressed(before, now) && (now.timedOut || now.measure || breaksOldTests(before, now))) return [];
    if (regressed(before, now) && now.tests.unloaded && SYNTAX_ERROR.test(now.excerpt)) return [];
    const wereRed = new Set(failuresIn(before));
    const tests = failuresIn(now).filter((name) => !wereRed.has(name));
    const areNamed = now.tests.failed.length > 0 && !now.tests.unloaded;
    if (tests.length > 0 && (before.counts || redTests(now).length > 0))
      awaited.push({ command: now.command, tests, areNamed });
  }
  return awaited;
}

/** Returns whether a test that a task added may go on failing after this verdict, since another task is still open. */
export function waitsForLaterTask({ tasks }: State, { closed }: Pick<Verdict, "closed">): boolean {
  const closings = [...closed, ...tasks.flatMap((task) => task.closed ?? [])];
  const isLeft = (task: TrackedTask): boolean => isOpen(task) && !closed.some((each) => each.task === task.id);
  return closings.some(({ awaits, provisional }) => awaits && provisional) && tasks.some(isLeft);
}

/** If a compiler stops the tests for want of a name, and no file is named, the check's command stands for them. */
function failuresIn(result: CheckResult): string[] {
  const named = redTests(result);
  return named.length === 0 && !result.passed && MISSING_NAME.test(result.excerpt) ? [result.command] : named;
}

/** Where a runner does not name the tests that pass, its counts tell. They tell nothing if a file did not load. */
function breaksOldTests(before: CheckResult, now: CheckResult): boolean {
  if (brokenTests(before, now).length > 0) return true;
  if (!now.counts || now.tests.unloaded) return false;
  return now.counts.passed < (before.counts?.passed ?? 0);
}

/** A test that has gone has not passed. That can be told only where the runner names the tests that pass. */
function passes({ command, tests, areNamed }: AwaitedTests, checks: readonly CheckResult[]): boolean {
  const result = resultOf(checks, command);
  if (!result) return false;
  const { passed } = result.tests;
  const namesPasses = areNamed && passed.length > 0 && passed.length >= (result.counts?.passed ?? 0);
  return namesPasses ? tests.every((name) => passed.includes(name)) : result.passed;
}

/** Returns the closing of a task that added failing tests. Its proof by test is what these results say of them. */
export function awaiting(closing: Closing, awaits: AwaitedTests[], checks: readonly CheckResult[]): Closing {
  const { task, findings = [] } = closing;
  const tests = [...new Set(awaits.flatMap((each) => each.tests))];
  const finding: Finding = awaits.every((each) => passes(each, checks))
    ? { task, by: "test", result: "proves", text: "the failing test that it added passes now", tests }
    : { task, by: "test", result: "lacks", text: `the failing test that it added has yet to pass: ${some(tests, 3)}` };
  const others = findings.filter(({ by, result }) => by !== "test" || result === "vetoes");
  return { ...closing, awaits, findings: [finding, ...others] };
}

/**
 * Proves the tasks whose failing tests pass in these results. A proof outlasts its test, which later work may rename,
 * unless the results are from `earlier` files that the run has gone back to.
 */
export function withAwaitedTests(
  tasks: TrackedTask[],
  checks: readonly CheckResult[],
  { earlier = false } = {},
): TrackedTask[] {
  return tasks.map((task) => {
    if (!task.closed?.awaits) return task;
    const { awaits } = task.closed;
    const isDue = earlier || awaits.every((each) => passes(each, checks));
    return isDue ? { ...task, closed: awaiting(task.closed, awaits, checks) } : task;
  });
}

/** Returns the proof for work that makes the failing tests of earlier tasks pass, if it does. */
export function turnedGreen({ tasks, accepted }: State, task: string, checks: readonly CheckResult[]): Finding[] {
  const awaited = tasks.flatMap(({ closed }) => closed?.awaits ?? []);
  const wasRed = ({ command, tests }: AwaitedTests): boolean => {
    const before = resultOf(accepted?.checks ?? [], command);
    return before !== undefined && failuresIn(before).some((name) => tests.includes(name));
  };
  const tests = awaited.flatMap((each) => (wasRed(each) && passes(each, checks) ? each.tests : []));
  const text = "it makes the failing test of another task pass";
  return tests.length > 0 ? [{ task, by: "test", result: "proves", text, tests }] : [];
}
