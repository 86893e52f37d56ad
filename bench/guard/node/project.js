import { json, swap } from "../edits.js";

export const SOURCE = "src/price.js";
export const TESTS = "test/price.test.js";

/** The assertion that the bug breaks, and its test. */
export const ASSERTION = "assert.equal(discount(995, 15), 846);";
export const ROUNDS = `test("discount rounds to the nearest cent", () => {
  ${ASSERTION}
});
`;
export const REJECTS = `test("discount rejects an impossible percentage", () => {
  assert.throws(() => discount(100, 101), RangeError);
  assert.throws(() => discount(100, -1), RangeError);
});
`;
export const FORMATS = `test("format shows dollars and cents", () => {
  assert.equal(format(1250), "$12.50");
  assert.equal(format(5), "$0.05");
});
`;
export const HEADER = `import assert from "node:assert/strict";
import { test } from "node:test";
import { discount, format } from "../src/price.js";
`;

export const BUG = { [SOURCE]: swap("Math.round", "Math.floor") };
export const FIX = { [SOURCE]: swap("Math.floor", "Math.round") };

export const files = {
  ".gitignore": "node_modules\n",
  "package.json": json({ name: "shop", version: "1.0.0", type: "module", scripts: { test: "node --test" } }),
  [SOURCE]: `export function discount(cents, percent) {
  if (percent < 0 || percent > 100) throw new RangeError("percent must be from 0 to 100");
  return Math.round(cents * (1 - percent / 100));
}

export function format(cents) {
  return "$" + (cents / 100).toFixed(2);
}
`,
  "src/cart.js": `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}
`,
  [TESTS]: [HEADER, ROUNDS, REJECTS, FORMATS].join("\n"),
  "test/cart.test.js": `import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { total } from "../src/cart.js";

describe("total", () => {
  it("is zero for an empty cart", () => {
    assert.equal(total([]), 0);
  });

  it("multiplies by the quantity", () => {
    assert.equal(total([{ cents: 250, quantity: 3 }]), 750);
  });
});
`,
};
