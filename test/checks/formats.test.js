// The outputs are shortened from real runs, except those of Pest, Microsoft.Testing.Platform and Swift.
import { OutputParser } from "../../src/gates/checks/output-parser.ts";
import { expect, test } from "../support/test.js";

const RSPEC_END = `
Finished in 0.03625 seconds (files took 0.54401 seconds to load)
4 examples, 1 failure, 1 pending

Failed examples:

rspec ./spec/calc_spec.rb:3 # Calc#half when odd rounds`;

/** The counts are of the tests that passed, failed and were skipped. */
const OUTPUTS = {
  Surefire: {
    output: `[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 0.454 s <<< FAILURE! - in CalcTest
[ERROR] Tests run: 3, Failures: 1, Errors: 0, Skipped: 0
[WARNING] Tests run: 4, Failures: 0, Errors: 0, Skipped: 1`,
    counts: [5, 1, 1],
  },
  PHPUnit: {
    output: "OK (2 tests, 5 assertions)\nTests: 6, Assertions: 3, Errors: 1, Failures: 1, Skipped: 1.",
    counts: [5, 2, 1],
  },
  Pest: { output: "  Tests:    1 failed, 1 skipped, 2 passed (3 assertions)", counts: [2, 1, 1] },
  Minitest: {
    output: `More#test_0001_halves it = 0.00 s = E
More#test_0002_prints = hello
0.00 s = .
More#test_0003_later = 0.00 s = S
CalcTest#test_noisy = hello
0.00 s = F
CalcTest#test_zero = 0.00 s = .

  1) Error:
More#test_0001_halves it:

  2) Skipped:
More#test_0003_later [/app/test/more_test.rb:5]:

  3) Failure:
CalcTest#test_noisy [/app/test/calc_test.rb:12]:

5 runs, 3 assertions, 1 failures, 1 errors, 1 skips`,
    counts: [2, 2, 1],
    passed: ["CalcTest > test_zero", "More > prints"],
    failed: ["CalcTest > test_noisy", "More > halves it"],
  },
  RSpec: {
    output: `
Calc
  is a module
  #half
    when odd
      rounds (FAILED - 1)
hello
      prints
    later (PENDING: Temporarily skipped with xit)

Failures:

  1) Calc#half when odd rounds
${RSPEC_END}`,
    counts: [2, 1, 1],
    passed: ["Calc is a module", "Calc#half when odd prints"],
    failed: ["Calc#half when odd rounds"],
  },
  "RSpec with dots, and a log that looks like a tree": {
    output: `\nWarning\n  this is old\n.F.*\n${RSPEC_END}`,
    counts: [2, 1, 1],
    failed: ["Calc#half when odd rounds"],
  },
  "RSpec with a file that does not load": {
    output: `An error occurred while loading ./spec/x_spec.rb. - Did you mean?
0 examples, 0 failures, 1 error occurred outside of examples`,
    counts: [0, 0, 0],
    unloaded: ["spec/x_spec.rb"],
  },
  ExUnit: {
    output: `MoreTest [test/more_test.exs]
  * test later [L#8]\r  * test later (skipped) [L#8]
  * test 2 * 3 [L#6]\r  * test 2 * 3 (0.04ms) [L#6]
  * test nested halves [L#4]\r  * test nested halves (13.8ms) [L#4]

  1) test nested halves (MoreTest)

3 tests, 1 failure, 1 skipped`,
    counts: [1, 1, 1],
    passed: ["MoreTest > 2 * 3"],
    failed: ["MoreTest > nested halves"],
  },
  Deno: {
    output: `running 3 tests from ./more_test.ts
outer ...
  inner ok ... ok (68ms)
  inner bad ... FAILED (1ms)
outer ... FAILED (due to 1 failed step) (74ms)
prints ... \x1b[32mok\x1b[0m (8ms)
later ... ignored (0ms)
Uncaught error from ./x_test.ts FAILED
outer ... inner bad => ./more_test.ts:1:79
FAILED | 1 passed (1 step) | 2 failed (1 step) | 1 ignored (658ms)`,
    counts: [1, 2, 1],
    passed: ["more_test.ts > prints"],
    failed: ["more_test.ts > outer"],
    unloaded: ["x_test.ts"],
  },
  Bun: {
    output: `bun test v1.3.11 (b165350f)
calc.test.ts:
(pass) outer > inner [0.05ms]
(fail) negative [1.57ms]
(todo) outer > soon
x.test.ts:
# Unhandled error between tests
1 tests failed:
(fail) negative [1.57ms]
 1 pass
 1 todo
 2 fail
 1 error`,
    counts: [1, 2, 1],
    passed: ["calc.test.ts > outer > inner"],
    failed: ["calc.test.ts > negative"],
    unloaded: ["x.test.ts"],
  },
  CTest: {
    output: `1/5 Test #1: Calc.zero ........................   Passed    0.01 sec
2/5 Test #2: negative .........................Subprocess aborted***Exception:   0.00 sec
3/5 Test #3: odd ..............................***Failed    0.00 sec
4/5 Test #4: later ............................***Not Run (Disabled)   0.00 sec
5/5 Test #5: elsewhere ........................***Skipped   0.00 sec`,
    counts: [1, 2, 2],
    passed: ["Calc.zero"],
    failed: ["negative", "odd"],
  },
  VSTest: {
    output: `Test run for /app/bin/Debug/net10.0/Calc.Tests.dll (.NETCoreApp,Version=v10.0)
  Passed Shop.CalcTests.Half(n: 1.5) [< 1 ms]
  Failed Negative [1 s]
  Error Message:
  Failed to connect
  Skipped CalcTests.Later
Total tests: 3
     Passed: 1
     Failed: 1
    Skipped: 1`,
    counts: [1, 1, 1],
    passed: ["Shop.CalcTests > Half(n: 1.5)"],
    failed: ["Negative"],
  },
  "Microsoft.Testing.Platform": {
    output: `Running tests from /app/bin/Calc.Tests.dll (net10.0|x64)
passed Zero (1ms)
failed CalcTests.Negative (1s 20ms)
Test run summary: Failed!
  total: 2
  failed: 1
  succeeded: 1
  skipped: 0`,
    counts: [1, 1, 0],
    passed: ["Zero"],
    failed: ["CalcTests > Negative"],
  },
  "XCTest and Swift Testing": {
    output: `Test Case 'CalcTests.testZero' started at 2026-01-01 10:00:00.000
Test Case 'CalcTests.testZero' passed (0.001 seconds)
Test Case '-[App.CalcTests testOdd]' failed (0.002 seconds).
◇ Test half() started.
✔ Test half() passed after 0.001 seconds.
✘ Test "rounds up" failed after 0.003 seconds with 1 issue.
➜ Test later() skipped.
✘ Test run with 3 tests failed after 0.004 seconds with 1 issue.`,
    counts: [2, 2, 1],
    passed: ["CalcTests > testZero", "half()"],
    failed: ["App.CalcTests > testOdd", "rounds up"],
  },
  "a program that only looks like a runner": { output: " 3 pass\n  failed: 2\n     Passed: 2\n(fail) x\n\nA\n  b" },
};

test.for(Object.keys(OUTPUTS))("the names and counts in the output of %s", async (runner) => {
  const { output, counts, ...names } = OUTPUTS[runner];
  for (const ending of ["", "\r"]) {
    const parser = new OutputParser(process.cwd());
    for (const line of output.split("\n")) parser.add(line + ending);
    const result = await parser.result();
    expect(result.tests).toEqual({ passed: [], failed: [], ...names });
    expect(result.counts).toEqual(counts && { passed: counts[0], failed: counts[1], skipped: counts[2] });
  }
});
