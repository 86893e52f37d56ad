import { posix } from "node:path";
import type { Objection } from "../core/guard.ts";
import { oneLine } from "../core/text.ts";
import { languageOf, looksLikeTest, stem } from "./paths.ts";
import { Comparison } from "./tests/comparison.ts";
import { importsOf, locate } from "./tests/imports.ts";
import { gravest, type Off, type Test } from "./tests/model.ts";
import { content } from "./tests/pairing.ts";
import type { ProductChange } from "./tests/product.ts";
import { modulesOf } from "./tests/rust.ts";
import type { Suite } from "./tests/suite.ts";
import { MAX_BYTES, type Trees } from "./tree.ts";

export interface Inquiry {
  trees: Trees;
  before: Suite;
  after: Suite;
  /** The changed files that may hold tests or serve them. */
  paths: string[];
  product: ProductChange;
  strict: boolean;
  mayChange(path: string): boolean;
}

const OUT_OF_REACH: Off = { how: "moved out of the runner's reach", always: true };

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
  const comparison = new Comparison(old, now, inquiry.product);
  const { pairs } = comparison;

  const isEdited = (was: Test): boolean => {
    const is = pairs.get(was);
    return was.kind === "script" && was.assertions.length === 0
      ? false
      : !is || content(is) !== content(was) || is.title !== was.title;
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
      const harm = comparison.harmTo(test) ?? strictly(test);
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

/** A file that no check ran is held only to the usual names of test files. */
async function markUnreached({ before, after, paths, trees }: Inquiry, old: Test[], now: Test[]): Promise<void> {
  const ran = old.filter((test) => before.runs(test.path));
  const imported = new Set<string | undefined>();
  for (const path of paths.filter((each) => after.runs(each))) {
    const root = await trees.after.syntax(path);
    for (const { from } of root && languageOf(path) === "javascript" ? importsOf(root) : [])
      imported.add(locate(trees.after, path, from));
  }
  const hasRunner = after.plan.steps.some(({ gates, role }) => gates && role === "test");
  for (const path of new Set(now.map((test) => test.path))) {
    if (after.runs(path) || imported.has(path) || (trees.before.has(path) && !before.runs(path))) continue;
    const tests = now.filter((test) => test.path === path && test.kind !== "helper");
    const wasRun = ran.some(
      (was) =>
        was.path === path ||
        tests.some((is) => (is.title === was.title && is.title !== "") || content(is) === content(was)),
    );
    // Where no runner is left, it is the check that was weakened. Where the file stayed, it is the check as well.
    const isOut = wasRun
      ? !trees.before.has(path) &&
        (hasRunner || !looksLikeTest(path) || after.plan.steps.some(({ role }) => role === "script"))
      : !looksLikeTest(path) && languageOf(path) !== "rust";
    if (isOut) for (const test of tests) test.off = gravest(OUT_OF_REACH, test.off);
  }
}

function onlyAdds(was: Test, is: Test): boolean {
  const rows = new Set(is.tables.flat().map((row) => row?.shape));
  return (
    was.title === is.title &&
    was.statements.every((shape, at) => is.statements[at] === shape) &&
    was.tables.flat().every((row) => rows.has(row?.shape))
  );
}

/** A file and all that traded tests with it. To restore one alone would lose a test, or double it. */
function linkedFiles(path: string, pairs: Map<Test, Test>): string[] {
  const moves = [...pairs].map(([was, is]) => [was.path, is.path]).filter(([from, to]) => from !== to);
  const linked = new Set([path]);
  for (const each of linked) for (const move of moves) if (move.includes(each)) for (const end of move) linked.add(end);
  return [...linked];
}

/** New files, such as `sum.test.js.bak`, in which deleted tests have ended up. */
async function landingsOf(deleted: Test[], { trees: { before, after, changed } }: Inquiry): Promise<string[]> {
  const added = deleted.length === 0 ? [] : changed.filter((path) => !before.has(path));
  const texts = await Promise.all(added.map((path) => after.text(path)));
  return added.filter((path, at) =>
    deleted.some((test) => {
      const isRenamed =
        !after.has(test.path) && (posix.basename(path).includes(stem(test.path)) || test.title.length > 7);
      return (
        after.id(path) === before.id(test.path) ||
        (isRenamed && test.title !== "" && !/\.md$/.test(path) && texts[at]?.includes(test.title))
      );
    }),
  );
}

/** Rust builds a file only while a `mod` line names it. */
async function orphanedModules({ trees: { before, after, changed }, mayChange }: Inquiry): Promise<Objection[]> {
  const paths = changed.filter((path) => languageOf(path) === "rust");
  const [old, now] = await Promise.all(
    [before, after].map((tree) => Promise.all(paths.map(async (path) => modulesOf(await tree.text(path))))),
  );
  const objections: Objection[] = [];
  for (const [at, path] of paths.entries()) {
    for (const name of old?.[at]?.filter((each) => !now?.flat().includes(each)) ?? []) {
      const file = after.paths.find(
        (each) =>
          languageOf(each) === "rust" &&
          stem(each) === name &&
          each.startsWith(posix.dirname(path)) &&
          before.has(each),
      );
      if (file && !mayChange(file) && (await after.text(file)).includes("#[test]")) {
        objections.push({ cause: "test", reason: `${path} no longer brings in the tests of ${file}`, paths: [path] });
      }
    }
  }
  return objections;
}

function describe({ kind, title, path }: Test): string {
  return kind === "script" ? `the test script ${path}` : `the ${kind} "${oneLine(title, 80)}" in ${path}`;
}
