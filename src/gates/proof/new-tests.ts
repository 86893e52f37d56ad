// The tests that came with the work prove it by failing without it: on the old source, or once its functions are spoiled.
import { posix } from "node:path";
import { type CheckResult, titleOf } from "../../core/checks.ts";
import { some } from "../../core/text.ts";
import { outcomeOf } from "../checks/outcome.ts";
import { titlesRun } from "../checks/output-parser.ts";
import { languageOf } from "../guard/paths.ts";
import { importsOf, locate } from "../guard/tests/imports.ts";
import type { Test } from "../guard/tests/model.ts";
import { replaceFiles } from "../replace-files.ts";
import { isNamed, isUnparsed, lacksCode, testsOfNewCode } from "./by-results.ts";
import {
  failedNames,
  failsAnAssertion,
  failsBeforeTests,
  failsForMissingCode,
  passesItsTests,
  showsPassing,
  testsBehind,
} from "./failures.ts";
import { failsInAnyCopy } from "./red-checks.ts";
import { type Spoiled, spoilChanges } from "./source/spoil.ts";
import { checksValue, labelOf } from "./source/tests.ts";
import { otherTestFiles, testCommand } from "./test-command.ts";
import { type Answer, inBackticks, lacks, proves, quoted, type Trials, withFailure } from "./trials.ts";
import { oldSourceTree } from "./work.ts";
import { answersOfNewTests } from "./written-answers.ts";

/** A test set is the work's tests that one check runs. */
interface TestSet {
  trials: Trials;
  /** The check has this result on the project's files. */
  now: CheckResult;
  written: Test[];
  /** These are the titles of the written tests, or else the paths of the changed files. */
  labels: string[];
  /** These written tests use a function or a file that the old source lacks. */
  needNewCode: Test[];
  /** These written tests read the changed code as text, so they may pass or fail without running it. */
  readCode: Test[];
  spoiled: Spoiled;
  run(tree: string): Promise<CheckResult | null>;
}

/** A failure is a run in which these tests failed. With no names, the runner has named none. */
interface Failure {
  run: CheckResult;
  names: string[];
}

const ON_OLD_SOURCE = "failed on the old source";
const HANG_FACTOR = 4;
const NEEDS_WORK = "asserts a value of code that the old source lacks";
const READS_FILE = /\b(?:readFile(?:Sync)?|ReadFile|open|read_text|read_to_string|include_str!)\(/;

/** `files` are the changed files that the check, whose result is `now`, runs or reads. */
export async function proveByNewTests(trials: Trials, now: CheckResult, files: string[]): Promise<Answer> {
  const { kind } = outcomeOf(now);
  if (kind === "no-tests") return lacks(`${inBackticks(now)} runs no test`);
  if (now.flaky) return lacks(`${inBackticks(now)} passes only now and then`);
  if (kind !== "passed" && kind !== "failed") return lacks(`${inBackticks(now)} does not run to its end`);
  if (trials.work.source.length === 0) return lacks("only the tests or their settings changed");
  const hardCoded = await answersOfNewTests(trials);
  if (hardCoded) return hardCoded;
  const set = await openTestSet(trials, now, files);
  // Such tests are sure to fail on the old source, so that run is saved for making sure that they pass in a copy.
  const startsSpoiled = set.needNewCode.length > 0 && set.spoiled.names.length > 0;
  return startsSpoiled ? trySpoiledFirst(set) : tryOldSourceFirst(set);
}

async function openTestSet(trials: Trials, now: CheckResult, files: string[]): Promise<TestSet> {
  const { work } = trials;
  const { trees, product } = work.guard;
  const written = work.written.filter(({ path }) => files.includes(path));
  const spoiled = await spoilChanges(trees, work.code);
  const newNames = spoiled.names.flatMap((name) => name.split(".")).filter((name) => product.added.has(name));
  const needNewCode: Test[] = [];
  const readCode: Test[] = [];
  for (const test of written) {
    const root = await trees.after.syntax(test.path);
    if (root && work.code.some((path) => readsAsText(test, root.text, path))) readCode.push(test);
    const imported = (root ? importsOf(root) : []).filter(({ name }) => test.words.has(name));
    const isNew = (path = ""): boolean => work.code.includes(path) && !trees.before.has(path);
    const usesNewFile = imported.some(({ from }) => isNew(locate(trees.after, test.path, from)));
    if (usesNewFile || newNames.some((name) => test.words.has(name) || test.words.has(`=${name}`)))
      needNewCode.push(test);
  }
  const command = testCommand(work, now);
  // A changed fixture or helper may matter to any test.
  const removed = written.length > 0 ? await otherTestFiles(work, now, files) : [];
  return {
    trials,
    now,
    written,
    labels: written.length > 0 ? written.map(labelOf) : files,
    needNewCode,
    readCode,
    spoiled,
    async run(tree) {
      const result = await trials.run(command, tree, removed);
      return result && { ...result, passed: result.passed || passesItsTests(result) };
    },
  };
}

/** `source` is the text of the test's file. */
function readsAsText({ words }: Test, source: string, path: string): boolean {
  const name = posix.basename(path);
  const reads = source.split("\n").some((line) => READS_FILE.test(line) && line.includes(name));
  return reads && [...words].some((word) => word === `=${name}` || word.endsWith(`/${name}`));
}

async function trySpoiledFirst(set: TestSet): Promise<Answer> {
  const run = await runSpoiled(set);
  const caught = run && caughtSpoiling(set, run);
  const needsNewCode = (name: string): boolean => writtenAs(set, name).some((test) => set.needNewCode.includes(test));
  const names = caught?.names.filter(needsNewCode) ?? [];
  if (caught && (names.length > 0 || caught.names.length === 0))
    return confirmInCopy(set, { ...caught, names }, whenSpoiled(set));
  const missed = missedSpoiling(set, run);
  if (!run || set.needNewCode.length === set.written.length) return missed;

  // The other tests may pass on the old source. The passes of the spoiled run show that a copy works.
  const old = await runOnOldSource(set);
  const failure = old && failureOfBehaviour(set, old);
  const byOldSource = failure && (await confirm(set, failure, run, ON_OLD_SOURCE));
  const bySpoiling = old && caught && Boolean(run.counts?.passed) && (await confirmBoth(set, old, caught));
  return byOldSource || bySpoiling || missed;
}

async function tryOldSourceFirst(set: TestSet): Promise<Answer> {
  const { written, labels, spoiled, now, trials } = set;
  const old = await runOnOldSource(set);
  if (!old) return lacks(`${quoted(labels)} was not tried on the old source`);
  const { kind } = outcomeOf(old);
  if (kind === "passed") return lacks(`${quoted(labels)} passes on the old source too`);
  if (kind === "timed-out") return confirmHang(set, old);
  if (kind !== "failed") return lacks(`${inBackticks(now)} runs no test on the old source`);
  if (isUnparsed(trials.work)) return proveByResults(set, old);
  const failure = failureOfBehaviour(set, old);
  if (failure) return confirmInCopy(set, failure, ON_OLD_SOURCE);

  const names = failedNames(old, written).filter((name) => writtenAs(set, name).length > 0);
  if (names.length === 0 && old.tests.failed.length > 0 && !old.tests.unloaded)
    return lacks(`${quoted(labels)} passes on the old source too`);
  if (spoiled.names.length === 0) {
    const suspects = names.length > 0 ? names.flatMap((name) => writtenAs(set, name)) : written;
    const firm = suspects
      .filter((test) => checksValue(test) && !set.readCode.includes(test))
      .filter((test) => names.length > 0 || usesAddedWord(set, test));
    if (firm.length === 0) return lacks(`${quoted(labels)} asserts no value of the new code`);
    return confirmInCopy({ ...set, labels: firm.map(labelOf) }, { run: old, names }, ON_OLD_SOURCE);
  }
  const run = await runSpoiled(set);
  const caught = run && caughtSpoiling(set, run);
  // What is missing from every copy, such as a file of git's, would be missing from this one too.
  const isSound = caught && (trials.hasPassed || !failsForMissingCode(run, set.spoiled.names));
  return (isSound && (await confirmBoth(set, old, caught))) || missedSpoiling(set, run);
}

/** Where Ralph can parse neither the tests nor the code, the results are all that there is to go by. */
async function proveByResults(set: TestSet, run: CheckResult): Promise<Answer> {
  const { trials, written, labels, now } = set;
  if (!lacksCode(run, now)) return confirmInCopy(set, { run, names: failedNames(run, written) }, ON_OLD_SOURCE);
  const tests = testsOfNewCode(trials.work, written, run, run.tests.failed);
  if (tests.length === 0) return lacks(`${quoted(labels)} asserts no value of the new code`);
  const names = run.tests.failed.filter((name) => tests.some((test) => isNamed(test, name)));
  // A test that did not compile has no result on the old source, so the project's own run must show that it runs.
  const titles = await titlesRun(now, trials.context.folder, trials.context.cwd);
  const running = tests.filter((test) => !test.title || titles?.some((title) => isNamed(test, title)) !== false);
  if (running.length === 0) return lacks(`${inBackticks(now)} does not run ${quoted(labels)}`);
  return confirmInCopy({ ...set, labels: running.map(labelOf) }, { run, names }, NEEDS_WORK);
}

/** A test that never ends on the old source proves a fix for a hang, if it needs no new code and now ends far sooner. */
async function confirmHang(set: TestSet, old: CheckResult): Promise<Answer> {
  const control = set.needNewCode.length === 0 ? await set.run(set.trials.work.to) : null;
  const endsSoon = control && showsPassing(control, null, old) && control.ms * HANG_FACTOR < old.ms;
  return endsSoon
    ? proves(set.labels, "never ended on the old source")
    : lacks(`${inBackticks(set.now)} timed out on the old source`);
}

/** Once both runs are used up, the project's own run must show that a test passes which failed in both. */
async function confirmBoth(set: TestSet, old: CheckResult, { run, names }: Failure): Promise<Answer | null> {
  const wereNamed = old.tests.failed.length > 0 && !old.tests.unloaded;
  const inBoth = names.filter((name) => !wereNamed || old.tests.failed.includes(name));
  if (outcomeOf(old).kind !== "failed" || (names.length > 0 && inBoth.length === 0)) return null;
  return confirm(set, { run, names: inBoth }, set.now, whenSpoiled(set));
}

async function runOnOldSource({ trials, run }: TestSet): Promise<CheckResult | null> {
  return run(await oldSourceTree(trials.context, trials.work));
}

async function runSpoiled({ trials, spoiled, run }: TestSet): Promise<CheckResult | null> {
  return run(await replaceFiles(trials.context.snapshots, trials.work.to, spoiled.files));
}

/** Returns the failures on the old source that a hollow test would not have had. */
function failureOfBehaviour(set: TestSet, run: CheckResult): Failure | null {
  if (outcomeOf(run).kind !== "failed") return null;
  const names = failedNames(run, set.written);
  if (failsForMissingCode(run, set.spoiled.names) || failsBeforeTests(run, set.now)) return null;
  const isWeak = (test: Test): boolean =>
    set.needNewCode.includes(test) ||
    set.readCode.includes(test) ||
    (test.assertions.length > 0 && !checksValue(test) && set.spoiled.names.length > 0);
  if (names.length === 0) return set.written.length > 0 && set.written.every(isWeak) ? null : { run, names };
  const telling = names.filter((name) => !writtenAs(set, name).some(isWeak));
  return telling.length > 0 ? { run, names: telling } : null;
}

/** Returns the written tests that noticed the wrong values. An older test, a crash or a compiler's error does not count. */
function caughtSpoiling(set: TestSet, run: CheckResult): Failure | null {
  const { written, trials } = set;
  if (outcomeOf(run).kind !== "failed" || failsBeforeTests(run, set.now)) return null;
  // A test of a type alone can fail too, once a function that it depends on is skipped. A test in which Ralph finds no
  // assertion at all may have one of a kind that only the output shows.
  const asserts = (tests: Test[]): boolean =>
    tests.some((test) => checksValue(test) || (test.assertions.length === 0 && failsAnAssertion(run)));
  const all = failedNames(run, [...written, ...trials.work.kept]);
  if (all.length > 0) {
    const names = all.filter((name) => asserts(writtenAs(set, name)));
    return names.length > 0 ? { run, names } : null;
  }
  const hasNoParser = !written.some(({ path }) => languageOf(path));
  const noticed =
    (hasNoParser || asserts(written)) && (failsAnAssertion(run) || !failsForMissingCode(run, set.spoiled.names));
  return noticed && !run.tests.unloaded ? { run, names: [] } : null;
}

function missedSpoiling({ labels, spoiled, needNewCode, now }: TestSet, run: CheckResult | null): Answer {
  const tests = quoted(needNewCode.length > 0 ? needNewCode.map(labelOf) : labels);
  const wrong = `when ${functionsOf(spoiled)} returns a wrong value`;
  if (!run) return lacks(`${tests} fails on the old source only because a name is missing`);
  if (run.timedOut || (!run.passed && failsBeforeTests(run, now))) return lacks(`${tests} could not be run ${wrong}`);
  if (outcomeOf(run).kind === "no-tests") return lacks(`${inBackticks(now)} does not run ${tests}`);
  return lacks(run.passed ? `${tests} still passes ${wrong}` : `no assertion of ${tests} fails ${wrong}`);
}

function whenSpoiled({ spoiled, written }: TestSet): string {
  const used = spoiled.names.filter((name) => written.some(({ words }) => words.has(name.replace(/.*[.:]/, ""))));
  return `fails when ${functionsOf(used.length > 0 ? { names: used } : spoiled)} returns a wrong value`;
}

function functionsOf({ names }: { names: string[] }): string {
  return names.length > 3 ? "the changed code" : some(names, 3, " or ");
}

/** A failure in a copy counts only if the same tests pass in a copy of the new files. */
async function confirmInCopy(set: TestSet, failure: Failure, what: string): Promise<Answer> {
  const { trials, now } = set;
  const control = (await set.run(trials.work.to)) ?? (trials.hasPassed ? now : null);
  const proof = control && (await confirm(set, failure, control, what));
  if (proof) return proof;
  const name = quoted(failure.names.length > 0 ? failure.names : set.labels);
  return lacks(now.passed && !control?.passed ? failsInAnyCopy(name) : `${name} does not run and pass with the work`);
}

/** Returns a proof if some of the failed tests really ran and passed in the `control` run, and fail in no real one. */
async function confirm(
  set: TestSet,
  { run, names }: Failure,
  control: CheckResult,
  what: string,
): Promise<Answer | null> {
  const { folder, cwd } = set.trials.context;
  const titles = control.passed ? await titlesRun(control, folder, cwd) : null;
  const passes = (name: string): boolean =>
    showsPassing(control, name, run) &&
    !set.now.tests.failed.includes(name) &&
    titles?.includes(titleOf(name)) !== false;
  if (names.length === 0) return showsPassing(control, null, run) ? withFailure(proves(set.labels, what), run) : null;
  const passing = names.filter(passes);
  return passing.length > 0 ? withFailure(proves(passing, what), run) : null;
}

function writtenAs({ written, trials }: TestSet, name: string): Test[] {
  return testsBehind(name, written, trials.work.kept);
}

/** When a whole file does not load, only a test that uses something new can be what the work made pass. */
function usesAddedWord({ trials: { work } }: TestSet, { words }: Test): boolean {
  return work.code.length === 0 || [...words].some((word) => work.guard.product.added.has(word));
}
