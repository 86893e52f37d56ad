// Reads what the work on one claim has changed, and which tests came with it.
import { posix, relative } from "node:path";
import { commandOf } from "../../core/measures.ts";
import type { GateContext } from "../gate.ts";
import { type GuardContext, loadContext } from "../guard/context.ts";
import { isAmong } from "../guard/names.ts";
import { BUILD_FILES, isCode, isGenerated, languageOf } from "../guard/paths.ts";
import type { Test } from "../guard/tests/model.ts";
import type { Suite } from "../guard/tests/suite.ts";
import { replaceFiles } from "../replace-files.ts";
import { changedRustParts, docTestsIn, oldSourceWithNewTests } from "./source/rust-tests.ts";

export interface TaskWork {
  /** These trees hold the files before the task and now. */
  from: string;
  to: string;
  /** The text is what the user asked for. */
  text: string;
  guard: GuardContext;
  /** Nothing has changed but the files that steer the run. */
  isEmpty: boolean;
  /** The source is every changed file that belongs to neither the tests nor the checks, and `code` is its programs. */
  source: string[];
  code: string[];
  /** These new or changed files hold tests, or serve them. */
  testSide: string[];
  /** The work added or changed the `written` tests, and left the `kept` ones of the same files as they were. */
  written: Test[];
  kept: Test[];
  /** These are the earlier versions of the tests that the work changed or removed. */
  edited: Test[];
  /** These names are of tests and checks that have proven other tasks, and so cannot prove this one. */
  taken: string[];
}

/** The tests need these files to run at all, so the old source gets them as they are now. */
const MANIFESTS = `package.json package-lock.json pnpm-*.yaml yarn.lock tsconfig*.json pyproject.toml setup.cfg uv.lock
  Cargo.toml Cargo.lock go.mod go.sum ${BUILD_FILES}`;

export async function readWork(
  { state, snapshots }: GateContext,
  { from, to, text, commands }: Pick<TaskWork, "from" | "to" | "text"> & { commands: string[] },
): Promise<TaskWork> {
  const { input, settings } = state;
  const guard = await loadContext(snapshots.git, {
    before: from,
    after: to,
    folder: relative(input.root, input.cwd),
    checks: commands.map((key) => commandOf(key, settings.measures)),
    strict: false,
    mayChange: () => false,
  });
  const { trees, groups } = guard;
  const { tasks, tunable } = snapshots.special;
  const isWork = (path: string): boolean => !tasks.includes(path) && !tunable.includes(path);
  const ofTests = [...groups.tests, ...groups.checks].filter(isWork);
  const others = trees.changed.filter((path) => isWork(path) && !ofTests.includes(path));

  // Rust keeps tests inside the product's files.
  const rust = others.filter((path) => languageOf(path) === "rust" && !isGenerated(path));
  const onlyTests = new Set<string>();
  for (const path of rust) {
    if (!(await changedRustParts(trees, path)).product) onlyTests.add(path);
  }
  const source = others.filter((path) => !onlyTests.has(path));

  const holders = [...ofTests, ...rust];
  const [before, after] = await Promise.all([testsIn(guard.before, holders), testsIn(guard.after, holders)]);
  const [were, are] = [new Set(before.map(contentOf)), new Set(after.map(contentOf))];
  const written = after.filter((test) => !were.has(contentOf(test)));
  return {
    from,
    to,
    text,
    guard,
    isEmpty: !trees.changed.some(isWork),
    source,
    code: source.filter((path) => isCode(path) && !isGenerated(path)),
    testSide: [...new Set([...ofTests.filter((path) => trees.after.has(path)), ...written.map(({ path }) => path)])],
    written,
    kept: after.filter((test) => were.has(contentOf(test))),
    edited: before.filter((test) => !are.has(contentOf(test))),
    taken: [],
  };
}

async function testsIn(suite: Suite, paths: string[]): Promise<Test[]> {
  const files = await Promise.all(paths.map((path) => suite.read(path)));
  const all = [
    ...files.flatMap(({ tests, parents = [] }) => [...tests, ...parents]),
    ...(await docTestsIn(suite.plan.tree, paths)),
  ];
  return all.filter(({ kind, disabled }) => kind !== "helper" && !disabled?.always);
}

/** A test that was only renamed or moved has the same content. */
function contentOf({ statements, tables, words }: Test): string {
  return JSON.stringify([statements, tables.map((rows) => rows?.map(({ shape }) => shape)), [...words].sort()]);
}

/** Makes the tree that has the tests as they are now, and the source as it was before the task. */
export async function oldSourceTree({ snapshots }: GateContext, work: TaskWork): Promise<string> {
  const { before } = work.guard.trees;
  const staysNew = (path: string): boolean =>
    isAmong(posix.basename(path), MANIFESTS) && (work.code.length > 0 || !before.has(path));
  const back = new Set(work.source.filter((path) => !staysNew(path)));
  const changes = (await snapshots.git.diff(work.to, work.from)).filter(({ path }) => back.has(path));
  const inline: [string, string][] = [];
  for (const path of work.testSide.filter((each) => back.has(each) && before.has(each))) {
    inline.push([path, await oldSourceWithNewTests(work.guard.trees, path)]);
  }
  return replaceFiles(snapshots, await snapshots.patchTree(work.to, changes), inline);
}
