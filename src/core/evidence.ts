import type { CheckResult } from "./checks.ts";
import type { MessageRule } from "./commit-subject.ts";
import type { Dispute } from "./disputes.ts";
import type { Ending, Job, Snapshot } from "./events.ts";
import type { GateResult, Opinion } from "./gates.ts";
import type { LeftOutFile } from "./left-out.ts";
import type { Objection, Placeholder } from "./objections.ts";
import type { Part } from "./recovery.ts";
import type { Signals } from "./signals.ts";
import { type Block, byId, type Closing, isOpen, isUnfinished, readyTasks, type Task } from "./tasks.ts";

// The evidence is what Ralph finds out about some work, and the verdict is what it decides. Events store both.

/** An iteration is judged against the accepted state, and shelving returns to it. */
export interface Accepted {
  files: Snapshot;
  checks: CheckResult[];
  /** These paths hold accepted work that has not been committed yet. */
  deferred: string[];
  /** The remarks are what the run has left so far for a person to look at. */
  remarks?: Remarks;
}

export interface Remarks {
  /** In these files, tests that were there before have been changed or removed. */
  changedTests: string[];
  placeholders: Placeholder[];
  /** These tests were green until accepted work broke them, as `--on-fail continue` allows. */
  brokenTests?: string[];
}

export interface Claims {
  /** The subject is the task that the iteration worked on: the assigned one, or the agent's pick. */
  subject: string | null;
  claimed: string[];
  /** The agent marked its task as blocked. */
  gaveUp: boolean;
  /** The agent dropped these tasks, blocked them or made them optional. */
  evaded: string[];
}

/** The evidence is everything that a verdict rests on. */
export interface Evidence {
  files: Snapshot;
  /** This fingerprint covers the work and the text of the task list, but not its marks. A repeat means no progress. */
  idlePrint: string;
  signals: Signals;
  claims: Claims;
  projectChecks: string[];
  checks: CheckResult[];
  /** If a git hook refused the commit, `hook` is the result of `git commit`. */
  hook: CheckResult | null;
  /** The hook refused nothing but the message. */
  messageRule?: MessageRule;
  /** The paths that these objections name have already been undone in `files`. */
  objections: Objection[];
  dispute?: Dispute;
  /** If a person could clear every objection, this tree has the work from before any of it was undone. */
  refusedTree?: string;
  /** The remarks are as they would be if this work were accepted. */
  remarks: Remarks;
  /** The work adds tests, and changes neither the product nor a test that was there. */
  onlyAddsTests?: true | undefined;
  review: Opinion | null;
  /** The attempt phase's gates have their results here, by id. Read them through `gateResultsIn`. */
  gateResults?: Record<string, GateResult>;
  /** In a lane, the evidence names the files that its agents wrote and that no merge will have. */
  leftOut?: LeftOutFile[];
}

export interface Refusal {
  cause: "regression" | "task-check" | "hook" | "guard" | "review" | "proof" | "conflict" | "person";
  /** The command is null unless a failed check caused the refusal. */
  command: string | null;
  reason: string;
}

export interface Verdict {
  /** Work with no refusal may still be shelved, as when its task is blocked: see `isAccepted`. */
  refusals: Refusal[];
  /** The work differs from the last accepted state. */
  changed: boolean;
  idle: boolean;
  closed: Closing[];
  /** The claims on these tasks close nothing, and are undone in the task list. */
  returned: string[];
  block: Omit<Block, "shelf"> | null;
  shelve: boolean;
  /** The task keeps failing, and gets this help. A split waits for the planner, whose answer is then in `parts`. */
  recovery?: "restart" | "split" | undefined;
  parts?: Part[];
  /** The promise was given, and every check passes. */
  promised: boolean;
  /** The run has this ending once the iteration has landed. */
  halt: Ending | null;
}

/** A batch of queued work gets a verdict once it has been merged with the tip of the run's branch. */
export type MergeVerdict =
  | {
      result: "landed";
      /** Each iteration that lands has an entry, in order. One that changed nothing has no commit. */
      commits: { iteration: number; commit: string | null }[];
      accepted: Accepted;
      projectChecks: string[];
      idlePrint: string;
    }
  | {
      /** A batch that fails is `split`, to find the change at fault. That change is `returned` to be done again. */
      result: "split" | "returned";
      iterations: number[];
      refusals: Refusal[];
      checks: CheckResult[];
      /** These files are in conflict. */
      paths: string[];
      /** This ref holds the returned work. */
      shelf: string | null;
    };

export interface Landing {
  files: Snapshot;
  commit: string | null;
  shelf: string | null;
  deferred: string[];
  /** The commit has shown this about the messages that the hooks accept. */
  messageRule?: MessageRule;
}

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
  const marked = known.filter((task) => statusOf(task) !== task.status);
  const ticked = marked.filter((task) => isUnfinished(task) && ["done", "removed"].includes(statusOf(task)));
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
  return { subject, claimed: [...claimed], gaveUp, evaded: marked.filter(evades).map((task) => task.id) };
}
