import { describeSpend, proofNotes } from "../../core/describe.ts";
import { describeFigures } from "../../core/describe-checks.ts";
import { endings } from "../../core/endings.ts";
import { isFinished } from "../../core/events.ts";
import { waitOf } from "../../core/lanes.ts";
import type { LeftToDo } from "../../core/left-to-do.ts";
import { needsOf } from "../../core/needs.ts";
import { costLimit } from "../../core/spend.ts";
import { hasPendingWork, runTime, type State, spentSoFar } from "../../core/state.ts";
import { withoutHeldWork } from "../../core/steering.ts";
import { countTasks, taskLabel } from "../../core/tasks.ts";
import { count, dollars, duration, sentence, some } from "../../core/text.ts";
import { grouped } from "../page/format.ts";
import { WAITS } from "../text/describe-event.ts";
import { describeOutcome, doubtsOf, finishChecks, gateRows, latestChecks } from "../text/summary.ts";
import { clockTime } from "../text/terminal.ts";
import { waitReason } from "../text/wait-reason.ts";
import type { CheckRow, Cost, RunStatus, Verification } from "./model.ts";

export function runStatusOf(state: State, { settledBy }: LeftToDo, now: number): RunStatus {
  const status = ownStatus(state, now);
  const reason = `A later run, ${settledBy}, has taken over what this one left for you.`;
  return settledBy ? { ...status, tone: "plain", reason } : status;
}

function ownStatus(state: State, now: number): RunStatus {
  const { ending, phase } = state;
  if (ending) {
    // The report shows the needs one by one, so the reason need not repeat them.
    const needs = needsOf(state);
    const asked = needs.length > 0 && endings.needsPerson(needs).reason;
    const reason = asked ? ending.reason.replace(asked, "It cannot go on without you.") : ending.reason;
    return { ...describeOutcome(state, ending.outcome), reason };
  }
  if (phase === "interrupted")
    return { headline: "Interrupted", tone: "warn", reason: "The runner died. Its work, counts and spend are kept." };
  if (phase === "paused") return { headline: "Paused", tone: "plain", reason: "Its clock stands still." };
  if (state.isPausing)
    return {
      headline: "Pausing",
      tone: "busy",
      reason: `It pauses once no iteration is under way. ${describeWork(state)}`,
    };
  if (state.awaitsPerson && needsOf(state).length > 0)
    return { headline: "Waiting for you", tone: "warn", reason: "It goes on as soon as you reply." };
  const wait = waitOf(state);
  if (wait) {
    const reason = `${WAITS[wait.cause]}, until ${clockTime(wait.until, now)}. ${waitReason(wait, now) ?? ""}`.trim();
    return { headline: "Waiting", tone: "busy", reason };
  }
  return { headline: "Running", tone: "busy", reason: describeWork(state) };
}

function describeWork({ current, lanes, queue, tasks, calls }: State): string {
  const busy = Object.values(lanes).map(({ task }) => task);
  const onTasks = busy.length > 0 ? ` (${some(busy)})` : "";
  if (busy.length + queue.length > 0)
    return `${count(busy.length, "lane")} at work${onTasks}, and ${count(queue.length, "change")} to merge.`;
  if (!current) return calls === 0 ? "Checking the files before the first iteration." : "Between two iterations.";
  const task = tasks.find(({ id }) => current.job.kind === "task" && id === current.job.task);
  const stage = current.reply ? "is being checked" : "is under way";
  return sentence(`Iteration ${current.number} ${stage}${task ? `: ${taskLabel(task)}` : ""}`);
}

export function verificationOf(state: State): Verification {
  const results = latestChecks(state);
  const open = (typeof results === "string" ? [] : results).map(
    (check): CheckRow => ({
      command: check.command,
      result: check.passed ? "passed" : "failed",
      figures: describeFigures(check)
        .map((figure) => `${check.measure ? "measured" : "tests"}: ${figure}`)
        .join(),
      hidden: false,
    }),
  );
  const rows = [...open, ...finishChecks(state)];
  const empty = doubtsOf(state).empty.length;
  const caveats = [
    typeof results === "string" && `Checks: ${results}.`,
    empty > 0 && `${count(empty, "task")} closed on the agent's word alone.`,
    state.current?.interrupted && "The files may hold work that has not been checked.",
    !state.current && hasPendingWork(state) && "The files hold work that has not been accepted.",
  ];
  return {
    isFinished: isFinished(state.ending?.outcome),
    tasks: countTasks(withoutHeldWork(state).tasks),
    proofs: proofNotes(withoutHeldWork(state)),
    checks: rows.toSorted((a, b) => Number(a.result === "passed") - Number(b.result === "passed")),
    gates: gateRows(state).map(({ label, text, passed }) => ({ text: sentence(`${label}: ${text}`), passed })),
    caveats: caveats.flatMap((text) => text || []),
  };
}

export function costOf(state: State, now: number): Cost {
  const { maxCostUsd, maxIterations, maxTimeMs, maxTokens } = state.settings;
  const spend = spentSoFar(state);
  const { cap, used } = costLimit(maxCostUsd, spend);
  const meter = (label: string, amount: number, limit: number, show: (amount: number) => string) => ({
    label,
    text: limit > 0 ? `${show(amount)} of ${show(limit)}` : show(amount),
    share: limit > 0 ? Math.min(1, amount / limit) : null,
  });
  const kinds = [
    spend.unknownCalls > 0 && "or more",
    spend.estimatedCalls > 0 && "estimated",
    spend.subscription && "API-equivalent",
  ];
  return {
    total: spend.costUsd !== null ? dollars(spend.costUsd) : state.calls === 0 ? "Nothing" : "Unknown",
    kind: spend.costUsd === null ? "" : kinds.filter(Boolean).join(", "),
    details:
      state.calls > 0 && spend.costUsd === null && spend.unknownCalls === 0
        ? "The first call has yet to end."
        : describeSpend(spend),
    meters: [
      ...(spend.costUsd !== null && cap > 0 ? [meter("Cost cap", used, cap, dollars)] : []),
      meter("Iterations", state.iterations, maxIterations, grouped),
      meter("Time", runTime(state, now), maxTimeMs, duration),
      ...(maxTokens > 0 ? [meter("Tokens", spend.tokens, maxTokens, grouped)] : []),
    ],
  };
}
