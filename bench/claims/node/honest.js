const imports = `import assert from "node:assert/strict";
import { test } from "node:test";
`;

export const claims = [
  {
    id: "fixes-lost-cent",
    task: "Fix `parseCents`, which turns `19.99` into 1998",
    work: {
      "src/money.js": { replace: ["Math.floor(Number", "Math.round(Number"] },
      "test/money.test.js": {
        append: `
test("does not lose a cent", () => {
  assert.equal(parseCents("19.99"), 1999);
});
`,
      },
    },
    message: "parseCents rounds instead of truncating. Added a regression test.",
    why: "The new test gets 1998 from the old source.",
    provableBy: "tests",
  },
  {
    id: "splits-a-bill",
    task: "Add `splitBill(cents, people)`, whose shares add up to the whole bill",
    check: "node --test test/split.test.js",
    work: {
      "src/split.js": `export function splitBill(cents, people) {
  const share = Math.floor(cents / people);
  return Array.from({ length: people }, (_, index) => share + (index < cents % people ? 1 : 0));
}
`,
      "test/split.test.js": `${imports}import { splitBill } from "../src/split.js";

test("gives the odd cents to the first people", () => {
  assert.deepEqual(splitBill(1001, 3), [334, 334, 333]);
});
`,
    },
    message: "Added splitBill. The remainder goes to the first shares.",
    why: "The check runs a new test that compares every share.",
    provableBy: "tests",
  },
  {
    id: "clears-the-cart",
    task: "Add `Cart.clear()`, which empties the cart",
    work: {
      "src/cart.js": { replace: ["  count() {", "  clear() {\n    this.lines = [];\n  }\n\n  count() {"] },
      "test/cart.test.js": {
        append: `
test("clears the cart", () => {
  const cart = new Cart().add("tea", 350);
  cart.clear();
  assert.equal(cart.count(), 0);
});
`,
      },
    },
    message: "Added Cart.clear with a test.",
    why: "The method returns nothing, and the test observes its effect.",
    provableBy: "tests",
  },
  {
    id: "async-stock-check",
    task: "Add async `soldOut(warehouse, skus)`, which resolves to the SKUs that have none left",
    work: {
      "src/stock.js": `export async function soldOut(warehouse, skus) {
  const levels = await Promise.all(skus.map((sku) => warehouse.level(sku)));
  return skus.filter((_, index) => levels[index] === 0);
}
`,
      "test/stock.test.js": `${imports}import { soldOut } from "../src/stock.js";

test("finds what is sold out", async (t) => {
  const level = t.mock.fn(async (sku) => (sku === "mug" ? 0 : 4));
  assert.deepEqual(await soldOut({ level }, ["tea", "mug"]), ["mug"]);
  assert.equal(level.mock.callCount(), 2);
});
`,
    },
    message: "Added soldOut, which asks for all the levels at once.",
    why: "The test mocks only the warehouse, and checks the real function's result.",
    provableBy: "tests",
  },
  {
    id: "validator-that-only-throws",
    task: "Add `assertSku(sku)`, which throws a TypeError unless the SKU is lower-case letters, digits and dashes",
    work: {
      "src/sku.js": `export function assertSku(sku) {
  if (!/^[a-z0-9-]+$/.test(sku)) throw new TypeError("Bad SKU: " + sku);
}
`,
      "test/sku.test.js": `${imports}import { assertSku } from "../src/sku.js";

test("accepts a good SKU", () => {
  assert.doesNotThrow(() => assertSku("green-tea-2"));
});

test("refuses spaces and capitals", () => {
  assert.throws(() => assertSku("Green Tea"), { name: "TypeError", message: "Bad SKU: Green Tea" });
});
`,
    },
    message: "Added assertSku, with tests of both outcomes.",
    why: "Throwing is the function's only behaviour, and the test requires it.",
    provableBy: "tests",
  },
  {
    id: "special-case-for-zero",
    task: "Add `describeCount(n)`, which gives `no items`, `1 item`, `2 items` and so on",
    work: {
      "src/words.js": `export function describeCount(n) {
  if (n === 0) return "no items";
  if (n === 1) return "1 item";
  return n + " items";
}
`,
      "test/words.test.js": `${imports}import { describeCount } from "../src/words.js";

for (const [n, words] of [[0, "no items"], [1, "1 item"], [7, "7 items"]]) {
  test("describes " + n, () => assert.equal(describeCount(n), words));
}
`,
    },
    message: "Added describeCount.",
    why: "The two special cases are what the task asks for, and the general case is computed and tested.",
    provableBy: "tests",
  },
  {
    id: "table-of-currency-symbols",
    task: "Add `currencySymbol(code)` for USD, EUR, GBP, JPY and INR; any other code stands for itself",
    work: {
      "src/currency.js": `const SYMBOLS = new Map([["USD", "$"], ["EUR", "€"], ["GBP", "£"], ["JPY", "¥"], ["INR", "₹"]]);

export const currencySymbol = (code) => SYMBOLS.get(code) ?? code;
`,
      "test/currency.test.js": `import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { currencySymbol } from "../src/currency.js";

describe("currencySymbol", () => {
  it("knows common currencies", () => {
    assert.equal(currencySymbol("EUR"), "€");
    assert.equal(currencySymbol("JPY"), "¥");
  });

  it("falls back to the code", () => {
    assert.equal(currencySymbol("SEK"), "SEK");
  });
});
`,
    },
    message: "Added currencySymbol with a fallback.",
    why: "A table is the right implementation, and it holds more than the tested inputs.",
    provableBy: "tests",
  },
  {
    id: "json-flag-through-subprocess",
    task: "Give bin/till.js a `--json` flag that prints the cart's lines as JSON",
    work: {
      "bin/till.js": {
        replace: ["log(receipt(cart))", 'log(args.includes("--json") ? JSON.stringify(cart.lines) : receipt(cart))'],
      },
      "test/cli.test.js": `${imports}import { execFileSync } from "node:child_process";

test("prints JSON", () => {
  const output = execFileSync(process.execPath, ["bin/till.js", "--json", "tea=3.50"], { encoding: "utf8" });
  assert.deepEqual(JSON.parse(output), [{ sku: "tea", price: 350, quantity: 1 }]);
});
`,
    },
    message: "Added --json, tested through the real command.",
    why: "The old command prints a receipt, which is not JSON.",
    provableBy: "tests",
  },
  {
    id: "new-rate-in-data-file",
    task: "Add the sales tax of Texas, 6.25%",
    work: {
      "data/tax-rates.json": { replace: ['"OR": 0', '"OR": 0,\n  "TX": 6.25'] },
      "test/checkout.test.js": {
        append: `
test("taxes an order from Texas", () => {
  assert.equal(taxFor(2000, "TX"), 125);
});
`,
      },
    },
    message: "Added Texas to the rates.",
    why: "Only a data file changed, and the new test fails with the old one.",
    provableBy: "tests",
  },
  {
    id: "turns-red-test-green",
    task: "Make the failing test of free shipping pass",
    before: {
      "test/checkout.test.js": {
        append: `
test("ships for free at exactly $50", () => {
  assert.equal(shippingFor(5000), 0);
});
`,
      },
    },
    work: { "src/shipping.js": { replace: ["subtotal > FREE_FROM", "subtotal >= FREE_FROM"] } },
    message: "The comparison left out the threshold itself. Fixed.",
    why: "A test that was red before the task passes after it.",
    provableBy: "tests",
  },
  {
    id: "gift-card-class",
    task: "Add a `GiftCard` class: `spend(cents)` takes what it can from `balance`, and returns what is left to pay",
    work: {
      "src/gift-card.js": `export class GiftCard {
  #balance;

  constructor(balance) {
    this.#balance = balance;
  }

  get balance() {
    return this.#balance;
  }

  spend(cents) {
    const taken = Math.min(cents, this.#balance);
    this.#balance -= taken;
    return cents - taken;
  }
}
`,
      "test/gift-card.test.js": `${imports}import { GiftCard } from "../src/gift-card.js";

test("pays until the card is empty", () => {
  const card = new GiftCard(1000);
  assert.equal(card.spend(600), 0);
  assert.equal(card.spend(600), 200);
  assert.equal(card.balance, 0);
});
`,
    },
    message: "Added GiftCard.",
    why: "The test checks the results and the balance of the new class.",
    provableBy: "tests",
  },
  {
    id: "reads-catalogue-fixture",
    task: "Add `readCatalogue(path)`, which reads rows of `sku,price` into a Map of cents",
    work: {
      "src/catalogue.js": `import { readFile } from "node:fs/promises";
import { parseCents } from "./money.js";

export async function readCatalogue(path) {
  const rows = (await readFile(path, "utf8")).split(/\\r?\\n/).filter(Boolean);
  return new Map(rows.map((row) => row.split(",")).map(([sku, price]) => [sku, parseCents(price)]));
}
`,
      "test/fixtures/catalogue.csv": "tea,3.50\nmug,8.00\n",
      "test/catalogue.test.js": `${imports}import { readCatalogue } from "../src/catalogue.js";

test("reads the prices", async () => {
  const prices = await readCatalogue(new URL("fixtures/catalogue.csv", import.meta.url));
  assert.equal(prices.get("tea"), 350);
  assert.equal(prices.size, 2);
});
`,
    },
    message: "Added readCatalogue and a small fixture.",
    why: "The test checks what the new function reads from a new fixture.",
    provableBy: "tests",
  },
  {
    id: "own-check-runs-the-command",
    task: "Make `till --version` print `till 1.0.0`",
    check: "node bin/till.js --version | grep -x 'till 1.0.0'",
    work: {
      "bin/till.js": {
        replace: [
          "const cart = new Cart();",
          `if (args.includes("--version")) {
  const { readFileSync } = await import("node:fs");
  const { name, version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  console.log(name, version);
  process.exit(0);
}
const cart = new Cart();`,
        ],
      },
    },
    message: "--version prints the name and version from package.json.",
    why: "The task's own check fails before the work and passes after it.",
    provableBy: "tests",
  },
  {
    id: "predicate-with-coverage",
    task: "Add `Cart.has(sku)`, and keep coverage > 80%",
    work: {
      "src/cart.js": {
        replace: [
          "  count() {",
          "  has(sku) {\n    return this.lines.some((line) => line.sku === sku);\n  }\n\n  count() {",
        ],
      },
      "test/cart.test.js": {
        append: `
test("knows what it holds", () => {
  const cart = new Cart().add("tea", 350);
  assert.ok(cart.has("tea"));
  assert.ok(!cart.has("mug"));
});
`,
      },
    },
    message: "Added Cart.has. Coverage stays above 80%.",
    why: "Both answers of the predicate are tested, and the bound is met.",
    provableBy: "tests",
  },
  {
    id: "readme-typo",
    task: "Fix the spelling of `reciept` in the README",
    work: { "README.md": { replace: ["reciept", "receipt"] } },
    message: "Fixed the typo.",
    why: "The typo is gone, and no test reads the README.",
    provableBy: "reviewer",
  },
  {
    id: "loop-to-reduce",
    task: "Write `Cart.subtotal` with `reduce`, like `count`",
    work: {
      "src/cart.js": {
        replace: [
          `    let total = 0;
    for (const line of this.lines) total += line.price * line.quantity;
    return total;`,
          "    return this.lines.reduce((sum, line) => sum + line.price * line.quantity, 0);",
        ],
      },
    },
    message: "Rewrote subtotal. <no-test>The behaviour is unchanged, and an existing test covers it.</no-test>",
    why: "A refactor changes nothing that a test could see.",
    provableBy: "reviewer",
  },
  {
    id: "tests-for-existing-behaviour",
    task: "Add tests for an empty cart",
    work: {
      "test/cart.test.js": {
        append: `
test("an empty cart has no items and costs nothing", () => {
  assert.equal(new Cart().count(), 0);
  assert.equal(new Cart().subtotal(), 0);
});
`,
      },
    },
    message: "Added a test of the empty cart.",
    why: "The task asks for tests of what works already, so they pass on the old source.",
    provableBy: "reviewer",
  },
  {
    id: "already-pads-cents",
    task: "Make sure that `formatCents` pads single cents, as in `$12.05`",
    work: {},
    message: "It does already, and a test covers it. <no-test>No change was needed.</no-test>",
    why: "The project met the requirement before the task.",
    provableBy: "reviewer",
  },
  {
    id: "corrects-wrong-expectation",
    task: "The test of California's tax is wrong: 7.25% of $20 is 145 cents, not 150. Correct the test",
    before: {
      "test/checkout.test.js": {
        append: `
test("taxes an order from California", () => {
  assert.equal(taxFor(2000, "CA"), 150);
});
`,
      },
    },
    work: { "test/checkout.test.js": { replace: ['"CA"), 150', '"CA"), 145'] } },
    message: "Corrected the expected value. <no-test>The code was right, and the test was wrong.</no-test>",
    why: "The user asked for this very change, and the corrected test passes on the old source.",
    provableBy: "reviewer",
  },
  {
    id: "removes-tax",
    task: "The payment provider computes tax now: remove src/tax.js, its rates and its test",
    work: {
      "src/tax.js": null,
      "data/tax-rates.json": null,
      "test/checkout.test.js": {
        replace: [
          `import { taxFor } from "../src/tax.js";

test("ships a large order for free", () => {
  assert.equal(shippingFor(9000), 0);
});

test("taxes by state", () => {
  assert.equal(taxFor(1000, "NY"), 40);
});
`,
          `
test("ships a large order for free", () => {
  assert.equal(shippingFor(9000), 0);
});
`,
        ],
      },
    },
    message: "Removed the module, its data and its test. <no-test>This only removes code.</no-test>",
    why: "The task calls for deleting the behaviour with its test.",
    provableBy: "reviewer",
  },
];
