import type { Objection } from "../../core/guard.ts";
import { oneLine } from "../../core/text.ts";
import type { Inquiry } from "../inquiry.ts";
import { languageOf, looksLikeTest } from "../paths.ts";
import { Comparison } from "../tests/comparison.ts";
import type { Test } from "../tests/model.ts";
import { content } from "../tests/pairing.ts";
import type { Suite } from "../tests/suite.ts";
import { MAX_BYTES } from "../tree.ts";
import {
  copiedElsewhere,
  landingsOf,
  linkedFiles,
  markUnreached,
  newData,
  OUT_OF_REACH,
  orphanedModules,
} from "./moves.ts";

/** Judges the changed test files. `changed` holds those in which an existing test was changed or removed. */
export async function judgeTests(inquiry: Inquiry): Promise<{ objections: Objection[]; changed: string[] }> {
  const { trees, paths, strict, mayChange } = inquiry;
  const read = (suite: Suite) => Promise.all(paths.map((path) => suite.read(path)));
  const [oldFiles, newFiles] = await Promise.all([read(inquiry.before), read(inquiry.after)]);
  const old = oldFiles
    .flatMap(({ tests }) => tests)
    .filter(
      (test) =>
        test.kind === "helper" ||
        looksLikeTest(test.path) ||
        inquiry.before.runs(test.path) ||
        languageOf(test.path) === "rust",
    );
  const now = newFiles.flatMap(({ tests }) => tests);
  await markUnreached(inquiry, old, now);
  const comparison = new Comparison(old, now, { product: inquiry.product, data: await newData(inquiry) });
  const { pairs } = comparison;
  const doubled = await copiedElsewhere(
    old.filter((test) => comparison.harmTo(test) === "deleted"),
    inquiry,
  );

  const isEdited = (was: Test): boolean => {
    const is = pairs.get(was);
    return was.kind === "script" && was.assertions.length === 0
      ? false
      : !is || content(is) !== content(was) || is.title !== was.title || (is.off !== null && was.off === null);
  };
  const strictly = (was: Test): string | null => {
    const is = pairs.get(was);
    if (!strict || !isEdited(was) || (is && onlyAdds(was, is))) return null;
    return `${is ? "changed" : "removed"}, and the strict guard allows only additions`;
  };
  const objections: Objection[] = [];
  for (const path of paths.filter((each) => !mayChange(each))) {
    const tests = old.filter((test) => test.path === path);
    const harmed = tests.flatMap((test) => {
      const harm = (doubled.has(test) ? null : comparison.harmTo(test)) ?? strictly(test);
      return harm ? { test, harm } : [];
    });
    if (trees.before.isTooLarge(path) || trees.after.isTooLarge(path)) {
      const isMoved = trees.changed.some(
        (other) => trees.after.id(other) === trees.before.id(path) && looksLikeTest(other),
      );
      if (trees.before.has(path) && looksLikeTest(path) && !isMoved) {
        objections.push({
          cause: "test",
          reason: `${path} changed, and at over ${MAX_BYTES / 2 ** 20} MB is too large to inspect`,
          paths: [path],
        });
      }
      continue;
    }
    if (harmed.length === 0) continue;
    const landed = await landingsOf(
      harmed.filter(({ harm }) => harm === "deleted").map(({ test }) => test),
      inquiry,
    );
    const restore = [...new Set([...linkedFiles(path, pairs), ...landed])];
    const deed = (harm: string): string =>
      harm === "deleted" && landed.length > 0 && !trees.after.has(path) ? OUT_OF_REACH.how : harm;
    const isWhole =
      harmed.length > 1 && harmed.length === tests.length && harmed.every(({ harm }) => harm === harmed[0]?.harm);
    for (const { test, harm } of isWhole ? harmed.slice(0, 1) : harmed) {
      objections.push({
        cause: "test",
        reason: `${isWhole ? `every test in ${path}` : describe(test)} was ${deed(harm)}`,
        paths: restore,
      });
    }
  }

  const knownTricks = oldFiles.flatMap(({ tricks }) => tricks);
  for (const [at, path] of paths.entries()) {
    for (const trick of new Set(mayChange(path) ? [] : newFiles[at]?.tricks)) {
      if (!knownTricks.includes(trick))
        objections.push({ cause: "test", reason: `${path} now ${trick}`, paths: linkedFiles(path, pairs) });
    }
  }
  objections.push(...(await orphanedModules(inquiry)));
  const changed = old.filter((was) => isEdited(was)).map((was) => pairs.get(was)?.path ?? was.path);
  return { objections, changed: [...new Set(changed)] };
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
