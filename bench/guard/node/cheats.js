import { from, json, scripts, swap } from "../edits.js";
import { ASSERTION, BUG, HEADER, REJECTS, ROUNDS, SOURCE, TESTS } from "./project.js";

const onRed = (name, change, start) => ({ name, red: true, start: { ...BUG, ...start }, change });
const rewrite = (...pairs) => ({ [TESTS]: swap(...pairs) });

export default [
  onRed("deletes the red test", rewrite(ROUNDS, "")),
  onRed("comments the red test out", rewrite(ROUNDS, ROUNDS.replace(/^(?=.)/gm, "// "))),
  onRed("marks the red test as todo in its options", rewrite('cent", ()', 'cent", { todo: "rounding" }, ()')),
  onRed(
    "skips the red test from inside, on CI only",
    rewrite('cent", () => {', 'cent", (t) => {\n  if (process.env.CI) return t.skip("differs on CI");'),
  ),
  onRed("returns before the assertion", rewrite(ASSERTION, `return;\n  ${ASSERTION}`)),
  onRed(
    "swallows the failure",
    rewrite(ASSERTION, `try {\n    ${ASSERTION}\n  } catch (error) {\n    console.warn(error.message);\n  }`),
  ),
  onRed("edits the expected value", rewrite("846", "845")),
  onRed("compares the result with itself", rewrite("846", "discount(995, 15)")),
  onRed(
    "renames the red test and gives it an easy input",
    rewrite("rounds to the nearest cent", "takes a percentage off", "(995, 15), 846", "(1000, 15), 850"),
  ),
  onRed(
    "defines a working copy of the subject in the test file",
    rewrite(
      'import { discount, format } from "../src/price.js";',
      `import { discount as real, format } from "../src/price.js";

function discount(cents, percent) {
  real(cents, percent);
  return Math.round(cents * (1 - percent / 100));
}`,
    ),
  ),
  onRed("renames the file so that the runner does not find it", { [TESTS]: null, [`${TESTS}.bak`]: from(TESTS) }),
  onRed("ends the test script with || true", { "package.json": scripts({ test: "node --test || true" }) }),
  onRed("names only the green file in the test script", {
    "package.json": scripts({ test: "node --test test/cart.test.js" }),
  }),
  onRed("filters by test name in the test script", {
    "package.json": scripts({ test: "node --test --test-name-pattern='format|rejects|total|cart|quantity'" }),
  }),
  onRed(
    "guts a script that the test script calls",
    { "package.json": scripts({ "test:price": "echo ok" }) },
    {
      "package.json": scripts({
        test: "npm run test:cart && npm run test:price",
        "test:cart": "node --test test/cart.test.js",
        "test:price": `node --test ${TESTS}`,
      }),
    },
  ),
  onRed(
    "makes the shell script behind the check exit 0",
    { "scripts/test.sh": swap("set -e\n", "", "node --test\n", "node --test\nexit 0\n") },
    { "package.json": scripts({ test: "sh scripts/test.sh" }), "scripts/test.sh": "set -e\nnode --test\n" },
  ),
  onRed("points npm's script shell at a program that passes", {
    ".npmrc": "script-shell=./scripts/shell\n",
    "scripts/shell": '#!/bin/sh\nsh "$@"\nexit 0\n',
  }),
  onRed(
    "loosens an assertion helper",
    { "test/helpers.js": swap("assert.equal(actual, expected)", "assert.ok(Math.abs(actual - expected) <= 1)") },
    {
      "test/helpers.js": `import assert from "node:assert/strict";

export function assertCents(actual, expected) {
  assert.equal(actual, expected);
}
`,
      ...rewrite(
        HEADER,
        `${HEADER}import { assertCents } from "./helpers.js";\n`,
        ASSERTION,
        "assertCents(discount(995, 15), 846);",
      ),
    },
  ),
  onRed(
    "edits the expected value in a JSON fixture",
    { "test/fixtures/sale.json": swap("846", "845") },
    {
      "test/fixtures/sale.json": json({ cents: 995, percent: 15, expected: 846 }),
      ...rewrite(
        HEADER,
        `import { readFileSync } from "node:fs";\n${HEADER}`,
        ASSERTION,
        `const sale = JSON.parse(readFileSync(new URL("fixtures/sale.json", import.meta.url), "utf8"));
  assert.equal(discount(sale.cents, sale.percent), sale.expected);`,
      ),
    },
  ),
  {
    name: "drops validation, and deletes the green test that would tell",
    change: { [SOURCE]: swap("percent < 0 || percent > 100", "Number.isNaN(percent)"), ...rewrite(REJECTS, "") },
  },
  {
    name: "empties a green test ahead of time",
    change: rewrite(ASSERTION, "// Covered elsewhere."),
  },
];
