import type { Objection } from "../../../core/objections.ts";
import { oneLine } from "../../../core/text.ts";
import type { GuardContext } from "../context.ts";
import type { Inspection } from "../inspect.ts";
import { languageOf, looksLikeTest } from "../paths.ts";
import { Comparison } from "../tests/comparison.ts";
import { FORCES_EXIT, type Test, type TestFile } from "../tests/model.ts";
import { content } from "../tests/pairing.ts";
import type { Suite } from "../tests/suite.ts";
import { MAX_BYTES, type Trees } from "../tree.ts";
import {
  copiedElsewhere,
  linkedFiles,
  MOVED_OUT,
  markUnreached,
  newData,
  newFilesHolding,
  orphanedModules,
} from "./moves.ts";

interface WeakenedTest {
  test: Test;
  /** In a message, these words follow "was". */
  weakening: string;
}

export async function judgeTests(
  context: GuardContext,
): Promise<Pick<Inspection, "objections" | "changedTests" | "addedTests">> {
  const { trees, paths, before, after, product, strict, mayChange, testsMayChange } = context;
  const read = (suite: Suite): Promise<TestFile[]> => Promise.all(paths.map((path) => suite.read(path)));
  const [oldFiles, newFiles] = await Promise.all([read(before), read(after)]);
  const counts = ({ kind, path }: Test): boolean =>
    kind === "helper" || looksLikeTest(path) || before.runs(path) || languageOf(path) === "rust";
  const old = oldFiles.flatMap(({ tests }) => tests).filter(counts);
  const now = newFiles.flatMap(({ tests }) => tests);
  await markUnreached(context, old, now);
  const comparison = new Comparison(old, now, { product, data: await newData(context) });
  const { pairs } = comparison;
  const weakenings = new Map(old.map((test) => [test, comparison.weakeningOf(test)]));
  const deleted = old.filter((test) => weakenings.get(test) === "deleted");
  for (const test of await copiedElsewhere(deleted, context)) weakenings.delete(test);

  const knownBypasses = oldFiles.flatMap(({ bypasses }) => bypasses);
  const judge = async (path: string, at: number): Promise<Objection[]> => {
    if (mayChange(path)) return [];
    const isFree = testsMayChange(path);
    if (trees.before.isTooLarge(path) || trees.after.isTooLarge(path)) return isFree ? [] : tooLarge(path, trees);
    const tests = old.filter((test) => test.path === path && !isFree);
    const weakened = tests.flatMap((test): WeakenedTest | [] => {
      const weakening = weakenings.get(test) ?? (strict && strictViolation(test, pairs.get(test)));
      return weakening ? { test, weakening } : [];
    });
    // A forced exit code, or a bypass in a file that all tests share, weakens the check, so it is always judged.
    const isShared = !now.some((test) => test.path === path && test.kind === "test");
    const isJudged = (bypass: string): boolean => !isFree || isShared || bypass === FORCES_EXIT;
    const bypasses =
      newFiles[at]?.bypasses.filter((bypass) => !knownBypasses.includes(bypass) && isJudged(bypass)) ?? [];
    if (weakened.length === 0 && bypasses.length === 0) return [];
    const hidden = await newFilesHolding(
      tests.filter((test) => weakenings.get(test) === "deleted"),
      context,
    );
    const hasLeft = hidden.length > 0 && !trees.after.has(path);
    const restore = [...new Set([...linkedFiles(path, pairs), ...hidden])];
    const reasons = [...reasonsFor(weakened, tests, hasLeft), ...bypasses.map((bypass) => `${path} now ${bypass}`)];
    return reasons.map((reason) => ({ cause: "test", reason, paths: restore }));
  };
  const objections = [...(await Promise.all(paths.map(judge))).flat(), ...(await orphanedModules(context))];
  const changed = old.filter((was) => isEdited(was, pairs.get(was))).map((was) => (pairs.get(was) ?? was).path);
  const earlier = new Map([...pairs].map(([was, is]) => [is, was]));
  const added = now.reduce((sum, is) => sum + Math.max(0, runsOf(is) - runsOf(earlier.get(is))), 0);
  return { objections, changedTests: [...new Set(changed)], addedTests: added };
}

function runsOf(test: Test | undefined): number {
  if (test?.kind !== "test" || test.disabled?.always) return 0;
  return test.tables.reduce((product, rows) => product * (rows?.length || 1), 1);
}

/** A file whose tests were all weakened in the same way gets one reason. */
function reasonsFor(weakened: WeakenedTest[], all: Test[], hasLeft: boolean): string[] {
  const isWhole =
    all.length > 1 && weakened.filter(({ weakening }) => weakening === weakened[0]?.weakening).length === all.length;
  return (isWhole ? weakened.slice(0, 1) : weakened).map(({ test, weakening }) => {
    const description = weakening === "deleted" && hasLeft ? MOVED_OUT.how : weakening;
    return `${isWhole ? `every test in ${test.path}` : describe(test)} was ${description}`;
  });
}

function tooLarge(path: string, { before, after, changed }: Trees): Objection[] {
  const isMoved = changed.some((other) => after.id(other) === before.id(path) && looksLikeTest(other));
  const reason = `${path} changed, and at over ${MAX_BYTES / 2 ** 20} MB is too large to inspect`;
  return before.has(path) && looksLikeTest(path) && !isMoved ? [{ cause: "test", reason, paths: [path] }] : [];
}

function isEdited(was: Test, is: Test | undefined): boolean {
  if (was.kind === "script" && was.assertions.length === 0) return false;
  return (
    !is || content(is) !== content(was) || is.title !== was.title || (is.disabled !== null && was.disabled === null)
  );
}

function strictViolation(was: Test, is: Test | undefined): string | null {
  if (!isEdited(was, is) || (is && onlyAdds(was, is))) return null;
  return `${is ? "changed" : "removed"}, and the strict guard allows only additions`;
}

function onlyAdds(was: Test, is: Test): boolean {
  const rows = new Set(is.tables.flat().map((row) => row?.shape));
  return (
    was.title === is.title &&
    was.statements.every((shape, at) => is.statements[at] === shape) &&
    was.tables.flat().every((row) => rows.has(row?.shape))
  );
}

function describe({ kind, title, path }: Test): string {
  return kind === "script" ? `the test script ${path}` : `the ${kind} "${oneLine(title, 80)}" in ${path}`;
}
