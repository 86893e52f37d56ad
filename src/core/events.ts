import type { CheckResult } from "./checks.ts";
import type { GateResult, GateSpec, Opinion } from "./gates.ts";
import type { Objection, Placeholder } from "./guard.ts";
import type { LeftOutFile } from "./left-out.ts";
import type { AgentChoice, HookName, Input, Settings } from "./settings.ts";
import type { Signals } from "./signals.ts";
import type { Usage } from "./spend.ts";
import type { Block, Closing, TaskChanges } from "./tasks.ts";

/** Raise it, and migrate in `journal/upgrade.ts`, when an earlier Ralph would misread a journal. */
export const JOURNAL_FORMAT = 3;

export const EXIT_CODES = {
  complete: 0,
  "checks-failed": 1,
  "max-iterations": 2,
  budget: 3,
  stalled: 4,
  blocked: 5,
  "agent-error": 6,
  cancelled: 130,
} as const;

export type Outcome = keyof typeof EXIT_CODES;

export interface Ending {
  outcome: Outcome;
  reason: string;
  /** What the user should do now. */
  next: string;
}

/** The project's files at one moment, as git object ids. */
export interface Snapshot {
  tree: string;
  /** Null in a repository with no commit. */
  head: string | null;
  /** What was staged, as a tree. Null during a conflict. */
  index: string | null;
  /** Equal when every file but the task file is: a check's pass holds for it. */
  checkPrint: string;
  /** The same, with `progress.txt`, the prompts and the signs aside too: it changes only with real work. */
  workPrint: string;
  /** Names the record, in the run's folder, of the bytes and modes that the tree does not have as they were on disk. */
  exact?: string;
  /** The submodules and the repositories below the top, by path. One that the agent has made is null. */
  nested?: Record<string, NestedSnapshot | null> | undefined;
}

export interface NestedSnapshot {
  /** Its objects are in that repository. */
  files: Snapshot;
  /** The ref that its HEAD is on. */
  branch: string | null;
  isSubmodule: boolean;
  /** What it adds to the prints of the snapshot that holds it. */
  print: string;
}

/** The state that an iteration is judged against, and that shelving returns to. */
export interface Accepted {
  files: Snapshot;
  checks: CheckResult[];
  /** Paths of accepted work whose commit had to wait. */
  deferred: string[];
  /** What the run has left so far for a person to look at. */
  remarks?: Remarks;
}

export interface Remarks {
  /** Files in which tests that were there before have been changed or removed. */
  changedTests: string[];
  placeholders: Placeholder[];
  /** Tests that were green until accepted work broke them, as `--on-fail continue` allows. */
  brokenTests?: string[];
}

export type Job = { kind: "task"; task: string } | { kind: "pick" | "prompt" | "repair" };

export type Failure =
  | { kind: "limit"; message: string; resetsAt: number }
  | { kind: "passing"; message: string }
  | { kind: "fatal"; message: string; fix: string };

export interface Reply {
  /** The final message: the only place that signals are read from. */
  message: string;
  /** Given when the message has been cut short. They were read from the whole. */
  signals?: Signals;
  failure: Failure | null;
  /** For each command or tool that it was denied, the `--allow` rule that would permit it. */
  denied: string[];
}

export type Cutoff = "timeout" | "idle-timeout" | "cancel";

export interface Claims {
  /** The task that the iteration worked on: the assigned one, or the agent's pick. */
  subject: string | null;
  claimed: string[];
  /** The agent marked its task as blocked. */
  gaveUp: boolean;
  /** Tasks that it dropped, blocked or made optional. */
  evaded: string[];
}

/** Everything that a verdict rests on. */
export interface Evidence {
  files: Snapshot;
  /** The work print, with the text of the task list but not its marks. */
  idlePrint: string;
  signals: Signals;
  claims: Claims;
  projectChecks: string[];
  checks: CheckResult[];
  /** The commit, when a git hook refused it. */
  hook: CheckResult | null;
  /** What the guard found. It is undone in `files`. */
  objections: Objection[];
  /** As they would be if this work were accepted. */
  remarks: Remarks;
  review: Opinion | null;
  /** The results of the attempt phase's other gates, by their ids. `gateResultsIn` reads these with `review`. */
  gateResults?: Record<string, GateResult>;
  /** In a lane: what its agents wrote that no merge will have. */
  leftOut?: LeftOutFile[];
}

export interface Refusal {
  cause: "regression" | "task-check" | "hook" | "guard" | "review" | "conflict" | "person";
  /** The check that failed, if one did. */
  command: string | null;
  reason: string;
}

export interface Verdict {
  /** Work with none may still be shelved, as when its task is blocked: see `isAccepted`. */
  refusals: Refusal[];
  /** Real work differs from the last accepted state. */
  changed: boolean;
  idle: boolean;
  closed: Closing[];
  /** Claims that close nothing, and are undone in the task list. */
  returned: string[];
  block: Omit<Block, "shelf"> | null;
  shelve: boolean;
  /** The promise was given, and every check passes. */
  promised: boolean;
  /** The run ends once this iteration has landed. */
  halt: Ending | null;
}

export interface Wait {
  until: number;
  cause: "delay" | "tick" | "issues" | "back-off" | "usage-limit";
}

/** Who does the work and who pays, for people to read. */
export interface AgentInfo {
  label: string;
  billing: string;
  reportsCost: boolean;
  /** The names of the credentials in Ralph's environment that the agent does not get. */
  withheld?: string[];
  /** Set when the work is done inside a Claude Code session, which Ralph did not start. */
  conversation?: Conversation;
}

/** A Claude Code session, and the process that holds it. */
export interface Conversation {
  id: string;
  pid: number;
  started: string;
}

/** What a person sends to a run. Its `id` lets it be read twice and count once. `iteration` says what it replies to. */
export type Mail = { id: string } & (
  | { type: "person-told"; text: string }
  | { type: "person-answered"; iteration: number; text: string }
  | { type: "person-approved"; iteration: number }
  | { type: "person-rejected"; iteration: number; text: string }
  | { type: "task-released"; task: string }
);

/** The verdict on a batch of queued work, merged with the tip. */
export type MergeVerdict =
  | {
      result: "landed";
      /** For each iteration of the batch that lands, in order. One that changed nothing has no commit. */
      commits: { iteration: number; commit: string | null }[];
      accepted: Accepted;
      projectChecks: string[];
      idlePrint: string;
    }
  | {
      /** A batch is `split`, to find the change at fault. That one is `returned` to be done again. */
      result: "split" | "returned";
      iterations: number[];
      refusals: Refusal[];
      checks: CheckResult[];
      /** The files in conflict. */
      paths: string[];
      /** The ref that holds returned work. */
      shelf: string | null;
    };

/** What the journal stores. With a `lane`, it happened in that lane's worktree, and not on the run's branch. */
export type Fact = { lane?: number } & Happening;

type Happening =
  | { type: "run-started"; format: number; runId: string; input: Input; settings: Settings; agent: AgentInfo }
  | { type: "run-paused" }
  | { type: "run-resumed"; settings: Settings; agent: AgentInfo }
  | { type: "run-interrupted"; diedAt: number | null }
  | ({ type: "run-ended"; verified: boolean } & Ending)
  | {
      type: "surveyed";
      files: Snapshot;
      idlePrint: string;
      accepted: Accepted;
      projectChecks: string[];
      gates?: GateSpec[];
    }
  | ({ type: "tasks-changed" } & TaskChanges)
  | {
      type: "iteration-started";
      iteration: number;
      job: Job;
      folder: string;
      /** Given when it is not the run's own. */
      agent?: AgentChoice;
      /** The ids of the notes in its prompt. */
      notes?: string[];
      /** On Temporal, who serves it. */
      worker?: string;
    }
  | { type: "agent-usage"; iteration: number; usage: Usage }
  | ({ type: "agent-finished"; iteration: number } & CallResult)
  /** All is in order but for the review. */
  | { type: "iteration-examined"; iteration: number; evidence: Evidence }
  /** `agent` is as the settings have it, and is whom a usage limit holds back. `model` is what it runs on. */
  | { type: "opinion-asked"; iteration: number; role: string; agent: AgentChoice; model: string | null; folder: string }
  | { type: "opinion-usage"; iteration: number; usage: Usage }
  /** There is no opinion when the call failed, or when its answer is unreadable for the first time. */
  | ({ type: "opinion-given"; iteration: number; role: string; opinion: Opinion | null } & CallResult)
  /** What the run has written and its commit may lack. It replaces the last such list. */
  | { type: "files-left-out"; files: LeftOutFile[] }
  /** The checks ran on a clean checkout of the commit, unless it turned out to lack nothing. */
  | { type: "commit-checked"; checks: CheckResult[]; lacking: LeftOutFile[] }
  | { type: "hidden-checked"; checks: CheckResult[] }
  /** The result of a gate that has no event of its own. */
  | { type: "gate-checked"; gate: string; result: GateResult }
  | { type: "iteration-assessed"; iteration: number; evidence: Evidence; verdict: Verdict }
  | ({ type: "iteration-landed"; iteration: number } & Landing)
  | { type: "iteration-abandoned"; iteration: number; files: Snapshot }
  | Mail
  /** Nothing but a person can move the run on, and its clock stands still. */
  | { type: "person-awaited" }
  | { type: "rejection-undone"; iteration: number; files: Snapshot; shelf: string }
  /** On Temporal: the unaccepted work is on another worker's machine, so the run goes on from the accepted files. */
  | { type: "work-dropped" }
  /** On Temporal, a worker stores what the run owes to the tracker and the remote, for the worker that takes over. */
  | { type: "sync-saved"; records: Record<string, unknown> }
  /** The user's commits or edits to the task list have been brought into the run's worktree. */
  | { type: "project-edited" }
  | { type: "lane-assigned"; task: string }
  /** Its worktree is at the tip, with the task's earlier work on top if that was `restored`. */
  | { type: "lane-ready"; files: Snapshot; restored: boolean }
  /** It gives its task back unfinished. `shelf` holds what it had done. */
  | { type: "lane-released"; shelf: string | null }
  | { type: "merge-started"; iterations: number[]; folder: string }
  | { type: "merge-assessed"; verdict: MergeVerdict }
  /** `iterations` are those that the result is about. */
  | { type: "merge-ended"; result: MergeVerdict["result"] | "abandoned"; iterations: number[] }
  /** `touched` is whether the project may differ from when the checks last ran. `files` replaces what the run left. */
  | { type: "hook-ran"; hook: HookName; touched: boolean; files: Snapshot }
  | ({ type: "wait-started" } & Wait)
  | { type: "wait-ended" }
  | { type: "machine-slept"; ms: number }
  | {
      type: "rolled-back";
      to: number | "undo";
      saved: Snapshot;
      paths: string[];
      files: Snapshot;
      accepted: Accepted;
      /** The folder with copies of the files that it replaced. */
      kept?: string;
      /** What it moved out of the way. */
      moved?: { from: string; to: string }[];
    }
  /** One that is `lasting` is repeated in the summary. */
  | { type: "notice"; text: string; lasting?: true; unverifies?: true };

export interface CallResult {
  reply: Reply;
  usage: Usage;
  cutoff: Cutoff | null;
  ms: number;
  /** The files that a person may tune and that the agent's tool events show it wrote. */
  wrote: string[];
}

export interface Landing {
  files: Snapshot;
  commit: string | null;
  shelf: string | null;
  deferred: string[];
}

/** What an agent is doing, in words that every agent shares. */
export type Activity =
  | { kind: "text" | "stderr"; text: string }
  /** With `shell`, the detail is a shell command. `writes` has the files that it edits, creates or deletes. */
  | { kind: "tool"; name: string; detail: string; shell?: true; writes?: string[] }
  | { kind: "tool-result"; text: string; failed: boolean };

/** Told to whoever is watching as it happens. The journal has no need of it. */
export type Progress = { lane?: number } & (
  | { type: "agent-activity"; iteration: number; activity: Activity; isTail?: true }
  /** `inCopy` is for the guard, which tries earlier tests in a copy of the project. It gets no `check-finished`. */
  | { type: "check-started"; command: string; again: boolean; inCopy?: true; onCommit?: true }
  | { type: "check-finished"; result: CheckResult }
  | { type: "setup-started"; command: string }
);

/** `at` is in milliseconds since 1970. */
export type JournalEvent = Fact & { at: number };
export type RunEvent = (Fact | Progress) & { at: number };
export type EventOf<Type extends RunEvent["type"]> = Extract<RunEvent, { type: Type }>;
