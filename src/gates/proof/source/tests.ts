import { titleOf } from "../../../core/checks.ts";
import { wildcard } from "../../guard/names.ts";
import { EXPECTED_TO_FAIL, type Test } from "../../guard/tests/model.ts";
import { readTests } from "../../guard/tests/read.ts";
import type { Tree } from "../../guard/tree.ts";
import { docTestsIn } from "./rust-tests.ts";

const USUAL = { isScript: false, collection: { functions: ["test"], classes: ["Test"], excluded: [] } };

export async function testsIn(tree: Tree, paths: string[]): Promise<Test[]> {
  const files = await Promise.all(paths.map((path) => readTests(tree, path, USUAL)));
  return [
    ...files.flatMap(({ tests, parents = [] }) => [...tests, ...parents]),
    ...(await docTestsIn(tree, paths)),
  ].filter(({ kind }) => kind !== "helper");
}

/**
 * Finds the tests that a runner may mean by a name, which can have a file and suites before the title, and a row of a
 * table after it. A title's placeholders stand for any text. Of several titles that fit, the longest wins.
 */
export function testsNamed<T extends Pick<Test, "title">>(tests: T[], name: string): T[] {
  const fitting = tests.filter(({ title }) => {
    const pattern = wildcard(title.replace(/%[sdifjop#]|\$\{.*?\}|\$[a-z]\w*/g, "*"));
    return title !== "" && new RegExp(`(?:^|[\\s:./>])${pattern}(?:$|[[/]|::| [(>])`, "s").test(name);
  });
  const longest = Math.max(...fitting.map(({ title }) => title.length));
  return fitting.filter(({ title }) => title.length === longest);
}

/** Returns whether a runner means this test by a name, which is that of its file if the file did not load. */
export function goesBy(test: Pick<Test, "title" | "path">, name: string): boolean {
  return testsNamed([test], name).length > 0 || `/${test.path}`.endsWith(`/${name}`);
}

/** Returns the first plain words of a test's name, which its file is likely to hold as they are. */
export function searchWordsOf(name: string): string {
  return /\w[\w ]*\w/.exec(titleOf(name))?.[0] ?? name;
}

export function labelOf({ title, path }: Pick<Test, "title" | "path">): string {
  return title || path;
}

/** Returns whether a test has an assertion that can fail on a value. To expect a panic is such an assertion. */
export function checksValue({ assertions, disabled }: Test): boolean {
  const expectsPanic = disabled?.always === false && disabled.how === EXPECTED_TO_FAIL.how;
  return (
    expectsPanic ||
    assertions.some(({ strength, reachability }) => strength === "firm" && /^(?:runs|maybe)$/.test(reachability))
  );
}
