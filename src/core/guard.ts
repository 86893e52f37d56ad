/** Something in an iteration's work that a gate, or the engine, does not let through. */
export interface Objection {
  /** A word for programs that read the journal, such as `protected`, `secret`, `test`, `check` or `red-test`. */
  cause: string;
  /** One clause, such as `the test "adds" in test/sum.test.js was skipped`. The same change must get the same words. */
  reason: string;
  /** The engine takes these paths back to the last accepted state. They start at the top of the work tree. */
  paths: string[];
  /** What the agent should do instead, in whole sentences. */
  advice?: string;
  /** What a person can do if the change is a right one. It is shown once the same objection has come twice in a row. */
  fix?: string;
}

/** A stub that the run has added, where there should be working code. */
export interface Placeholder {
  path: string;
  line: number;
  text: string;
}
