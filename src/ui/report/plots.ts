import type { CheckResult } from "../../core/checks.ts";
import { describeSpend } from "../../core/describe.ts";
import type { JournalEvent } from "../../core/events.ts";
import { type State, spentSoFar } from "../../core/state.ts";
import { spendOf } from "./attempts.ts";
import type { AttemptRecord } from "./history.ts";
import type { Plot } from "./model.ts";

export function plotsOf(events: readonly JournalEvent[], state: State, records: AttemptRecord[]): Plot[] {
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
  for (const record of records) {
    const { iteration, contextTokens, assessment } = record;
    const { costUsd } = spendOf([record]);
    if (costUsd !== null) costs.set(iteration, (costs.get(iteration) ?? 0) + costUsd);
    if (contextTokens > 0) contexts.set(iteration, contextTokens);
    if (assessment) countPasses(iteration, assessment.evidence.checks, assessment.evidence.projectChecks);
  }

  const points = (values: Map<number, number>): Plot["points"] => [...values].sort(([a], [b]) => a - b);
  const total = describeSpend({ ...spentSoFar(state), tokens: 0 });
  return [
    { title: "Cost", unit: "dollars", points: points(costs), note: `In all, ${total}` },
    { title: "Context size", unit: "tokens", points: points(contexts), note: "The largest request of each call" },
    { title: "Passing tests", unit: "tests", points: points(passes), note: "After each iteration, accepted or not" },
  ];
}
