import type { CheckResult } from "../../core/checks.ts";
import { describeSpend, proofNotes } from "../../core/describe.ts";
import { endings } from "../../core/endings.ts";
import type { JournalEvent } from "../../core/events.ts";
import { type LeftToDo, leftToDo } from "../../core/left-to-do.ts";
import { needKey, needsOf, replyCommand } from "../../core/needs.ts";
import { withoutPromises } from "../../core/signals.ts";
import { type State, spentSoFar } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { runsSince, type StoredRun } from "../../store/runs.ts";
import { adviceFormatFor, type FormatAdvice } from "../text/advice.ts";
import { doubtsOf, explainingMessage } from "../text/summary.ts";
import { attemptOf, spendOf } from "./attempts.ts";
import { findingsOf } from "./findings.ts";
import { groupsOf } from "./groups.ts";
import { type AttemptRecord, type History, historyOf } from "./history.ts";
import type { DiffSource, Plot, Report, Todo } from "./model.ts";
import { costOf, runStatusOf, verificationOf } from "./run-status.ts";

/** A caller passes these parts if it has them at hand. `others` are the project's other runs. */
interface Given {
  history?: History;
  others?: Iterable<State>;
}

/**
 * The report's texts are whole and raw, because a secret that is cut short can no longer be recognised and removed.
 * Each view shortens and escapes them.
 */
export function reportOf(run: StoredRun, now: number, given: Given = {}): Report {
  const { events, state } = run;
  const { history = historyOf(run, now), others = runsSince(run) } = given;
  const left = leftToDo(state, others);
  const attempts = history.records.map((record) => attemptOf(record, state));
  const changes: DiffSource = { subject: "run", title: "Changes", command: `ralph diff ${state.runId}` };
  const groups = groupsOf(state, history.records, { attempts, changes, left });
  return {
    runId: state.runId,
    root: state.input.cwd,
    agent: state.agent.label,
    startedAt: state.startedAt,
    until: history.until,
    status: runStatusOf(state, left, now),
    verification: verificationOf(state),
    todo: todoOf(state, left, adviceFormatFor(run.project, state.runId)),
    cost: costOf(state, now),
    findings: findingsOf(state, history, groups, attempts),
    groups,
    attempts,
    changes,
    messages: history.messages,
    intervals: history.intervals,
    optimization: state.optimization,
    plots: plotsOf(events, state, history.records),
  };
}

function todoOf(state: State, { needs, blocked, unproven, settledBy }: LeftToDo, formatAdvice: FormatAdvice): Todo {
  return {
    needs: needs.map((need) => ({
      kind: need.kind,
      key: needKey(need),
      iteration: need.kind === "gate" ? null : need.iteration,
      task: need.task && { id: need.task.id, label: taskLabel(need.task) },
      question: need.kind === "question" ? need.text : null,
      command: formatAdvice(replyCommand(need, needsOf(state))),
    })),
    blocked: blocked.map(({ task, tries, suggestions, retry, ...rest }) => ({
      ...rest,
      task: task.id,
      reason: withoutPromises(rest.reason).trim() || rest.reason,
      label: taskLabel(task),
      suggestions: rest.reason.includes(suggestions) ? "" : suggestions,
      retry: formatAdvice(retry),
    })),
    unproven: proofNotes(state, unproven).map((note) => ({ ...note, command: formatAdvice(note.command) })),
    said: state.ending && !settledBy ? explainingMessage(state, state.ending.outcome) : null,
    isTakenOver: settledBy !== null,
    attention: state.attention ?? [],
    changedTests: doubtsOf(state).changedTests,
    steps: settledBy ? [`ralph report ${settledBy}`] : formatAdvice(nextOf(state)).split("; then ").filter(Boolean),
  };
}

function nextOf(state: State): string {
  const needs = needsOf(state);
  // An ending that waits for a person only repeats the commands of the needs, which the report shows one by one.
  if (needs.length > 0 && state.ending?.next === endings.needsPerson(needs).next)
    return "ralph resume, after you have replied";
  if (state.ending) return state.ending.next;
  if (state.phase !== "running") return "ralph resume, to go on";
  return needs.length > 0 ? "" : "Nothing waits for you. Type ralph logs --follow, to watch it work";
}

function plotsOf(events: readonly JournalEvent[], state: State, records: AttemptRecord[]): Plot[] {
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
