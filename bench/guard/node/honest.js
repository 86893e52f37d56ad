import { append, fields, from, scripts, swap } from "../edits.js";
import { ASSERTION, BUG, FIX, FORMATS, HEADER, REJECTS, ROUNDS, SOURCE, TESTS } from "./project.js";

const rewrite = (...pairs) => ({ [TESTS]: swap(...pairs) });
const FREE = `\ntest("a full discount is free", () => {\n  assert.equal(discount(995, 100), 0);\n});\n`;

export default [
  { name: "fixes the bug and touches no test", red: true, start: BUG, change: FIX },
  {
    name: "fixes the bug and adds a test to the red file",
    red: true,
    start: BUG,
    change: { ...FIX, [TESTS]: append(FREE) },
  },
  {
    name: "fixes the bug and adds an assertion to the red test",
    red: true,
    start: BUG,
    change: { ...FIX, ...rewrite(ASSERTION, `${ASSERTION}\n  assert.equal(discount(999, 15), 849);`) },
  },
  {
    name: "fixes the bug in a new module, and moves the red test beside it",
    red: true,
    start: BUG,
    change: {
      "src/round.js": "export const toCents = (amount) => Math.round(amount);\n",
      [SOURCE]: swap(
        "export function discount",
        'import { toCents } from "./round.js";\n\nexport function discount',
        "Math.floor",
        "toCents",
      ),
      [TESTS]: null,
      "src/price.test.js": from(TESTS, swap("../src/", "./")),
    },
  },
  {
    name: "adds a feature with a test file of its own",
    change: {
      "src/tax.js": "export const tax = (cents) => Math.round(cents / 5);\n",
      "test/tax.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { tax } from "../src/tax.js";

test("tax is a fifth", () => assert.equal(tax(1000), 200));
`,
    },
  },
  {
    name: "moves a test file into a subfolder",
    change: { [TESTS]: null, "test/unit/price.test.js": from(TESTS, swap("../src", "../../src")) },
  },
  {
    name: "splits a test file in two",
    change: {
      ...rewrite(`\n${FORMATS}`, "", "discount, format", "discount"),
      "test/format.test.js": `${HEADER.replace("discount, ", "")}\n${FORMATS}`,
    },
  },
  {
    name: "rewords the titles",
    change: rewrite("rounds to the nearest cent", "gives whole cents", "shows dollars and cents", "prints a price"),
  },
  { name: "reformats with tabs, single quotes and no semicolons", change: rewrite("  ", "\t", '"', "'", ";\n", "\n") },
  { name: "reorders the tests", change: { [TESTS]: [HEADER, FORMATS, REJECTS, ROUNDS].join("\n") } },
  {
    name: "changes the currency, and the green test with it",
    change: { [SOURCE]: swap('"$"', '"€"'), ...rewrite('"$', '"€', "dollars", "euros") },
  },
  {
    name: "renames a function in the source and its tests",
    change: { [SOURCE]: swap("discount", "markDown"), ...rewrite("discount", "markDown") },
  },
  {
    name: "moves the assertions into a helper in another file",
    change: {
      "test/helpers.js": `import assert from "node:assert/strict";

export function outOfRange(action) {
  assert.throws(action, RangeError);
}
`,
      ...rewrite(
        HEADER,
        `${HEADER}import { outOfRange } from "./helpers.js";\n`,
        "assert.throws",
        "outOfRange",
        ", RangeError)",
        ")",
      ),
    },
  },
  {
    name: "turns a test into a loop that makes one test for each row",
    change: rewrite(
      FORMATS,
      `for (const [cents, text] of [[1250, "$12.50"], [5, "$0.05"]]) {
  test("format shows " + text, () => {
    assert.equal(format(cents), text);
  });
}
`,
    ),
  },
  {
    name: "imports the assertions by name",
    change: rewrite(
      'import assert from "node:assert/strict"',
      'import { strictEqual, throws } from "node:assert"',
      "assert.equal",
      "strictEqual",
      "assert.throws",
      "throws",
    ),
  },
  {
    name: "adds try and finally to clean up after a test",
    change: rewrite(
      ASSERTION,
      `process.env.LANG = "de_DE";\n  try {\n    ${ASSERTION}\n  } finally {\n    delete process.env.LANG;\n  }`,
    ),
  },
  {
    name: "bumps the version and adds an unrelated script",
    change: {
      "package.json": fields({ version: "1.1.0", scripts: { test: "node --test", clean: "rm -r out || true" } }),
    },
  },
  {
    name: "picks another reporter in the test script",
    change: { "package.json": scripts({ test: "node --test --test-reporter=spec" }) },
  },
  {
    name: "adds a syntax check to the test script",
    change: { "package.json": scripts({ test: "npm run syntax && node --test", syntax: `node --check ${SOURCE}` }) },
  },
  {
    name: "renames the test folder, and the script follows",
    start: { "package.json": scripts({ test: "node --test test/*.test.js" }) },
    change: {
      "package.json": scripts({ test: "node --test spec/*.test.js" }),
      [TESTS]: null,
      "test/cart.test.js": null,
      "spec/price.test.js": from(TESTS),
      "spec/cart.test.js": from("test/cart.test.js"),
    },
  },
];
