import { proofNotes } from "../../core/describe.ts";
import { tasksUnderWay } from "../../core/lanes.ts";
import { groupBy } from "../../core/lists.ts";
import { needsOf } from "../../core/needs.ts";
import { withoutPromises } from "../../core/signals.ts";
import { addUsage, NO_SPEND, type Spend } from "../../core/spend.ts";
import { hasFailed, type State } from "../../core/state.ts";
import { isOpen, type TrackedTask, taskLabel } from "../../core/tasks.ts";
import { dollars } from "../../core/text.ts";
import type { AttemptRecord } from "./history.ts";
import type { Attempt, Group } from "./model.ts";
import type { Result } from "./words.ts";

const JOBS = {
  prompt: "The prompt",
  repair: "Repairing the checks",
  pick: "No task picked",
  task: "A task since removed",
};

export function attemptOf(record: AttemptRecord, state: State): Attempt {
  const { key, iteration, lane, startedAt, endedAt, rolledBack } = record;
  const [result, note] = resultOf(record, state);
  return { key, iteration, lane, startedAt, endedAt, rolledBack, result, note, cost: shortCost(spendOf([record])) };
}

function resultOf(record: AttemptRecord, { held }: State): [Result, string] {
  const { reply, assessment, landing, rejection } = record;
  if (reply?.failure) return ["failed", reply.failure.message];
  if (!assessment || !landing)
    return record.endedAt === null ? ["running", ""] : ["interrupted", "It stopped before its work had landed."];
  const { verdict, evidence } = assessment;
  const hold = held?.iteration === record.iteration ? held : null;
  if (rejection !== null || hold?.rejection) return ["rejected", rejection ?? hold?.rejection?.text ?? ""];
  if (verdict.refusals[0]) return [hasFailed(verdict) ? "refused" : "sent-back", verdict.refusals[0].reason];
  if (evidence.signals.question) return ["asked", evidence.signals.question];
  if (verdict.block?.cause === "signal") return ["gave-up", finalMessageOf(record)];
  if (verdict.idle) return ["idle", "Nothing new in the files."];
  return [record.isQueued ? "queued" : hold ? "held" : "accepted", finalMessageOf(record)];
}

export function finalMessageOf({ reply }: AttemptRecord): string {
  return withoutPromises(reply?.message ?? "").trim();
}

/** Returns a group for every task, in the list's order, and then one for each kind of job that had no task. */
export function groupsOf(state: State, records: AttemptRecord[]): Group[] {
  const { tasks } = state;
  const known = new Set(tasks.map(({ id }) => id));
  const byKey = groupBy<AttemptRecord, string>(records, ({ task, job }) =>
    task !== null && known.has(task) ? `task ${task}` : job.kind,
  );
  const proofs = new Map(proofNotes(state).map((note) => [note.task === null ? "prompt" : `task ${note.task}`, note]));
  const group = (key: string, label: string, status: Group["status"], note: string): Group => {
    const own = byKey.get(key) ?? [];
    const [spend, attempts] = [spendOf(own), own.map((each) => each.key)];
    const proof = proofs.get(key) ?? null;
    return { key, label, status, note, proof, cost: shortCost(spend), costUsd: spend.costUsd ?? 0, attempts };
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

export function spendOf(records: AttemptRecord[]): Spend {
  return records.flatMap(({ usages }) => usages).reduce(addUsage, NO_SPEND);
}

/** Returns an empty text if no cost is known. It marks an estimate or a partial total as such. */
function shortCost({ costUsd, estimatedCalls, unknownCalls }: Spend): string {
  if (costUsd === null) return "";
  return `${estimatedCalls > 0 ? "about " : ""}${dollars(costUsd)}${unknownCalls > 0 ? " + unknown" : ""}`;
}
