/** An objection names something in an iteration's work that a gate, or the engine, does not let through. */
export interface Objection {
  /** The cause is a word for programs that read the journal, such as `protected`, `secret`, `test` or `check`. */
  cause: string;
  /** The reason is one clause, such as `the test "adds" was skipped`. The same change must get the same words. */
  reason: string;
  /** The engine takes these paths back to the last accepted state. They start at the top of the work tree. */
  paths: string[];
  /** The advice tells the agent, in whole sentences, what to do instead. */
  advice?: string;
  /** The fix tells a person what to do if the change is right. It is shown when an objection comes twice in a row. */
  fix?: string;
  /** The user's own task may call for this change, so a later gate or a person may clear the objection. */
  clearable?: true;
}

export const TEST_GUARD_ADVICE =
  "Make the code pass the tests and checks as they are. If one of them is wrong, signal that you are blocked, and say why.";

/** A placeholder is a stub that the run has added, where there should be working code. */
export interface Placeholder {
  path: string;
  line: number;
  text: string;
}
