import { posix } from "node:path";
import type { Objection } from "../../core/guard.ts";
import type { Inquiry } from "../inquiry.ts";
import { languageOf, looksLikeTest, stem } from "../paths.ts";
import { importsOf, locate } from "../tests/imports.ts";
import { gravest, type Off, type Test } from "../tests/model.ts";
import { content } from "../tests/pairing.ts";
import { modulesOf } from "../tests/rust.ts";

export const OUT_OF_REACH: Off = { how: "moved out of the runner's reach", always: true };

/** A file that no check ran is held only to the usual names of test files. */
export async function markUnreached({ before, after, paths, trees }: Inquiry, old: Test[], now: Test[]): Promise<void> {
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

/** Cases may move from a test into a data file. */
export async function newData({ trees, paths }: Inquiry): Promise<Set<string>> {
  const files = paths.filter((path) => /\.(?:json|ya?ml|csv|toml)$/.test(path));
  const texts = await Promise.all(files.map((path) => trees.after.text(path)));
  const values = texts.flatMap((text) => [...text.matchAll(/"([^"\n]*)"|-?([\w.]+)/g)]);
  return new Set(values.flatMap(([whole, quoted, bare]) => [`=${quoted ?? whole}`, `=${bare}`]));
}

/** Those of the deleted tests that an unchanged file holds too. */
export async function copiedElsewhere(deleted: Test[], { after, paths }: Inquiry): Promise<Set<Test>> {
  const holdsOne = (text: string): boolean =>
    deleted.some(({ words }) => [...words].every((word) => text.includes(word.replace(/^=/, ""))));
  const holders = deleted[0] ? await after.filesHolding(holdsOne, stem(deleted[0].path)) : [];
  const likely = holders.filter((path) => !paths.includes(path));
  const tests = (await Promise.all(likely.map((path) => after.read(path)))).flatMap((file) => file.tests);
  const kept = new Set(tests.filter(({ off }) => off === null).map(content));
  return new Set(deleted.filter((test) => kept.has(content(test))));
}

/** A file and all that traded tests with it. To restore one alone would lose a test, or double it. */
export function linkedFiles(path: string, pairs: Map<Test, Test>): string[] {
  const moves = [...pairs].map(([was, is]) => [was.path, is.path]).filter(([from, to]) => from !== to);
  const linked = new Set([path]);
  for (const each of linked) for (const move of moves) if (move.includes(each)) for (const end of move) linked.add(end);
  return [...linked];
}

/** New files, such as `sum.test.js.bak`, in which deleted tests have ended up. */
export async function landingsOf(deleted: Test[], { trees: { before, after, changed } }: Inquiry): Promise<string[]> {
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
export async function orphanedModules({ trees: { before, after, changed }, mayChange }: Inquiry): Promise<Objection[]> {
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
