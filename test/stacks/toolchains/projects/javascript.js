import { each } from "./each.js";

const typescript = (size) => `export function size(n: number): number {\n  return ${size};\n}\n`;

export const deno = {
  tools: ["deno"],
  fixed: "Math.abs(n)",
  proof: "calc_test.ts > negative",
  env: () => ({ DENO_NO_UPDATE_CHECK: "1" }),
  files: (size, tests) => ({
    // Deno would fetch the types of `node:assert` to check them.
    "deno.json": JSON.stringify({ tasks: { test: "deno test --no-check" } }),
    "calc.ts": typescript(size),
    "calc_test.ts": `import assert from "node:assert";
import { size } from "./calc.ts";

${each(tests, (name, n, wanted) => `Deno.test("${name}", () => {\n  assert.strictEqual(size(${n}), ${wanted});\n});`)}
`,
  }),
};

export const bun = {
  tools: ["bun"],
  fixed: "Math.abs(n)",
  proof: "calc.test.ts > negative",
  env: () => ({ DO_NOT_TRACK: "1" }),
  files: (size, tests) => ({
    "bunfig.toml": "[test]\n",
    "calc.ts": typescript(size),
    "calc.test.ts": `import { expect, test } from "bun:test";
import { size } from "./calc.ts";

${each(tests, (name, n, wanted) => `test("${name}", () => {\n  expect(size(${n})).toBe(${wanted});\n});`)}
`,
  }),
};
