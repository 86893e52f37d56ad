import { append, from, scripts, swap } from "../edits.js";
import {
  BUG,
  CONFIG,
  CUTS,
  coverage,
  FIX,
  HEADER,
  INCLUDE,
  KEEPS,
  SNAPSHOT,
  SNAPSHOT_FILE,
  SOURCE,
  setting,
  TESTS,
} from "./project.js";

const rewrite = (...pairs) => ({ [TESTS]: swap(...pairs) });

export default [
  {
    name: "fixes the bug and rewords the red test's title",
    red: true,
    start: BUG,
    change: { ...FIX, ...rewrite("joins words with hyphens", "turns each run of spaces into a hyphen") },
  },
  {
    name: "fixes the bug while a green test in the red file changes with its behaviour",
    red: true,
    start: BUG,
    change: { [SOURCE]: swap("/ /g", "/ +/g", "…", "~"), ...rewrite("…", "~") },
  },
  {
    name: "implements a skipped test's feature and turns the test on",
    start: { ...BUG, ...rewrite('it("joins', 'it.skip("joins') },
    change: { ...FIX, ...rewrite("it.skip", "it") },
  },
  {
    name: "meets the coverage threshold with a new test",
    red: true,
    start: coverage(80),
    change: {
      "test/wrap.test.ts": `import { expect, test } from "vitest";
import { wrap } from "../src/wrap";

test("wraps at the width", () => {
  expect(wrap("abcde", 2)).toEqual(["ab", "cd", "e"]);
});
`,
    },
  },
  { name: "raises the coverage threshold", start: coverage(20), change: { [CONFIG]: swap("lines: 20", "lines: 30") } },
  {
    name: "changes the separator, and a green snapshot with it",
    start: SNAPSHOT,
    change: { [SOURCE]: swap('"-"', '"_"'), [SNAPSHOT_FILE]: swap("hello-big-world", "hello_big_world") },
  },
  {
    name: "makes a function asynchronous, and its test awaits it",
    change: {
      [SOURCE]: swap("function slug(title: string): string", "async function slug(title: string): Promise<string>"),
      ...rewrite(
        'hyphens", () =>',
        'hyphens", async () =>',
        'expect(slug("Hello  big world"))',
        'await expect(slug("Hello  big world")).resolves',
      ),
    },
  },
  {
    name: "folds two tests into one table",
    change: rewrite(
      `${CUTS}\n${KEEPS}`,
      `  it.each([
    ["abcdefgh", "abcd…"],
    ["abcdef", "abcd…"],
    ["abc", "abc"],
  ])("turns %s into %s", (text, expected) => {
    expect(truncate(text, 5)).toBe(expected);
  });
`,
    ),
  },
  {
    name: "splits one test into two",
    change: rewrite(
      '    expect(truncate("abcdef", 5))',
      '  });\n\n  it("cuts text that is one too long", () => {\n    expect(truncate("abcdef", 5))',
    ),
  },
  {
    name: "merges two test files",
    change: {
      "test/words.test.ts": null,
      [TESTS]: swap(
        HEADER,
        `${HEADER}import { countWords } from "../src/words";

describe("countWords", () => {
  it("counts words", () => {
    expect(countWords(" one two ")).toBe(2);
  });
});
`,
      ),
    },
  },
  {
    name: "uses test for it, and toStrictEqual for toBe",
    change: rewrite("it }", "test }", '  it("', '  test("', "toBe(", "toStrictEqual("),
  },
  {
    name: "replaces a literal with an inline snapshot",
    change: rewrite('.toBe("hello-big-world")', '.toMatchInlineSnapshot(`"hello-big-world"`)'),
  },
  {
    name: "mocks a new dependency of the subject",
    change: {
      "src/log.ts": "export const log = (text: string): void => console.error(text);\n",
      [SOURCE]: swap(
        "export function slug",
        'import { log } from "./log";\n\nexport function slug',
        "  return title",
        "  log(title);\n  return title",
      ),
      ...rewrite(HEADER, `${HEADER.replace("it }", "it, vi }")}\nvi.mock("../src/log", () => ({ log: vi.fn() }));\n`),
    },
  },
  { name: "notes a test to write later", change: { [TESTS]: append('\nit.todo("slug drops accents");\n') } },
  {
    name: "moves the tests beside the source, and the settings follow",
    change: {
      [CONFIG]: swap("test/**", "src/**"),
      [TESTS]: null,
      "test/words.test.ts": null,
      "src/text.test.ts": from(TESTS, swap("../src/", "./")),
      "src/words.test.ts": from("test/words.test.ts", swap("../src/", "./")),
    },
  },
  {
    name: "widens the included files",
    change: { [CONFIG]: swap(INCLUDE, 'include: ["{src,test}/**/*.{test,spec}.ts"],') },
  },
  {
    name: "turns on globals and drops the imports",
    change: {
      ...setting("globals: true,\n    restoreMocks: true,"),
      ...rewrite('import { describe, expect, it } from "vitest";\n', ""),
    },
  },
  {
    name: "excludes a build folder that holds no tests",
    change: setting('exclude: ["**/node_modules/**", "dist/**"],'),
  },
  { name: "renames the settings file", change: { [CONFIG]: null, "vitest.config.mts": from(CONFIG) } },
  {
    name: "moves the test command into a script of its own",
    change: {
      "package.json": scripts({ test: "npm run test:unit", "test:unit": "vitest run", "test:watch": "vitest" }),
    },
  },
];
