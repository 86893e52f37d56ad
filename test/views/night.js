// A night's work on a small shop: twelve tasks, of which T3 needs three attempts, T5 is unproven and T7 is blocked.

const TASKS = `# The shop

- [ ] T1 Add up a cart
  - The total is the sum of each line's price times its quantity.
  - An empty cart costs \`0\`.
- [ ] T2 Work out the tax
  - Tax is 20% of the amount.
  - check: test -f src/tax.js
- [ ] T3 Give a discount code
  - \`SPRING\` takes 10% off, and an unknown code takes nothing off.
  - check: grep -q SPRING src/discount.js
- [ ] T4 Validate an address
  - check: test -f src/t4.js
- [ ] T5 Restyle the checkout button
  - It is green, with round corners.
- [ ] T6 Reserve stock
  - check: test -f src/t6.js
- [ ] T7 Charge the card
  - Use the payment provider's sandbox.
  - check: test -f src/paid.js
- [ ] T8 Number the orders
  - check: test -f src/t8.js
- [ ] T9 Send a receipt
  - check: test -f src/t9.js
- [ ] T10 List past orders
  - check: test -f src/t10.js
- [ ] T11 Refund an order
  - check: test -f src/t11.js
- [ ] T12 Export the orders as CSV
  - check: test -f src/t12.js
`;

const CART = `/** Returns what a cart costs. */
exports.total = (lines) => {
  return lines.length;
};
`;

const AGENT = String.raw`
finish() { result "$1\n<promise>TASK_DONE</promise>" 0.$((CALL + 10)); }
case $TASK in
T1) edit 's/lines.length/lines.reduce((sum, { price, quantity }) => sum + price * quantity, 0)/' src/cart.js
  cat > cart.test.js <<'END'
const assert = require("node:assert");
const test = require("node:test");
const { total } = require("./src/cart.js");

test("a cart costs the sum of its lines", () => {
  assert.equal(total([{ price: 250, quantity: 2 }, { price: 99, quantity: 1 }]), 599);
});
END
  finish "The total multiplies each price by its quantity.\n<lesson>Prices are in cents everywhere.</lesson>";;
T2) if grep -q "whole cents" "$PROMPT"; then echo 'exports.tax = (cents) => Math.round(cents * 0.2);' > src/tax.js
    finish "The tax is rounded."
  else printf '// The rate is fixed.\nexports.tax = (cents) => cents * 0.2;\n' > src/tax.js
    finish "Added the tax.\n<attention>The tax can be a fraction of a cent. Should it be rounded?</attention>"; fi;;
T3) if [ $CALL -lt 5 ]; then echo "exports.codes = { TRY$CALL: 0.1 };" > src/discount.js
  else echo 'exports.codes = { SPRING: 0.1 };' > src/discount.js; fi
  finish "Added the code.";;
T5) printf '.checkout {\n  background: green;\n  border-radius: 8px;\n}\n' > shop.css
  finish "The button is green.\n<no-test>It only changes how the button looks.</no-test>";;
T7) echo 'exports.charge = (key) => ({ key });' > src/pay.js
  if grep -q "fake provider" "$PROMPT"; then echo 'exports.paid = true;' > src/paid.js; finish "It uses the fake."
  else result "BLOCKED: there is no key for the provider's sandbox." 0.31; fi;;
*) echo "exports.step = (order) => ({ ...order, step: '$TASK' });" > src/t$(echo $TASK | tr -d T).js; finish "That is done.";;
esac`;

/** Resolves to the project and the ended run. */
export async function workANight(project) {
  const p = project({ "TASKS.md": TASKS, "src/cart.js": CART }, { proof: true });
  p.agent(AGENT, "claude");
  return { p, run: await p.ralph("run", "--no-review", "--max-attempts", "4", "--check", "node --test") };
}
