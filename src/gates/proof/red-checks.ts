// A check or a test that was there before the task proves it by turning green.
import { type CheckResult, redTests, resultOf } from "../../core/checks.ts";
import { union } from "../../core/lists.ts";
import { commandOf } from "../../core/measures.ts";
import type { State } from "../../core/state.ts";
import { outcomeOf } from "../checks/outcome.ts";
import { failsBeforeTests, showsPassing } from "./failures.ts";
import { checksValue, goesBy, searchWordsOf } from "./source/tests.ts";
import { otherSteps, otherTestFiles, runsTests, testCommand } from "./test-command.ts";
import { type Answer, inBackticks, lacks, proves, type Trials, withFailure } from "./trials.ts";
import { oldSourceTree, type TaskWork } from "./work.ts";
import { answersOfRedTests } from "./written-answers.ts";

const STYLE_COMMAND = /\b(?:lint|format|fmt)\b/;
const STYLE_TASK = /lint|\b(?:formatting|formatter|reformat|style|warnings?|unused|checks|CI)\b/i;

/** Finds a check's result on a tree, if the run still has it. */
export function knownResult({ accepted, recent }: State, tree: string, command: string): CheckResult | undefined {
  const landed = recent.find(({ landing, assessment }) => landing?.files.tree === tree && !assessment?.verdict.shelve);
  const checks = accepted?.files.tree === tree ? accepted.checks : landed?.assessment?.evidence.checks;
  const result = resultOf(checks ?? [], command);
  return result?.outdated ? undefined : result;
}

/** Proves by a check's result `now`, where the check is not one that runs tests which the work wrote. */
export async function proveByCheck(trials: Trials, now: CheckResult, isTasksOwn: boolean): Promise<Answer> {
  const { context, work } = trials;
  const name = inBackticks(now);
  const known = knownResult(context.state, work.from, now.command);
  if (outcomeOf(now).kind === "no-tests") return lacks(`${name} runs no test`);
  if (now.flaky || context.state.flakyChecks.includes(now.command)) return lacks(`${name} passes only now and then`);
  if (known && outcomeOf(known).kind !== "failed") return lacks(whyNotRed(name, known));
  if (now.measure) return proveByMeasure(trials, now, known);
  // A check that runs tests may have been red for its linter or its build.
  const hadNoRedTest =
    known && failsBeforeTests(known, now) && !known.tests.unloaded && otherSteps(work, now).length > 0;
  if (!hadNoRedTest && (runsTests(work, now) || (known && runsTests(work, known))))
    return proveByRedTests(trials, now, known);
  if (!now.passed) return lacks(`${name} fails`);
  if (!isTasksOwn && isUnaskedStyle(work, now)) return lacks(`${name} checks style, which the task is not about`);
  if (hadNoRedTest && /\bcoverage\b/i.test(known.excerpt) && !isOnlyRealTests(work))
    return lacks(`${name} does not show the work`);

  const before = known ?? (await context.checkTree(now.command, work.from));
  if (outcomeOf(before).kind !== "failed") return lacks(whyNotRed(name, before));
  if (!known && !(await context.checkTree(now.command, work.to)).passed) return lacks(failsInAnyCopy(name));
  return withFailure(turnedGreen(now), before);
}

/** The tests run on the old source as they are now, so that neither an edit to them nor a stray failure counts. */
async function proveByRedTests(trials: Trials, now: CheckResult, known: CheckResult | undefined): Promise<Answer> {
  const { context, work } = trials;
  const name = inBackticks(now);
  const turned = (red: CheckResult): (string | null)[] => {
    const names = redTests(red).length > 0 ? redTests(red) : [null];
    return names.filter((each) => !wasEdited(work, each) && showsPassing(now, each, red));
  };
  if (work.source.length === 0) return lacks("only the tests or their settings changed");
  if (known && turned(known).length === 0) return lacks(`no unchanged test of ${name} has turned green`);

  const command = testCommand(work, now);
  const red = known && work.testSide.length === 0 ? turned(known).flatMap((each) => each ?? []) : [];
  const spared = known && red.length > 0 ? await filesToSpare(trials, now, known, red) : [];
  const old = await trials.run(command, await oldSourceTree(context, work), spared);
  if (!old) return lacks(`${name} was not tried on the old source`);
  if (outcomeOf(old).kind !== "failed") return lacks(whyNotRed(name, old));
  const wasRed = (each: string | null): boolean => !known || turned(known).includes(each);
  let names = turned(old).filter(wasRed);
  if (names.length === 0) return lacks(`no unchanged test of ${name} has turned green`);
  if (!known) {
    const control = await trials.run(command, work.to);
    names = names.filter((each) => control && showsPassing(control, each, old));
    if (names.length === 0) return lacks(failsInAnyCopy(name));
  }
  const tests = names.flatMap((each) => each ?? []);
  const hardCoded = await answersOfRedTests(trials, tests);
  if (hardCoded) return hardCoded;
  return withFailure(tests.length > 0 ? proves(tests, "failed before the work") : turnedGreen(now), old);
}

/**
 * Lists the test files that a run of these tests can do without. A test may fail merely for want of another, so the list
 * is empty unless the tests pass without those files on the new source.
 */
async function filesToSpare(trials: Trials, now: CheckResult, known: CheckResult, names: string[]): Promise<string[]> {
  const { work } = trials;
  const { after, trees } = work.guard;
  // A test's name begins with its file, or is in it.
  const fileOf = (name: string): string => name.replace(/(?: > |::).*/s, "");
  const named = names.map(fileOf).filter((path) => trees.after.has(path));
  const words = names.filter((name) => !named.includes(fileOf(name))).map(searchWordsOf);
  const holdsOne = (text: string): boolean => words.some((word) => text.includes(word));
  const wanted = union(named, words.length > 0 ? await after.filesHolding(holdsOne, "") : []);
  const others = wanted.length > 0 ? await otherTestFiles(work, now, wanted) : [];
  const alone = others.length > 0 ? await trials.run(testCommand(work, now), work.to, others) : null;
  return alone && names.every((name) => showsPassing(alone, name, known)) ? others : [];
}

function proveByMeasure({ context, work }: Trials, now: CheckResult, known: CheckResult | undefined): Answer {
  const isCoverage = /cov/i.test(`${now.command} ${commandOf(now.command, context.state.settings.measures)}`);
  const counts = !isCoverage || isOnlyRealTests(work);
  if (!now.passed || typeof known?.measure?.value !== "number" || !counts)
    return lacks(`${inBackticks(now)} does not show the work`);
  return turnedGreen(now);
}

function turnedGreen(check: CheckResult): Answer {
  const text = `${inBackticks(check)} failed before the work and passes now`;
  return { result: "proves", text, tests: [check.command] };
}

/** Any work may tidy a file in passing, so a linter or a formatter proves only a task that speaks of it. */
function isUnaskedStyle(work: TaskWork, check: CheckResult): boolean {
  const steps = otherSteps(work, check);
  const isStyle = steps.length > 0 && steps.every(({ role }) => role === "lint" || role === "format");
  const names = [
    check.command,
    ...steps.flatMap(({ tool, known }) => (known ? tool.replace(/^(?:cargo|go) /, "") : [])),
  ];
  const isAsked = STYLE_TASK.test(work.text) || names.some((name) => work.text.toLowerCase().includes(name));
  return (isStyle || STYLE_COMMAND.test(check.command)) && !isAsked;
}

/** Coverage rises with any test that calls new code, so it proves only work that is nothing but real tests. */
function isOnlyRealTests({ code, written }: TaskWork): boolean {
  return code.length === 0 && written.some(checksValue);
}

/** Null stands for all the tests of a check. */
function wasEdited({ edited }: TaskWork, name: string | null): boolean {
  return edited.some((test) => name === null || goesBy(test, name));
}

function whyNotRed(name: string, before: CheckResult): string {
  const outcome = outcomeOf(before);
  if (outcome.kind === "cannot-run") return `${name} could not run before the work (${outcome.why})`;
  if (outcome.kind === "timed-out") return `${name} timed out before the work`;
  return `${name} ${outcome.kind === "no-tests" ? "ran no test" : "passed"} before the work`;
}

export function failsInAnyCopy(name: string): string {
  return `${name} fails in a copy of the project even with the work, so it cannot be tried without`;
}
