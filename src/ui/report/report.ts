import { attemptOf, groupsOf } from "./attempts.ts";
import { findingsOf } from "./findings.ts";
import type { Report } from "./model.ts";
import { plotsOf } from "./plots.ts";
import { basisOf, costOf, standingOf } from "./standing.ts";
import type { Subject } from "./subject.ts";
import { todoOf } from "./todo.ts";

/** Its text is whole and raw: what is cut short can no longer be told for a secret. Each view makes it fit. */
export function reportOf({ events, state, history, isLatest, now }: Subject): Report {
  const attempts = history.entries.map((entry) => attemptOf(entry, state));
  const groups = groupsOf(state, attempts);
  return {
    runId: state.runId,
    root: state.input.cwd,
    agent: state.agent.label,
    startedAt: state.startedAt,
    until: history.until,
    standing: standingOf(state, now),
    basis: basisOf(state),
    todo: todoOf(state, attempts, isLatest),
    cost: costOf(state, now),
    findings: findingsOf(state, history, groups, attempts),
    groups,
    attempts,
    bands: history.bands,
    plots: plotsOf(events, state, history.entries),
  };
}
