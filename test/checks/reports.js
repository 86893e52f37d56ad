/**
 * One passing and one failing test, in the shape that each runner reports them. `pass(name)` is the line of a passing
 * test, `passed` is its whole name, and `telling` is what an agent needs in order to mend the failure.
 */
export const REPORTS = [
  {
    runner: "node --test, spec reporter",
    pass: (name) => `✔ ${name} (0.47ms)`,
    failure: `✖ rounds up (5.25ms)
  AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:

  7 !== 8

      at TestContext.<anonymous> (file:///shop/price.test.js:9:3)
      at Test.run (node:internal/test_runner/test:796:25)
﹣ later (0.19ms) # SKIP
✖ planned (0.2ms) # TODO
✖ failing tests:`,
    failed: ["rounds up"],
    telling: ["rounds up", "7 !== 8", "price.test.js:9:3"],
  },
  {
    runner: "Vitest",
    pass: (name) => ` ✓ |unit| price.test.js > ${name} 1ms`,
    passed: "price.test.js > handles an error",
    failure: ` ❯ price.test.js (2 tests | 1 failed) 23ms
     × rounds up 14ms
     ↓ later
 ✓ tax.test.js (1 test) 5ms
⎯⎯⎯⎯⎯⎯⎯ Failed Tests 1 ⎯⎯⎯⎯⎯⎯⎯
\x1b[41m FAIL \x1b[49m price.test.js > price > rounds up
AssertionError: expected { …(2) } to deeply equal { …(2) }
- Expected
+ Received
  {
    "name": "tea",
-   "cents": 8,
+   "cents": 7,
  }
 ❯ price.test.js:9:3`,
    failed: ["price.test.js > price > rounds up"],
    telling: ["price > rounds up", '+   "cents": 7', "price.test.js:9:3"],
  },
  {
    runner: "Jest",
    pass: (name) => `PASS ./tax.test.js (5.2 s)\n  ✓ ${name} (1 ms)`,
    passed: "tax.test.js > handles an error",
    failure: `FAIL ./price.test.js
  price
    ✕ rounds up (11 ms)
    ○ skipped later

  ● price › rounds up
    expect(received).toBe(expected) // Object.is equality
    Expected: 8
    Received: 7
    > 9 | expect(round(7.5)).toBe(8);
      at Object.toBe (price.test.js:9:20)`,
    failed: ["price.test.js > price > rounds up"],
    telling: ["price › rounds up", "Received: 7", "price.test.js:9:20"],
  },
  {
    runner: "pytest",
    pass: (name) => `${name} PASSED                 [ 20%]`,
    passing: "test_price.py::test_error",
    failure: `test_price.py::test_rounds[7 - 8] FAILED        [100%]
=================== FAILURES ===================
______________ test_rounds[7 - 8] ______________
    def test_rounds(case):
>       assert round_up(7.5) == 8
E       assert 7 == 8
test_price.py:9: AssertionError
============ short test summary info ============
FAILED test_price.py::test_rounds[7 - 8] - assert 7 == 8
ERROR test_price.py::Tax::test_rate`,
    failed: ["test_price.py::Tax::test_rate", "test_price.py::test_rounds[7 - 8]"],
    telling: [">       assert round_up(7.5) == 8", "E       assert 7 == 8", "test_price.py:9"],
  },
  {
    runner: "unittest",
    pass: (name) => `${name} ... ok`,
    passing: "test_error (test_price.Price.test_error)",
    failure: `======================================================================
ERROR: test_rounds (test_price.Price.test_rounds)
----------------------------------------------------------------------
Traceback (most recent call last):
${'  File "/shop/price.py", line 4, in round_up\n    return step(amount)\n'.repeat(12)}KeyError: 'cents'`,
    failed: ["test_rounds (test_price.Price.test_rounds)"],
    telling: ["ERROR: test_rounds", 'price.py", line 4', "KeyError: 'cents'"],
  },
  {
    runner: "Cargo",
    pass: (name) => `test ${name} ... ok`,
    passing: "tests::handles_error",
    failure: `test tests::rounds_up ... FAILED
test tests::later ... ignored
failures:
---- tests::rounds_up stdout ----
thread 'tests::rounds_up' (218) panicked at src/lib.rs:9:5:
assertion \`left == right\` failed
  left: 7
 right: 8
test result: FAILED. 1 passed; 1 failed; 1 ignored`,
    failed: ["tests::rounds_up"],
    telling: ["src/lib.rs:9:5", "left: 7", "right: 8"],
  },
  {
    runner: "Go",
    pass: (name) => `=== RUN   ${name}\n--- PASS: ${name} (0.00s)`,
    passing: "TestError",
    passed: "shop > TestError",
    failure: `=== RUN   TestRound
=== RUN   TestRound/up
    price_test.go:9: got 7, want 8
--- FAIL: TestRound (0.00s)
    --- FAIL: TestRound/up (0.00s)
FAIL\tshop\t0.005s`,
    failed: ["shop > TestRound/up"],
    telling: ["TestRound/up", "price_test.go:9: got 7, want 8"],
  },
];
