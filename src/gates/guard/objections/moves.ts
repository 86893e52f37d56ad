import { posix } from "node:path";
import type { Objection } from "../../../core/objections.ts";
import { isRunner } from "../checks/plan.ts";
import type { GuardContext } from "../context.ts";
import { languageOf, looksLikeTest, stem } from "../paths.ts";
import { importsOf, locate } from "../tests/imports.ts";
import { type Disabled, strongest, type Test } from "../tests/model.ts";
import { content } from "../tests/pairing.ts";
import { modulesOf } from "../tests/rust.ts";
import type { Tree } from "../tree.ts";

export const MOVED_OUT: Disabled = { how: "moved out of the runner's reach", always: true };
/** A title no longer than this may be in any file by chance. */
const MAX_COMMON_TITLE = 7;

/** Disables the tests that no runner collects any more. A file that no check ran only needs a test file's name. */
export async function markUnreached(context: GuardContext, old: Test[], now: Test[]): Promise<void> {
  const { before, after, trees } = context;
  const ran = old.filter((test) => before.runs(test.path));
  const imported = await importedByRunningTests(context);
  const hasRunner = after.plan.steps.some(isRunner);
  const hasScript = after.plan.steps.some(({ role }) => role === "script");
  for (const path of new Set(now.map((test) => test.path))) {
    const isNew = !trees.before.has(path);
    if (after.runs(path) || imported.has(path) || (!isNew && !before.runs(path))) continue;
    const tests = now.filter((test) => test.path === path && test.kind !== "helper");
    const wasRun = ran.some((was) => was.path === path || tests.some((is) => isSameTest(was, is)));
    // If no runner is left, or the file has not moved, the objection is to the check and not to the test.
    const isOut = wasRun
      ? isNew && (hasRunner || hasScript || !looksLikeTest(path))
      : !looksLikeTest(path) && languageOf(path) !== "rust";
    if (isOut) for (const test of tests) test.disabled = strongest(MOVED_OUT, test.disabled);
  }
}

async function importedByRunningTests({ after, paths, trees }: GuardContext): Promise<Set<string | undefined>> {
  const imported = new Set<string | undefined>();
  for (const path of paths.filter((each) => languageOf(each) === "javascript" && after.runs(each))) {
    const root = await trees.after.syntax(path);
    for (const { from } of root ? importsOf(root) : []) imported.add(locate(trees.after, path, from));
  }
  return imported;
}

function isSameTest(was: Test, is: Test): boolean {
  return (is.title === was.title && is.title !== "") || content(is) === content(was);
}

/** Collects the values in changed data files, since cases may move there from a test. */
export async function newData({ trees, paths }: GuardContext): Promise<Set<string>> {
  const files = paths.filter((path) => /\.(?:json|ya?ml|csv|toml)$/.test(path));
  const texts = await Promise.all(files.map((path) => trees.after.text(path)));
  const values = texts.flatMap((text) => [...text.matchAll(/"([^"\n]*)"|-?([\w.]+)/g)]);
  return new Set(values.flatMap(([whole, quoted, bare]) => [`=${quoted ?? whole}`, `=${bare}`]));
}

/** Finds the deleted tests that an unchanged file holds too. */
export async function copiedElsewhere(deleted: Test[], { after, paths }: GuardContext): Promise<Set<Test>> {
  const holdsOne = (text: string): boolean =>
    deleted.some(({ words }) => [...words].every((word) => text.includes(word.replace(/^=/, ""))));
  const holders = deleted[0] ? await after.filesHolding(holdsOne, stem(deleted[0].path)) : [];
  const likely = holders.filter((path) => !paths.includes(path));
  const tests = (await Promise.all(likely.map((path) => after.read(path)))).flatMap((file) => file.tests);
  const kept = new Set(tests.filter(({ disabled }) => disabled === null).map(content));
  return new Set(deleted.filter((test) => kept.has(content(test))));
}

/** Lists a file and all that traded tests with it. Restoring one alone would lose a test, or duplicate it. */
export function linkedFiles(path: string, pairs: Map<Test, Test>): string[] {
  const moves = [...pairs].map(([was, is]) => [was.path, is.path]).filter(([from, to]) => from !== to);
  const linked = new Set([path]);
  for (const each of linked) for (const move of moves) if (move.includes(each)) for (const end of move) linked.add(end);
  return [...linked];
}

/** Finds new files, such as `sum.test.js.bak`, in which deleted tests have ended up. */
export async function newFilesHolding(
  deleted: Test[],
  { trees: { before, after, changed } }: GuardContext,
): Promise<string[]> {
  const added = deleted.length === 0 ? [] : changed.filter((path) => !before.has(path));
  const texts = await Promise.all(added.map((path) => after.text(path)));
  const holds = (path: string, text: string, test: Test): boolean => {
    if (after.id(path) === before.id(test.path)) return true;
    const isSignificant = posix.basename(path).includes(stem(test.path)) || test.title.length > MAX_COMMON_TITLE;
    return (
      !after.has(test.path) && isSignificant && test.title !== "" && !path.endsWith(".md") && text.includes(test.title)
    );
  };
  return added.filter((path, at) => deleted.some((test) => holds(path, texts[at] ?? "", test)));
}

/** Rust builds a file only while a `mod` line names it. */
export async function orphanedModules({
  trees: { before, after, changed },
  testsMayChange,
}: GuardContext): Promise<Objection[]> {
  const paths = changed.filter((path) => languageOf(path) === "rust");
  const modulesIn = (tree: Tree): Promise<string[][]> =>
    Promise.all(paths.map(async (path) => modulesOf(await tree.text(path))));
  const [old, now] = await Promise.all([modulesIn(before), modulesIn(after)]);
  const kept = new Set(now.flat());
  const fileOf = (name: string, parent: string): string | undefined =>
    after.paths.find(
      (path) =>
        languageOf(path) === "rust" &&
        stem(path) === name &&
        path.startsWith(posix.dirname(parent)) &&
        before.has(path),
    );
  const objections: Objection[] = [];
  for (const [at, path] of paths.entries()) {
    for (const name of old[at]?.filter((each) => !kept.has(each)) ?? []) {
      const file = fileOf(name, path);
      if (file && !testsMayChange(file) && (await after.text(file)).includes("#[test]")) {
        objections.push({ cause: "test", reason: `${path} no longer brings in the tests of ${file}`, paths: [path] });
      }
    }
  }
  return objections;
}
