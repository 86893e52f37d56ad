import { proofNotes } from "../../core/describe.ts";
import { tasksUnderWay } from "../../core/lanes.ts";
import type { LeftToDo } from "../../core/left-to-do.ts";
import { groupBy } from "../../core/lists.ts";
import type { State } from "../../core/state.ts";
import { withoutHeldWork } from "../../core/steering.ts";
import { isOpen, type TrackedTask, taskLabel } from "../../core/tasks.ts";
import { shellQuote } from "../../core/text.ts";
import { shortCost, spendOf } from "./attempts.ts";
import type { AttemptRecord } from "./history.ts";
import type { Attempt, DiffSource, Group } from "./model.ts";

const JOBS = {
  prompt: "The prompt",
  repair: "Repairing the checks",
  "follow-up": "Following up the pull request",
  pick: "No task picked",
  task: "A task since removed",
};

interface Parts {
  attempts: Attempt[];
  changes: DiffSource;
  left: LeftToDo;
}

/** Returns a group for every task, in the list's order, and then one for each kind of job that had no task. */
export function groupsOf(state: State, records: AttemptRecord[], { attempts, changes, left }: Parts): Group[] {
  const { tasks, held, runId } = state;
  const known = new Set(tasks.map(({ id }) => id));
  const byKey = groupBy<AttemptRecord, string>(records, ({ task, job }) =>
    task !== null && known.has(task) ? `task ${task}` : job.kind,
  );
  const keyOf = (id: string | null | undefined): string => (typeof id === "string" ? `task ${id}` : "prompt");
  const proofs = new Map(
    proofNotes(held?.rejection ? withoutHeldWork(state) : state).map((note) => [keyOf(note.task), note]),
  );
  const forPerson = new Set([...left.needs, ...left.blocked, ...left.unproven].map(({ task }) => keyOf(task?.id)));
  const awaited = new Set(left.needs.map(({ task }) => task?.id));
  const underWay = new Set(tasksUnderWay(state));

  const statusOf = (task: TrackedTask): Group["status"] => {
    if (held?.task === task.id || held?.closed.includes(task.id)) return held.rejection ? "rejected" : "waiting";
    if (awaited.has(task.id)) return "waiting";
    return isOpen(task) && underWay.has(task.id) ? "in-progress" : task.status;
  };
  const group = (key: string, label: string, task: TrackedTask | null): Group => {
    const own = byKey.get(key) ?? [];
    const tries = own.flatMap((record) => attempts[record.key] ?? []);
    const waiting = tries.findLast(({ iteration }) => iteration === held?.iteration && !held.rejection);
    const net = task ? netChangeOf(task, runId) : key === "prompt" ? changes : null;
    const spend = spendOf(own);
    return {
      key,
      task: task?.id ?? null,
      label,
      status: task && statusOf(task),
      note: task ? noteOn(task) : "",
      needsPerson: forPerson.has(key) || waiting !== undefined,
      held: waiting?.iteration ?? null,
      proof: proofs.get(key) ?? null,
      diffs: diffsOf(task, tries, waiting, net),
      cost: shortCost(spend),
      costUsd: spend.costUsd ?? 0,
      attempts: own.map((each) => each.key),
    };
  };
  return [
    ...tasks.map((task) => group(keyOf(task.id), taskLabel(task), task)),
    ...Object.entries(JOBS).flatMap(([job, label]) =>
      byKey.has(job) || proofs.has(job) ? group(job, label, null) : [],
    ),
  ];
}

function netChangeOf({ id }: TrackedTask, runId: string): DiffSource {
  return { subject: `task ${id}`, title: "Changes", command: `ralph diff ${runId} --task ${shellQuote(id)}` };
}

/** Held or shelved work is what a person has to judge, so the net change is added only if it has more than that. */
function diffsOf(
  task: TrackedTask | null,
  tries: Attempt[],
  held: Attempt | undefined,
  net: DiffSource | null,
): DiffSource[] {
  const shelf = task?.status === "blocked" && task.block?.shelf;
  const pending: DiffSource[] = [];
  if (held?.diff) pending.push({ ...held.diff, title: "The held work" });
  if (shelf)
    pending.push({ subject: `shelf ${task.id}`, title: "The work that was set aside", command: `git show ${shelf}` });
  if (pending.length === 0) return net && (task?.closed || tries.some(({ diff }) => diff)) ? [net] : [];
  const hasAccepted = tries.some(({ result, rolledBack }) => result === "accepted" && !rolledBack);
  return net && hasAccepted ? [...pending, { ...net, title: "All of its changes" }] : pending;
}

function noteOn({ status, closed }: TrackedTask): string {
  if (closed?.empty) return "no file changed";
  if (closed?.provisional) return "closed while a check failed";
  return status === "done" && (!closed || closed.runId) ? "not by this run" : "";
}
