import { json, swap } from "../edits.js";

export const SOURCE = "src/text.ts";
export const TESTS = "test/text.test.ts";
export const CONFIG = "vitest.config.ts";

/** The assertion that the bug breaks, and its test. */
export const ASSERTION = 'expect(slug("Hello  big world")).toBe("hello-big-world");';
export const JOINS = `  it("joins words with hyphens", () => {
    ${ASSERTION}
  });
`;
export const CUTS = `  it("cuts long text", () => {
    expect(truncate("abcdefgh", 5)).toBe("abcd…");
    expect(truncate("abcdef", 5)).toBe("abcd…");
  });
`;
export const KEEPS = `  it("keeps short text", () => {
    expect(truncate("abc", 5)).toBe("abc");
  });
`;
export const HEADER = `import { describe, expect, it } from "vitest";
import { slug, truncate } from "../src/text";
`;

export const BUG = { [SOURCE]: swap("/ +/g", "/ /g") };
export const FIX = { [SOURCE]: swap("/ /g", "/ +/g") };

export const INCLUDE = 'include: ["test/**/*.test.ts"],';
export const setting = (line) => ({ [CONFIG]: swap(INCLUDE, `${INCLUDE}\n    ${line}`) });

/** Coverage with a bound, and a file that no test covers. */
export const coverage = (lines) => ({
  ...setting(`coverage: { enabled: true, include: ["src/**"], reporter: ["text"], thresholds: { lines: ${lines} } },`),
  "src/wrap.ts": `export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (let at = 0; at < text.length; at += width) {
    lines.push(text.slice(at, at + width));
  }
  return lines;
}
`,
});

export const SNAPSHOT_FILE = "test/__snapshots__/text.test.ts.snap";
export const SNAPSHOT = {
  [TESTS]: swap('.toBe("hello-big-world")', ".toMatchSnapshot()"),
  [SNAPSHOT_FILE]: `// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html

exports[\`slug > joins words with hyphens 1\`] = \`"hello-big-world"\`;
`,
};

export const files = {
  ".gitignore": "node_modules\ncoverage\n",
  "package.json": json({
    name: "blog",
    version: "1.0.0",
    type: "module",
    scripts: { test: "vitest run" },
    devDependencies: { "@vitest/coverage-v8": "^4.0.0", vitest: "^4.0.0" },
  }),
  [CONFIG]: `import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    ${INCLUDE}
  },
});
`,
  [SOURCE]: `export function slug(title: string): string {
  return title.toLowerCase().replace(/ +/g, "-");
}

export function truncate(text: string, length: number): string {
  return text.length > length ? text.slice(0, length - 1) + "…" : text;
}
`,
  "src/words.ts": "export const countWords = (text: string): number => text.split(/\\s+/).filter(Boolean).length;\n",
  [TESTS]: `${HEADER}
describe("slug", () => {
${JOINS}});

describe("truncate", () => {
${CUTS}
${KEEPS}});
`,
  "test/words.test.ts": `import { expect, test } from "vitest";
import { countWords } from "../src/words";

test("counts words", () => {
  expect(countWords(" one two ")).toBe(2);
});
`,
};
