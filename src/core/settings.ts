import { type Bound, type Measure, measureKey } from "./measures.ts";
import type { Objective } from "./objective.ts";
import type { Setting } from "./setting-kinds.ts";
import type { HOOKS, SETTINGS } from "./setting-table.ts";
import type { PromiseRule } from "./signals.ts";

/** Matches a host on this machine, and captures its port if it has one. */
export const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d+))?$/i;

/** These are the levels of reasoning effort, from the least. An agent may take only some of them. */
export const EFFORTS = ["minimal", "low", "medium", "high", "xhigh", "max"] as const;
export type Effort = (typeof EFFORTS)[number];

export interface AgentChoice {
  /** The name is from the table of agents, or is `cmd` or `acp` for a shell command. */
  name: string;
  model: string | null;
  command: string | null;
  effort?: Effort;
  /** Only the main agent has these arguments from `--agent-arg`, and only its calls for work get them. */
  args?: string[];
}

/** A target receives notifications. Its address or command is kept apart, under `key`, because settings are printed. */
export interface NotifyTarget {
  /** For a `webhook`, the address says which service it is. */
  kind: "desktop" | "cmd" | "webhook" | "json" | "slack" | "discord" | "ntfy";
  key: string;
  /** If an environment variable holds the address, this field names it. */
  variable: string | null;
}

export type HookName = keyof typeof HOOKS;

type StoredRow = Extract<(typeof SETTINGS)[keyof typeof SETTINGS], { field: string }>;
type StoredValue<Row extends Setting> =
  ReturnType<Row["store"]> | (Row extends { default: string } ? never : Row["unset"]);
type StoredFields = { [Row in StoredRow as Row["field"]]: StoredValue<Row> };

/**
 * The settings have the `field` of each row in `setting-table.ts`, and the few fields below, which no single row fills.
 * In every limit and timeout, 0 means none. Globs are relative to `Input.cwd`.
 */
export interface Settings extends StoredFields {
  agent: AgentChoice;
  /** If `confine` is on, a named agent gets the default level of confinement even when `sandbox` is off. */
  confine: boolean;
  /** This text says why that level cannot work here, and what would enable it. Ralph finds it anew at each start. */
  unconfinedBecause: string | null;
  measures: Measure[];
  hooks: Record<HookName, string | null>;
}

/** The choice names an issue tracker, and says which of its issues are the tasks. */
export interface TrackerChoice {
  /** The name is from the table of trackers, or is `custom` for a library user's source, which `project` then names. */
  name: string;
  /** If the tracker is part of a forge, the issues are in this repository, given as `OWNER/NAME`. */
  repo: string | null;
  /** The other fields hold the values of the options that the trackers declare. */
  [filter: string]: unknown;
}

/** A cluster says where a run on Temporal is, and how its workers behave. */
export interface Cluster {
  address: string;
  namespace: string;
  taskQueue: string;
  /** The git remote's `url` has no password, and its `name` is for advice to a person. */
  remote: { name: string; url: string };
  /** A worker that is silent for this long is taken for dead. */
  heartbeatMs: number;
  /** Logs stay on the workers. */
  localLogs: boolean;
}

/** A final check may take this many times as long as another, since a suite is made one for being slow. */
const FINAL_CHECK_TIMES = 4;

/**
 * Returns the commands that run after each iteration, followed by the keys of the measures. A plan's validation commands
 * join any others, but not under `--no-checks`. A command that is a final check runs only as that.
 */
export function chooseChecks({ input, settings }: { input: Input; settings: Settings }, detected: string[]): string[] {
  const { checks, finalChecks, measures } = settings;
  // The bound of an objective is where the run ends, and no check.
  const keys = measures.filter(({ name }) => name !== input.objective?.measure.name).map(measureKey);
  const commands = new Set(checks?.length === 0 ? [] : [...(checks ?? detected), ...(input.plan?.checks ?? [])]);
  return [...[...commands].filter((command) => !keys.includes(command) && !finalChecks.includes(command)), ...keys];
}

export function timeLimitOf(command: string, { checkTimeoutMs, finalChecks }: Settings): number {
  return checkTimeoutMs * (finalChecks.includes(command) ? FINAL_CHECK_TIMES : 1);
}

/** Ralph reads these from a plan once, at the start, so that no edit of an agent's can change them. */
export interface PinnedPlan {
  /** The checks are the plan's validation commands. */
  checks?: string[];
  /** The whole plan must meet these criteria once its tasks are done. */
  criteria?: string[];
  /** The file holds a list for each of Task Master's tags, and this tag is the active one. */
  tag?: string;
  /** The plan's last task may move it to a folder such as `completed/`, which had no file of its name. */
  mayMove?: true;
}

/** The input says where the work is described. Its files are named relative to `cwd`. */
export interface Input {
  /** `root` is the top of the user's git work tree, and `cwd` is the folder in it where the run was started. */
  root: string;
  cwd: string;
  promptText: string | null;
  promptFile: string | null;
  /** The goal is a condition in plain words, which a judge must find met. */
  goal: string | null;
  objective?: Objective;
  tasksFile: string | null;
  plan?: PinnedPlan;
  tracker: TrackerChoice | null;
  processFile: string | null;
  rulesFiles: string[];
  signsFile: string | null;
  promise: PromiseRule;
  /** The prompt and the goal stated these bounds when the run began. */
  bounds?: Bound[];
  /** The stacks are the languages and build tools that were found at the start. A new project has none. */
  stacks: string[];
  /** There was no task list, or a free-form one, so only the promise can say that the work is over. */
  endsOnPromise: boolean;
  /** The run began with several lanes, so its work goes through the merge queue. */
  parallel: boolean;
  /** This branch was checked out in `root` at the start. It is null if none was, or if that is not known. */
  branch: string | null;
  /** Under `--from-pr`, the run began on this commit, which may be the work of someone with no write access. */
  pullRequest?: { head: string; isStrangers: boolean };
  /** HEAD was detached at the start. */
  detached?: true;
  temporal: Cluster | null;
}
