import { groupBy } from "../../core/group.ts";
import { tasksUnderWay } from "../../core/lanes.ts";
import { needsOf } from "../../core/needs.ts";
import { withoutPromises } from "../../core/signals.ts";
import { NO_SPEND, type Spend } from "../../core/spend.ts";
import type { State } from "../../core/state.ts";
import { isOpen, type TrackedTask, taskLabel } from "../../core/tasks.ts";
import { shortCost } from "../page/format.ts";
import type { Entry } from "./history.ts";
import type { Attempt, Group, Result } from "./model.ts";

const JOBS = {
  prompt: "The prompt",
  repair: "Repairing the checks",
  pick: "No task picked",
  task: "A task since removed",
};

export function attemptOf(entry: Entry, state: State): Attempt {
  const { key, iteration, lane, job, task, startedAt, endedAt, rolledBack, spend } = entry;
  const [result, note] = resultOf(entry, state);
  return { key, iteration, lane, job, task, startedAt, endedAt, rolledBack, spend, result, note };
}

function resultOf(entry: Entry, { held }: State): [Result, string] {
  const { reply, assessment, landing, rejection } = entry;
  if (reply?.failure) return ["failed", reply.failure.message];
  if (!assessment || !landing)
    return entry.endedAt === null ? ["running", ""] : ["interrupted", "It stopped before its work had landed."];
  const { verdict, evidence } = assessment;
  const hold = held?.iteration === entry.iteration ? held : null;
  if (rejection !== null || hold?.rejection) return ["rejected", rejection ?? hold?.rejection?.text ?? ""];
  if (verdict.refusals[0]) return ["refused", verdict.refusals[0].reason];
  if (evidence.signals.question) return ["asked", evidence.signals.question];
  if (verdict.block?.cause === "signal") return ["gave-up", accountOf(entry)];
  if (verdict.idle) return ["idle", "Nothing new in the files."];
  return [entry.isQueued ? "queued" : hold ? "held" : "accepted", accountOf(entry)];
}

/** The agent's final message, less its signals. */
export function accountOf({ reply }: Entry): string {
  return withoutPromises(reply?.message ?? "").trim();
}

/** Every task in the list's order, and then the jobs that had none. */
export function groupsOf(state: State, attempts: Attempt[]): Group[] {
  const { tasks } = state;
  const known = new Set(tasks.map(({ id }) => id));
  const byKey = groupBy(attempts, ({ task, job }): string => (task !== null && known.has(task) ? `task ${task}` : job));
  const group = (key: string, label: string, status: Group["status"], note: string): Group => {
    const own = byKey.get(key) ?? [];
    return { key, label, status, note, cost: shortCost(totalSpend(own)), attempts: own.map((each) => each.key) };
  };
  const underWay = new Set(tasksUnderWay(state));
  const awaited = new Set(needsOf(state).map(({ task }) => task?.id));
  const statusOf = (task: TrackedTask): Group["status"] => {
    if (awaited.has(task.id)) return "waiting";
    return isOpen(task) && underWay.has(task.id) ? "in-progress" : task.status;
  };
  return [
    ...tasks.map((task) => group(`task ${task.id}`, taskLabel(task), statusOf(task), noteOn(task))),
    ...Object.entries(JOBS).flatMap(([job, label]) => (byKey.has(job) ? group(job, label, null, "") : [])),
  ];
}

function noteOn({ status, closed }: TrackedTask): string {
  if (closed?.empty) return "no file changed";
  if (closed?.provisional) return "closed while a check failed";
  return status === "done" && !closed ? "not by this run" : "";
}

export function totalSpend(attempts: Pick<Attempt, "spend">[]): Spend {
  return attempts.reduce(
    (sum, { spend }) => ({
      tokens: sum.tokens + spend.tokens,
      costUsd: spend.costUsd === null ? sum.costUsd : (sum.costUsd ?? 0) + spend.costUsd,
      billedUsd: sum.billedUsd + spend.billedUsd,
      estimatedCalls: sum.estimatedCalls + spend.estimatedCalls,
      unknownCalls: sum.unknownCalls + spend.unknownCalls,
      subscription: sum.subscription || spend.subscription,
    }),
    NO_SPEND,
  );
}
