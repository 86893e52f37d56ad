import type { Outcome, Wait } from "../core/events.ts";
import { isVerified, runTime, spent } from "../core/state.ts";
import { countTasks } from "../core/tasks.ts";
import { listRuns } from "../journal/home.ts";
import type { StoredRun } from "../journal/runs.ts";
import { describeJob } from "./story.ts";
import { progress, summary } from "./summary.ts";
import { clockTime, field, type Line, styled } from "./terminal.ts";

export interface Status {
  runId: string;
  project: string;
  state: "running" | "waiting" | "paused" | "interrupted" | "ended";
  outcome: Outcome | null;
  reason: string | null;
  iterations: number;
  costUsd: number | null;
  estimatedCostCalls: number;
  unknownCostCalls: number;
  tokens: number;
  runTimeMs: number;
  waitingUntil: number | null;
  verified: boolean;
  tasks: { done: number; open: number; blocked: number };
}

export function statusOf({ state, holder }: StoredRun, now: number): Status {
  const { phase, ending, wait } = state;
  // The call in flight has no cost yet, which is not to say that its cost is unknown.
  const spend = holder && state.call?.usage.costUsd === null ? state.spend : spent(state);
  return {
    runId: state.runId,
    project: state.input.cwd,
    state: phase === "running" && wait ? "waiting" : phase,
    outcome: ending?.outcome ?? null,
    reason: ending?.reason ?? null,
    iterations: state.iterations,
    costUsd: spend.costUsd,
    estimatedCostCalls: spend.estimatedCalls,
    unknownCostCalls: spend.unknownCalls,
    tokens: spent(state).tokens,
    runTimeMs: runTime(state, now),
    waitingUntil: wait?.until ?? null,
    verified: ending?.outcome === "complete" && isVerified(state),
    tasks: countTasks(state.tasks),
  };
}

export function describeStatus(run: StoredRun, now: number): Line[] {
  const { state, holder } = run;
  const status = statusOf(run, now);
  const title = styled("bold", `Run ${state.runId}: ${status.state}`);
  const isLatest = holder !== null || listRuns(run.project).at(-1) === state.runId;
  const forThisRun = (next: string): string =>
    isLatest ? next : next.replace(/ralph (?:resume|logs|diff)/g, `$& ${state.runId}`);
  if (state.ending) return [title, ...summary(state, { ...state.ending, next: forThisRun(state.ending.next) })];
  const next =
    holder && status.state !== "paused" ? "ralph logs --follow, ralph pause or ralph cancel" : "ralph resume";
  return [
    title,
    ...field("Where", holder && state.agent.conversation && `in Claude Code, process ${state.agent.conversation.pid}`),
    ...field("Iteration", state.current && `${state.current.number}${describeJob(state.current.job, state)}`),
    ...(state.wait ? describeWait(state.wait, now) : []),
    ...progress(state, now),
    ...field("Next", forThisRun(next)),
  ];
}

function describeWait({ until, cause }: Wait, now: number): Line[] {
  const time = clockTime(until, now);
  if (cause === "tick") return field("Next tick", time);
  return cause === "issues"
    ? field("Next tick", `${time}, to look for new issues`)
    : field("Until", `${time} (${cause})`);
}
