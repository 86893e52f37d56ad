import type { Measure } from "./measures.ts";
import type { Setting } from "./setting-kinds.ts";
import type { HOOKS, SETTINGS } from "./setting-table.ts";
import type { PromiseRule } from "./signals.ts";

/** Matches a host on this machine, and captures its port if it has one. */
export const LOOPBACK_HOST = /^(?:localhost|127\.0\.0\.1|\[::1\])(?::(\d+))?$/i;

export interface AgentChoice {
  /** A name from the table of agents, or `cmd` or `acp` with a shell command. */
  name: string;
  model: string | null;
  command: string | null;
}

/** Where notifications go. Its address or command is kept apart, under `key`, because settings are printed. */
export interface NotifyTarget {
  /** For a `webhook`, the address says which service it is. */
  kind: "desktop" | "cmd" | "webhook" | "json" | "slack" | "discord" | "ntfy";
  key: string;
  /** The environment variable that holds its address. */
  variable: string | null;
}

export type HookName = keyof typeof HOOKS;

type StoredRow = Extract<(typeof SETTINGS)[keyof typeof SETTINGS], { field: string }>;
type StoredValue<Row extends Setting> =
  ReturnType<Row["store"]> | (Row extends { default: string } ? never : Row["unset"]);
type StoredFields = { [Row in StoredRow as Row["field"]]: StoredValue<Row> };

/**
 * What a run was told to do: the `field` of each row in `setting-table.ts`, and the few fields below, which no single
 * row fills. In every limit and timeout, 0 means none. Globs are relative to `Input.cwd`.
 */
export interface Settings extends StoredFields {
  agent: AgentChoice;
  /** Whether a named agent gets the default level of confinement when `sandbox`, the strict level, is off. */
  confine: boolean;
  /** Why the agent cannot have that level here, and what would enable it. Ralph finds this anew at each start. */
  unconfinedBecause: string | null;
  measures: Measure[];
  /** The shell command of each hook. */
  hooks: Record<HookName, string | null>;
}

/** An issue tracker, and which of its issues are the tasks. */
export interface TrackerChoice {
  /** A name from the table of trackers, or `custom` for a library user's source, whose own name is in `project`. */
  name: string;
  /** The repository that has the issues, as `OWNER/NAME`, if the tracker is part of a forge. */
  repo: string | null;
  /** The other fields hold the values of the options that the trackers declare. */
  [filter: string]: unknown;
}

/** Where a run on Temporal is, and how its workers behave. */
export interface Cluster {
  address: string;
  namespace: string;
  taskQueue: string;
  /** The git remote. Its `url` has no password, and its `name` is for advice to a person. */
  remote: { name: string; url: string };
  /** A worker that is silent for this long is taken for dead. */
  heartbeatMs: number;
  /** Logs stay on the workers. */
  localLogs: boolean;
}

/** Where the work is described. Files are named relative to `cwd`. */
export interface Input {
  /** The top of the user's git work tree. */
  root: string;
  /** Where the run was started: `root`, or a folder in it. */
  cwd: string;
  promptText: string | null;
  promptFile: string | null;
  /** A condition in plain words, which a judge must find met. */
  goal: string | null;
  tasksFile: string | null;
  /** Where the tasks come from, if not from a file. */
  tracker: TrackerChoice | null;
  processFile: string | null;
  rulesFiles: string[];
  signsFile: string | null;
  promise: PromiseRule;
  /** The languages and build tools found at the start. A new project has none. */
  stacks: string[];
  /** There was no task list, or a free-form one, so only the promise can say that the work is over. */
  endsOnPromise: boolean;
  /** The run began with several lanes, so its work goes through the merge queue. */
  parallel: boolean;
  /** The branch that was checked out in `root` at the start. It is null if there was none, or if that is not known. */
  branch: string | null;
  /** HEAD was detached at the start. */
  detached?: true;
  /** This is null for a run on this machine. */
  temporal: Cluster | null;
}
