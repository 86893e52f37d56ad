import type { Job } from "./events.ts";
import type { Claims } from "./evidence.ts";
import type { Signals } from "./signals.ts";
import { byId, isOpen, isUnfinished, readyTasks, type Task } from "./tasks.ts";

interface Observed {
  job: Job;
  /** `known` has the tasks as the run knows them, and `listed` as the agent left them. */
  known: readonly Task[];
  listed: readonly Task[];
  signals: Signals;
  /** The work differs from the last accepted state. */
  changed: boolean;
}

/** Reads which tasks the agent says that it finished, by a mark in the list or by a signal. */
export function readClaims({ job, known, listed, signals, changed }: Observed): Claims {
  const now = byId(listed);
  const statusOf = (task: Task): string => now.get(task.id)?.status ?? "removed";
  const ticked = known.filter((task) => isUnfinished(task) && ["done", "removed"].includes(statusOf(task)));
  const claimed = new Set(ticked.map((task) => task.id));

  const ready = job.kind === "pick" ? readyTasks(known) : [];
  const picked =
    ready.find((task) => claimed.has(task.id)) ??
    ready.find((task) => statusOf(task) !== task.status && ["in-progress", "blocked"].includes(statusOf(task))) ??
    ready.find((task) => statusOf(task) === "in-progress") ??
    (ready.length === 1 ? ready[0] : undefined);
  const chosen = job.kind === "task" ? job.task : picked?.id;
  // A signal alone cannot say which of several tasks is done, but a failure must count against one of them.
  if (chosen !== undefined && (signals.taskDone || (signals.promise && changed))) claimed.add(chosen);
  const subject = chosen ?? ready[0]?.id ?? null;

  const gaveUp = subject !== null && now.get(subject)?.status === "blocked";
  const evades = (task: Task): boolean =>
    (isUnfinished(task) && ["dropped", "optional"].includes(statusOf(task))) ||
    (isOpen(task) && task.id !== subject && statusOf(task) === "blocked");
  return { subject, claimed: [...claimed], gaveUp, evaded: known.filter(evades).map((task) => task.id) };
}
