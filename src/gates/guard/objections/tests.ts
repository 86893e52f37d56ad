import type { Objection } from "../../../core/guard.ts";
import { oneLine } from "../../../core/text.ts";
import type { Inquiry } from "../inquiry.ts";
import { languageOf, looksLikeTest } from "../paths.ts";
import { Comparison } from "../tests/comparison.ts";
import { FORCES_EXIT, type Test, type TestFile } from "../tests/model.ts";
import { content } from "../tests/pairing.ts";
import type { Suite } from "../tests/suite.ts";
import { MAX_BYTES, type Trees } from "../tree.ts";
import {
  copiedElsewhere,
  hidingPlacesOf,
  linkedFiles,
  markUnreached,
  newData,
  OUT_OF_REACH,
  orphanedModules,
} from "./moves.ts";

interface Harmed {
  test: Test;
  /** Follows "was". */
  harm: string;
}

interface Judgement {
  objections: Objection[];
  /** The files in which an existing test was changed or removed. */
  changed: string[];
  /** The number of new tests and new rows. */
  added: number;
}

/** Judges the changed test files. */
export async function judgeTests(inquiry: Inquiry): Promise<Judgement> {
  const { trees, paths, before, after, product, strict, mayChange, testsMayChange } = inquiry;
  const read = (suite: Suite): Promise<TestFile[]> => Promise.all(paths.map((path) => suite.read(path)));
  const [oldFiles, newFiles] = await Promise.all([read(before), read(after)]);
  const counts = ({ kind, path }: Test): boolean =>
    kind === "helper" || looksLikeTest(path) || before.runs(path) || languageOf(path) === "rust";
  const old = oldFiles.flatMap(({ tests }) => tests).filter(counts);
  const now = newFiles.flatMap(({ tests }) => tests);
  await markUnreached(inquiry, old, now);
  const comparison = new Comparison(old, now, { product, data: await newData(inquiry) });
  const { pairs } = comparison;
  const harms = new Map(old.map((test) => [test, comparison.harmTo(test)]));
  const deleted = old.filter((test) => harms.get(test) === "deleted");
  for (const test of await copiedElsewhere(deleted, inquiry)) harms.delete(test);

  const knownTricks = oldFiles.flatMap(({ tricks }) => tricks);
  const judge = async (path: string, at: number): Promise<Objection[]> => {
    if (mayChange(path)) return [];
    const isFree = testsMayChange(path);
    if (trees.before.isTooLarge(path) || trees.after.isTooLarge(path)) return isFree ? [] : tooLarge(path, trees);
    const tests = old.filter((test) => test.path === path && !isFree);
    const harmed = tests.flatMap((test): Harmed | [] => {
      const harm = harms.get(test) ?? (strict && strictHarm(test, pairs.get(test)));
      return harm ? { test, harm } : [];
    });
    // A forced exit code, or a trick in a file that all tests share, weakens the check, and that is never free.
    const isShared = !now.some((test) => test.path === path && test.kind === "test");
    const isJudged = (trick: string): boolean => !isFree || isShared || trick === FORCES_EXIT;
    const tricks = newFiles[at]?.tricks.filter((trick) => !knownTricks.includes(trick) && isJudged(trick)) ?? [];
    if (harmed.length === 0 && tricks.length === 0) return [];
    const hidden = await hidingPlacesOf(
      tests.filter((test) => harms.get(test) === "deleted"),
      inquiry,
    );
    const hasLeft = hidden.length > 0 && !trees.after.has(path);
    const restore = [...new Set([...linkedFiles(path, pairs), ...hidden])];
    const reasons = [...reasonsFor(harmed, tests, hasLeft), ...tricks.map((trick) => `${path} now ${trick}`)];
    return reasons.map((reason) => ({ cause: "test", reason, paths: restore }));
  };
  const objections = [...(await Promise.all(paths.map(judge))).flat(), ...(await orphanedModules(inquiry))];
  const changed = old.filter((was) => isEdited(was, pairs.get(was))).map((was) => (pairs.get(was) ?? was).path);
  const earlier = new Map([...pairs].map(([was, is]) => [is, was]));
  const added = now.reduce((sum, is) => sum + Math.max(0, runsOf(is) - runsOf(earlier.get(is))), 0);
  return { objections, changed: [...new Set(changed)], added };
}

function runsOf(test: Test | undefined): number {
  if (test?.kind !== "test" || test.off?.always) return 0;
  return test.tables.reduce((product, rows) => product * (rows?.length || 1), 1);
}

/** One reason does for a file whose tests all met the same end. */
function reasonsFor(harmed: Harmed[], all: Test[], hasLeft: boolean): string[] {
  const isWhole = all.length > 1 && harmed.filter(({ harm }) => harm === harmed[0]?.harm).length === all.length;
  return (isWhole ? harmed.slice(0, 1) : harmed).map(({ test, harm }) => {
    const deed = harm === "deleted" && hasLeft ? OUT_OF_REACH.how : harm;
    return `${isWhole ? `every test in ${test.path}` : describe(test)} was ${deed}`;
  });
}

function tooLarge(path: string, { before, after, changed }: Trees): Objection[] {
  const isMoved = changed.some((other) => after.id(other) === before.id(path) && looksLikeTest(other));
  const reason = `${path} changed, and at over ${MAX_BYTES / 2 ** 20} MB is too large to inspect`;
  return before.has(path) && looksLikeTest(path) && !isMoved ? [{ cause: "test", reason, paths: [path] }] : [];
}

function isEdited(was: Test, is: Test | undefined): boolean {
  if (was.kind === "script" && was.assertions.length === 0) return false;
  return !is || content(is) !== content(was) || is.title !== was.title || (is.off !== null && was.off === null);
}

function strictHarm(was: Test, is: Test | undefined): string | null {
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
