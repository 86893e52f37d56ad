import type { CheckResult } from "../../core/checks.ts";

/** Only `go test` knows this flag, so other go commands ignore it. `go env` gives the flags that the user has set. */
const VERBOSE = 'export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -test.v"; ';

/**
 * Without `-v`, `go test` says "ok" however few tests ran. A check that prints so is run again with that flag, and keeps
 * it from then on, unless the flag gives no counts or changes the outcome. `run` puts its argument before the command.
 */
export async function countingGoTests(
  earlier: CheckResult | undefined,
  run: (prefix: string) => Promise<CheckResult>,
): Promise<CheckResult> {
  const runVerbose = async (): Promise<CheckResult> => ({ goTest: "made-verbose", ...(await run(VERBOSE)) });
  if (earlier?.goTest === "made-verbose") return runVerbose();
  const plain = await run("");
  if (plain.goTest !== "quiet" || plain.timedOut || plain.measure || earlier?.goTest === "quiet") return plain;
  const verbose = await runVerbose();
  return verbose.goTest === "made-verbose" && verbose.passed === plain.passed ? verbose : plain;
}
