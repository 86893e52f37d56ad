import { union } from "../../core/lists.ts";
import { stem } from "../guard/paths.ts";
import { openChanges, type Trees } from "../guard/tree.ts";
import { findHardCodedAnswers, type HardCodedAnswer } from "./source/hard-coded.ts";
import { goesBy, labelOf, searchWordsOf } from "./source/tests.ts";
import { type Answer, lacks, quoted, type Trials } from "./trials.ts";

/** Returns what is lacking if the code has the answers of the work's own tests written into it. */
export async function answersOfNewTests({ work }: Trials): Promise<Answer | null> {
  return lacking(await findHardCodedAnswers(work.guard.trees, work.text));
}

/** Does the same for older tests that have turned green. With no `names`, any test of the changed code counts. */
export async function answersOfRedTests({ context, work }: Trials, names: string[]): Promise<Answer | null> {
  const { trees, after: suite } = work.guard;
  const stems = work.code.map(stem);
  const words = [...stems, ...names.map(searchWordsOf)];
  const holders = await suite.filesHolding((text) => words.some((word) => text.includes(word)), stems[0] ?? "");
  const inline = work.kept.map(({ path }) => path);
  // The search looks only at new tests, so it is shown an earlier tree that lacks these.
  const { before: empty } = await openChanges(context.snapshots.git, work.to, work.to);
  const paths = union(holders, inline);
  const before = paths.reduce((tree, path) => tree.with(path, empty), trees.before);
  const asNew: Trees = { ...trees, before, changed: union(trees.changed, paths) };
  const isProving = (test: HardCodedAnswer["tests"][number]): boolean =>
    names.length === 0 || names.some((name) => goesBy(test, name));
  return lacking((await findHardCodedAnswers(asNew, work.text)).filter(({ tests }) => tests.some(isProving)));
}

function lacking([found]: HardCodedAnswer[]): Answer | null {
  if (!found) return null;
  const tests = quoted(found.tests.map(labelOf));
  return lacks(`the answer to ${tests} is written into ${found.name}, at ${found.path}:${found.line}`);
}
