import type { AttentionNote } from "./attention.ts";
import type { CheckResult, LeftOutCheck } from "./checks.ts";
import type { Accepted, Evidence, Landing, MergeVerdict, Verdict } from "./evidence.ts";
import type { GateResult, GateSpec, Opinion } from "./gates.ts";
import type { LeftOutFile } from "./left-out.ts";
import type { Lesson } from "./lessons.ts";
import type { Mail } from "./mail.ts";
import type { BranchMove, FollowedPull } from "./pull-requests.ts";
import type { Part } from "./recovery.ts";
import type { RefusedWork } from "./refused-work.ts";
import type { Relatives, TaskRollback } from "./reopening.ts";
import type { AgentChoice, HookName, Input, Settings } from "./settings.ts";
import type { Signals } from "./signals.ts";
import type { Usage } from "./spend.ts";
import type { PendingApproval } from "./steering.ts";
import type { Closing, TaskChanges } from "./tasks.ts";
import type { UsageWindow } from "./usage-windows.ts";

/** Raise this number when an earlier Ralph would misread a new journal, and migrate in `store/upgrade.ts`. */
export const JOURNAL_FORMAT = 4;

export const EXIT_CODES = {
  complete: 0,
  "checks-failed": 1,
  "max-iterations": 2,
  budget: 3,
  stalled: 4,
  blocked: 5,
  "agent-error": 6,
  unproven: 7,
  cancelled: 130,
} as const;

export type Outcome = keyof typeof EXIT_CODES;

/** Returns whether the run left no work to do, whether or not all of it is proven. */
export function isFinished(outcome: Outcome | undefined): boolean {
  return outcome === "complete" || outcome === "unproven";
}

export interface Ending {
  outcome: Outcome;
  reason: string;
  /** The next step tells the user what to do now. */
  next: string;
}

/** A snapshot holds the project's files at one moment, as git object ids. */
export interface Snapshot {
  tree: string;
  /** The head is null in a repository with no commit. */
  head: string | null;
  /** The index is what was staged, as a tree. It is null during a conflict. */
  index: string | null;
  /** This fingerprint hashes every file but the task list. A check's pass holds for as long as it stays the same. */
  checkPrint: string;
  /** This fingerprint also leaves out notes such as `progress.txt`, the prompts and the signs, so only real work changes it. */
  workPrint: string;
  /** `exact` names the record, in the run's folder, of the bytes and modes that git did not store as on the disk. */
  exact?: string;
  /** Submodules and nested repositories are listed by path. One that the agent has made is null. */
  nested?: Record<string, NestedSnapshot | null> | undefined;
}

export interface NestedSnapshot {
  /** The objects of this snapshot are in the nested repository. */
  files: Snapshot;
  /** The branch is the full ref that the repository's HEAD is on. */
  branch: string | null;
  isSubmodule: boolean;
  /** This fingerprint goes into those of the snapshot that holds the repository. */
  print: string;
}

export type Job =
  | { kind: "task"; task: string }
  /** A follow-up works on a problem of the pull request's: a failed CI job, review comments or a conflict. */
  | { kind: "follow-up"; title: string }
  | { kind: "pick" | "prompt" | "repair" };

/** Either the service answered that it is overloaded, broken or rate-limited, or it could not be reached. */
export type OutageCause = "service" | "network";

export type Failure =
  /** At a limit that `isVoluntary`, the vendor would have gone on, and Ralph stopped the call to spare a subscription. */
  | { kind: "limit"; message: string; resetsAt: number; isVoluntary?: true }
  /**
   * The kind `passing` means a transient fault, so the call is tried again. One with no `outage` is a crash, or a fault
   * that Ralph does not know. The service may have asked for no request before `retryAt`.
   */
  | { kind: "passing"; message: string; outage?: OutageCause; retryAt?: number }
  | { kind: "fatal"; message: string; fix: string; isOutOfCredit?: true };

export interface Reply {
  /** Signals are read only from the agent's final message. */
  message: string;
  /** If the message has been cut short, the signals were read beforehand from the whole of it. */
  signals?: Signals;
  failure: Failure | null;
  /** Each command or tool that the agent was denied is given as the `--allow` rule that would permit it. */
  denied: string[];
  /** The agent last reported these windows of its subscription. */
  windows?: UsageWindow[];
}

export type Cutoff = "timeout" | "idle-timeout" | "cancel";

export interface Wait {
  until: number;
  cause: "delay" | "tick" | "issues" | "pull-request" | "back-off" | "usage-limit";
  /** The reason says why no agent can be called. */
  reason?: string;
  /** The wait is for the end of an outage, which began at this time. */
  outageSince?: number;
}

/** The views use these facts to say who does the work and who pays. */
export interface AgentInfo {
  label: string;
  billing: string;
  reportsCost: boolean;
  /** The agent does not get these credentials of Ralph's environment. */
  withheld?: string[];
  /** A conversation is given when the work is done inside a Claude Code session, which Ralph did not start. */
  conversation?: Conversation;
}

/** A conversation is a Claude Code session, with the process that holds it. */
export interface Conversation {
  id: string;
  pid: number;
  started: string;
}

/** A fact is what the journal stores. With a `lane`, it happened in that lane's worktree, not on the run's branch. */
export type Fact = { lane?: number } & FactBody;

type FactBody =
  /** A run on Temporal takes the project's `lessons` with it, since its workers cannot read them. */
  | {
      type: "run-started";
      format: number;
      runId: string;
      input: Input;
      settings: Settings;
      agent: AgentInfo;
      lessons?: Lesson[];
    }
  | { type: "run-paused" }
  /** With `callsNoAgent`, the run does what it can without an agent, and then ends. */
  | { type: "run-resumed"; settings: Settings; agent: AgentInfo; callsNoAgent?: true }
  | { type: "run-interrupted"; diedAt: number | null }
  | ({ type: "run-ended"; verified: boolean } & Ending)
  /** This event records a baseline: a snapshot of the project, with the checks' results before an agent works. */
  | {
      type: "surveyed";
      files: Snapshot;
      idlePrint: string;
      accepted: Accepted;
      projectChecks: string[];
      gates?: GateSpec[];
      /** From here on, the reflog tells the agent's commits from a person's. */
      marksCommits?: boolean;
    }
  /** `closed` gives tasks the closings that they had at another point of this run, or in an earlier run. */
  | ({ type: "tasks-changed"; closed?: Closing[] } & TaskChanges)
  | {
      type: "iteration-started";
      iteration: number;
      job: Job;
      folder: string;
      /** The agent is given only if it is not the run's own. */
      agent?: AgentChoice;
      /** The notes in the iteration's prompt are given by their ids. */
      notes?: string[];
      /** On Temporal, this worker runs the iteration. */
      worker?: string;
      /** No agent is called, since the iteration restores this work, which a person has approved. */
      restores?: RefusedWork;
      /** No agent is called, since the iteration repeats claims that a stop kept from being judged. */
      repeats?: true;
    }
  | { type: "agent-usage"; iteration: number; usage: Usage }
  | ({ type: "agent-finished"; iteration: number } & CallResult)
  /** In this event, nothing has refused the work so far, and it waits for a gate of the attempt phase. */
  | { type: "iteration-examined"; iteration: number; evidence: Evidence }
  /** `role` is a gate's id. `agent` is as the settings have it, for its usage limit, and `model` is what it runs on. */
  | { type: "opinion-asked"; iteration: number; role: string; agent: AgentChoice; model: string | null; folder: string }
  | { type: "opinion-usage"; iteration: number; usage: Usage }
  /**
   * There is no opinion when the call failed, or when its answer is unreadable for the first time. The agent is then
   * asked again, unless the call `isFinal`.
   */
  | ({ type: "opinion-given"; iteration: number; role: string; opinion: Opinion | null; isFinal?: true } & CallResult)
  /** The run has written these files, and its commit may lack them. The list replaces the last one. */
  | { type: "files-left-out"; files: LeftOutFile[] }
  /** The checks ran on a clean checkout of the commit, unless that turned out to lack nothing. */
  | { type: "commit-checked"; checks: CheckResult[]; lacking: LeftOutFile[] }
  | { type: "hidden-checked"; checks: CheckResult[] }
  /** This event stores the result of any gate that has no event of its own. */
  | { type: "gate-checked"; gate: string; result: GateResult }
  | { type: "iteration-assessed"; iteration: number; evidence: Evidence; verdict: Verdict }
  /** The planner's parts join the verdict. There are none if the task stays whole, and null if no answer came. */
  | { type: "split-decided"; iteration: number; parts: Part[] | null }
  | ({ type: "iteration-landed"; iteration: number } & Landing)
  | { type: "iteration-abandoned"; iteration: number; files: Snapshot }
  | Mail
  /** Only a person can move the run on, so its clock stands still. */
  | { type: "person-awaited" }
  | { type: "rejection-undone"; iteration: number; files: Snapshot; shelf: string }
  /** Approved work could not be put back in the files. The notice before this event says why. */
  | { type: "restore-failed"; task: string | null }
  /** On Temporal, the unaccepted work is on another worker's machine, so the run goes on from the accepted files. */
  | { type: "work-dropped" }
  /** On Temporal, a worker stores what the run owes to the tracker and the remote, for the worker that takes over. */
  | { type: "sync-saved"; records: Record<string, unknown> }
  /** The user's commits or edits to the task list have been brought into the run's worktree. */
  | { type: "project-edited" }
  /** The run has learnt or done something on the pull request of this branch. `note` says so, if it is news. */
  | { type: "pull-request-changed"; branch: string; changes: Partial<FollowedPull>; move?: BranchMove; note?: string }
  | { type: "lane-assigned"; task: string }
  /** The lane's worktree is at the tip, with the task's earlier work on top if that was `restored`. */
  | { type: "lane-ready"; files: Snapshot; restored: boolean }
  /** The lane gives its task back unfinished. `shelf` holds what it had done. */
  | { type: "lane-released"; shelf: string | null }
  | { type: "merge-started"; iterations: number[]; folder: string }
  | { type: "merge-assessed"; verdict: MergeVerdict }
  /** `iterations` are those that the result applies to, which may be fewer than the merge began with. */
  | { type: "merge-ended"; result: MergeVerdict["result"] | "abandoned"; iterations: number[] }
  /** A user's hook ran, and `files` is the new snapshot. If `touched` is set, the checks must run again. */
  | { type: "hook-ran"; hook: HookName; touched: boolean; files: Snapshot }
  | ({ type: "wait-started" } & Wait)
  | { type: "wait-ended" }
  | { type: "machine-slept"; ms: number }
  | {
      type: "rolled-back";
      to: number | "undo" | TaskRollback;
      /** An undo brings back the wait for an approval, together with the work that it was for. */
      held?: PendingApproval | null;
      attention?: AttentionNote[] | undefined;
      saved: Snapshot;
      paths: string[];
      /** These paths went back in git alone, and their files were left as they were. */
      inGitOnly?: string[];
      files: Snapshot;
      accepted: Accepted;
      /** This folder has copies of the files that the rollback replaced. */
      kept?: string;
      /** The rollback moved these paths out of its way. */
      moved?: { from: string; to: string }[];
    }
  /** A person wants a task done again, with their `text`. `shelf` shows the work that was taken out, if any was. */
  | ({
      type: "redo-requested";
      task: string;
      text: string;
      shelf: string | null;
      isInPlace: boolean;
      only: string[];
    } & Relatives)
  /**
   * The summary repeats a notice that is `lasting`. After one that `unverifies`, the run is not called verified.
   * `leftOut` replaces the list of detected checks that cannot run.
   */
  | { type: "notice"; text: string; lasting?: true; unverifies?: true; leftOut?: LeftOutCheck[] };

export interface CallResult {
  reply: Reply;
  usage: Usage;
  cutoff: Cutoff | null;
  ms: number;
  /** The agent's tool events show that it wrote these, of the files that a person may edit during a run. */
  wrote: string[];
}

/** An activity is what an agent is doing, in terms that every agent shares. */
export type Activity =
  | { kind: "text" | "stderr"; text: string }
  /** With `shell`, the detail is a shell command. `writes` has the files that it edits, creates or deletes. */
  | { kind: "tool"; name: string; detail: string; shell?: true; writes?: string[] }
  | { kind: "tool-result"; text: string; failed: boolean };

/** Progress is shown to whoever is watching as it happens, and is not stored in the journal. */
export type Progress = { lane?: number } & (
  | { type: "agent-activity"; iteration: number; activity: Activity; isTail?: true }
  /** With `inCopy`, a gate runs the check in a scratch copy of the project, and no `check-finished` follows. */
  | { type: "check-started"; command: string; again: boolean; inCopy?: true; onCommit?: true }
  | { type: "check-finished"; result: CheckResult }
  | { type: "setup-started"; command: string }
);

/** `at` is in milliseconds since 1970. */
export type JournalEvent = Fact & { at: number };
export type RunEvent = (Fact | Progress) & { at: number };
export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
