import type { AttentionNote } from "../../core/attention.ts";
import { provingTests } from "../../core/describe.ts";
import type { Outcome, Wait } from "../../core/events.ts";
import { waitOf } from "../../core/lanes.ts";
import { leftToDo } from "../../core/left-to-do.ts";
import { type Need, needsOf } from "../../core/needs.ts";
import { type Finding, type Prover, proofsOf } from "../../core/proof.ts";
import { runTime, spentSoFar } from "../../core/state.ts";
import { withoutHeldWork } from "../../core/steering.ts";
import { countTasks } from "../../core/tasks.ts";
import { isVerified } from "../../core/verified.ts";
import type { RunSummary } from "../../store/runs.ts";
import { currentCluster, runsSince } from "../../store/runs.ts";
import { adviceFormatFor } from "./advice.ts";
import { describeJob } from "./describe-event.ts";
import { progress, summary } from "./summary.ts";
import { clockTime, field, type Line, styled } from "./terminal.ts";
import { waitReason } from "./wait-reason.ts";

/** `ralph status --json` prints this object, and scripts rely on its fields. */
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
  /** The reason says why no agent can be called. During an outage, `outageSince` is when that began. */
  waitReason: string | null;
  outageSince: number | null;
  verified: boolean;
  tasks: { done: number; open: number; blocked: number };
  /** Each closed task has an entry, whose `by` is empty if it is unproven. A null task stands for the prompt. */
  proofs: { task: string | null; by: Prover[]; tests: string[]; findings: Omit<Finding, "task" | "tests">[] }[];
  needs: { kind: Need["kind"]; task: string | null; iteration: number | null; question: string | null }[];
  attention: AttentionNote[];
  lanes: { lane: number; task: string; iteration: number | null }[];
  /** The work of these tasks waits to be merged. */
  queued: string[];
}

export function statusOf({ state }: Pick<RunSummary, "state">, now: number): Status {
  const { phase, ending } = state;
  const spend = spentSoFar(state);
  const wait = waitOf(state);
  return {
    runId: state.runId,
    project: state.input.cwd,
    state: phase === "running" && (wait || state.awaitsPerson) ? "waiting" : phase,
    outcome: ending?.outcome ?? null,
    reason: ending?.reason ?? null,
    iterations: state.iterations,
    costUsd: spend.costUsd,
    estimatedCostCalls: spend.estimatedCalls,
    unknownCostCalls: spend.unknownCalls,
    tokens: spend.tokens,
    runTimeMs: runTime(state, now),
    waitingUntil: wait?.until ?? null,
    waitReason: wait?.reason ?? null,
    outageSince: wait?.outageSince ?? null,
    verified: ending?.outcome === "complete" && isVerified(state),
    tasks: countTasks(withoutHeldWork(state).tasks),
    proofs: proofsOf(state).map((proof) => ({
      task: proof.task?.id ?? null,
      by: proof.by,
      tests: provingTests(proof),
      findings: proof.findings.map(({ by, result, text, account }) => ({
        by,
        result,
        text,
        ...(account && { account }),
      })),
    })),
    needs: needsOf(state).map((need) => ({
      kind: need.kind,
      task: need.task?.id ?? null,
      iteration: need.kind === "gate" ? null : need.iteration,
      question: need.kind === "question" ? need.text : null,
    })),
    attention: state.attention ?? [],
    lanes: Object.entries(state.lanes).map(([lane, { task, current }]) => ({
      lane: Number(lane),
      task,
      iteration: current?.number ?? null,
    })),
    queued: state.queue.map(({ task }) => task.id),
  };
}

export function describeStatus(run: RunSummary, now: number): Line[] {
  const { state, holder } = run;
  const status = statusOf(run, now);
  const wait = waitOf(state);
  const title = styled("bold", `Run ${state.runId}: ${status.state}`);
  const formatAdvice = holder ? (advice: string): string => advice : adviceFormatFor(run.project, state.runId);
  const { settledBy } = leftToDo(state, runsSince(run));
  const since = field("Since then", settledBy && `run ${settledBy} has taken over what this one left for you`);
  if (state.ending) return [title, ...summary(state, state.ending, formatAdvice), ...since];
  const cluster = state.input.temporal && currentCluster(run.folder, state.input.temporal);
  const next =
    holder && status.state !== "paused" ? "ralph status --watch, ralph pause or ralph cancel" : "ralph resume";
  return [
    title,
    ...field("Where", holder && state.agent.conversation && `in Claude Code, process ${state.agent.conversation.pid}`),
    ...field("Where", cluster && `on Temporal, at ${cluster.address}`),
    ...field("Iteration", state.current && `${state.current.number}${describeJob(state.current.job, state)}`),
    ...status.lanes.flatMap(({ lane, task, iteration }) =>
      field(
        `Lane ${lane}`,
        (iteration ? `iteration ${iteration}` : "next") + describeJob({ kind: "task", task }, state),
      ),
    ),
    ...(state.pulls ?? []).flatMap(({ opened, standing, problem }) =>
      field("PR", opened && `${opened.url} is ${problem ? "being worked on" : (standing?.reason ?? "open")}`),
    ),
    ...field(
      "Pausing",
      state.isPausing &&
        `once no iteration is under way${state.agent.conversation ? "" : "; ralph resume takes that back"}`,
    ),
    ...(wait ? describeWait(wait, now) : []),
    ...field("Why", wait && waitReason(wait, now)),
    ...progress(state, now, formatAdvice),
    ...field("Next", formatAdvice(next)),
  ];
}

function describeWait({ until, cause }: Wait, now: number): Line[] {
  const time = clockTime(until, now);
  if (cause === "tick") return field("Next tick", time);
  return cause === "issues"
    ? field("Next tick", `${time}, to look for new issues`)
    : field("Until", `${time} (${cause})`);
}
