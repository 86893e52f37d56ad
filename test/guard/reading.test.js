import { expect, test } from "vitest";
import { openTrees } from "../../src/gates/guard/tree.ts";
import { testsIn } from "../../src/gates/proof/source/tests.ts";
import { git, trees } from "./support.js";

test("a test file that has not changed is read again once a helper that it imports has", async () => {
  const path = "test/sum.test.js";
  const withHelper = (body) => ({
    [path]: 'import { isThree } from "./helpers.js";\ntest("adds", () => {\n  isThree(sum(1, 2));\n});\n',
    "test/helpers.js": `export function isThree(value) {\n  ${body};\n}\n`,
  });
  const ids = await trees(withHelper("assert.equal(value, 3)"), withHelper("console.log(value)"));
  const { before, after } = await openTrees(git, ...ids);
  const asserts = async (tree) => (await testsIn(tree, [path]))[0].assertions.length > 0;
  expect([await asserts(before), await asserts(after), await asserts(before)]).toEqual([true, false, true]);
});
