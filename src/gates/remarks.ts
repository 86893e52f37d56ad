import { type CheckResult, failing, redTests, resultOf } from "../core/checks.ts";
import type { Remarks } from "../core/evidence.ts";
import { acceptedOf } from "../core/state.ts";
import type { CheckedWork, GateContext } from "./gate.ts";
import { findPlaceholders } from "./guard/placeholders.ts";
import { newlyRed } from "./guard-results/compare-runs.ts";

/** Brings the accepted state's remarks up to date with this work. A remark refuses nothing: it is for a reader. */
export async function remarksOn({ state, snapshots }: GateContext, work: CheckedWork): Promise<Remarks> {
  const { files, checks, tests } = work;
  const accepted = acceptedOf(state);
  const { changedTests = [], placeholders: known = [], brokenTests = [] } = accepted.remarks ?? {};
  // If the tests are untouched, only the code can have turned them red.
  const mayBreak = state.settings.onFail === "continue" && tests.testSide.length + tests.freed.length === 0;
  const broken = (now: CheckResult): string[] => [
    ...(mayBreak ? newlyRed(resultOf(accepted.checks, now.command), now) : []),
    ...brokenTests.filter((name) => name === now.command || redTests(now).includes(name)),
  ];
  return {
    changedTests: [...new Set([...changedTests, ...tests.changedTests])],
    placeholders: await findPlaceholders(snapshots.git, { before: accepted.files.tree, after: files.tree, known }),
    brokenTests: failing(checks).flatMap(broken),
  };
}
