import type { CheckResult } from "../../core/checks.ts";
import { describeSpend } from "../../core/describe.ts";
import type { JournalEvent } from "../../core/events.ts";
import { type State, spentSoFar } from "../../core/state.ts";
import type { Entry } from "./history.ts";
import type { Plot } from "./model.ts";

export function plotsOf(events: readonly JournalEvent[], state: State, entries: Entry[]): Plot[] {
  const costs = new Map<number, number>();
  const contexts = new Map<number, number>();
  const passes = new Map<number, number>();
  const countPasses = (iteration: number, checks: CheckResult[], projectChecks: string[]): void => {
    // A task's own check mostly runs tests that the project's checks run too.
    const counts = checks.flatMap(({ command, counts }) => (projectChecks.includes(command) && counts) || []);
    const passed = counts.reduce((sum, each) => sum + each.passed, 0);
    if (counts.length > 0) passes.set(iteration, passed);
  };

  const first = events.find((event) => event.type === "surveyed");
  if (first) countPasses(0, first.accepted.checks, first.projectChecks);
  for (const { iteration, spend, contextTokens, assessment } of entries) {
    if (spend.costUsd !== null) costs.set(iteration, (costs.get(iteration) ?? 0) + spend.costUsd);
    if (contextTokens > 0) contexts.set(iteration, contextTokens);
    if (assessment) countPasses(iteration, assessment.evidence.checks, assessment.evidence.projectChecks);
  }

  const plot = (title: string, unit: Plot["unit"], values: Map<number, number>, note: string): Plot => ({
    title,
    unit,
    note,
    points: [...values].sort(([a], [b]) => a - b),
  });
  return [
    plot("Cost", "dollars", costs, `In all, ${describeSpend({ ...spentSoFar(state), tokens: 0 })}`),
    plot("Context size", "tokens", contexts, "The largest request of each call"),
    plot("Passing tests", "tests", passes, "After each iteration, accepted or not"),
  ];
}
