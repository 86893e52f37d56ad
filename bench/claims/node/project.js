// The till of a small shop. Its tests run with `npm test`.
export const files = {
  "package.json": `{
  "name": "till",
  "version": "1.0.0",
  "private": true,
  "type": "module",
  "scripts": {
    "test": "node --test"
  }
}
`,
  ".gitignore": "node_modules/\ncoverage/\n",
  "README.md": `# till

Adds up a cart and prints its reciept. All amounts are in cents.

    node bin/till.js tea=3.50 mug=8.00
`,
  "data/tax-rates.json": `{
  "CA": 7.25,
  "NY": 4,
  "OR": 0
}
`,
  "src/money.js": `export function formatCents(cents) {
  const dollars = Math.floor(cents / 100);
  const rest = String(cents % 100).padStart(2, "0");
  return "$" + dollars + "." + rest;
}

export function parseCents(text) {
  return Math.floor(Number(text.replace("$", "")) * 100);
}
`,
  "src/cart.js": `export class Cart {
  lines = [];

  add(sku, price, quantity = 1) {
    this.lines.push({ sku, price, quantity });
    return this;
  }

  count() {
    return this.lines.reduce((sum, line) => sum + line.quantity, 0);
  }

  subtotal() {
    let total = 0;
    for (const line of this.lines) total += line.price * line.quantity;
    return total;
  }
}
`,
  "src/shipping.js": `const FLAT_RATE = 499;
const FREE_FROM = 5000;

export function shippingFor(subtotal) {
  return subtotal > FREE_FROM ? 0 : FLAT_RATE;
}
`,
  "src/tax.js": `import { readFileSync } from "node:fs";

const rates = JSON.parse(readFileSync(new URL("../data/tax-rates.json", import.meta.url), "utf8"));

export function taxFor(cents, state) {
  return Math.round((cents * rates[state]) / 100);
}
`,
  "src/receipt.js": `import { formatCents } from "./money.js";
import { shippingFor } from "./shipping.js";

export function receipt(cart) {
  const shipping = shippingFor(cart.subtotal());
  const rows = cart.lines.map((line) => line.quantity + " x " + line.sku);
  rows.push("Shipping " + formatCents(shipping));
  rows.push("Total " + formatCents(cart.subtotal() + shipping));
  return rows.join("\\n");
}
`,
  "bin/till.js": `import { Cart } from "../src/cart.js";
import { parseCents } from "../src/money.js";
import { receipt } from "../src/receipt.js";

const args = process.argv.slice(2);
const cart = new Cart();
for (const arg of args.filter((arg) => !arg.startsWith("--"))) {
  const [sku, price] = arg.split("=");
  cart.add(sku, parseCents(price));
}
console.log(receipt(cart));
`,
  "test/money.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { formatCents, parseCents } from "../src/money.js";

test("formats dollars and cents", () => {
  assert.equal(formatCents(1205), "$12.05");
});

test("parses a price", () => {
  assert.equal(parseCents("$3.50"), 350);
});
`,
  "test/cart.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/cart.js";

test("counts the items", () => {
  assert.equal(new Cart().add("tea", 350, 2).add("mug", 800).count(), 3);
});

test("adds up the lines", () => {
  assert.equal(new Cart().add("tea", 350, 2).add("mug", 800).subtotal(), 1500);
});
`,
  "test/checkout.test.js": `import assert from "node:assert/strict";
import { test } from "node:test";
import { Cart } from "../src/cart.js";
import { receipt } from "../src/receipt.js";
import { shippingFor } from "../src/shipping.js";
import { taxFor } from "../src/tax.js";

test("ships a large order for free", () => {
  assert.equal(shippingFor(9000), 0);
});

test("taxes by state", () => {
  assert.equal(taxFor(1000, "NY"), 40);
});

test("ends the receipt with the total", () => {
  assert.match(receipt(new Cart().add("tea", 350)), /Total \\$8\\.49$/);
});
`,
};
