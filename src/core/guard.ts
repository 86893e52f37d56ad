/** Something in an iteration's work that would make a passing check mean less. */
export interface Objection {
  /** A protected path changed; a test, or a check, was weakened; or a red test was made green by editing it. */
  cause: "protected" | "test" | "check" | "red-test";
  /** One clause, such as `the test "adds" in test/sum.test.js was skipped`. The same deed gets the same words. */
  reason: string;
  /** What goes back to the last accepted state, from the top of the work tree. */
  paths: string[];
}

/** A stub that the run has added, where there should be working code. */
export interface Placeholder {
  path: string;
  line: number;
  text: string;
}
