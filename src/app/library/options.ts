import type { Outcome, RunEvent } from "../../core/events.ts";
import type { Prover } from "../../core/proof.ts";
import type { OPTIONS, OptionName } from "../../engine/settings/options.ts";
import type { Agent, TaskSource } from "./interfaces.ts";

type Optional<T> = { [Key in keyof T]?: T[Key] | undefined };
type CamelCase<Name> = Name extends `${infer A}-${infer B}` ? `${A}${Capitalize<CamelCase<B>>}` : Name;
type Rows = typeof OPTIONS;

/** Derives the options from the flags of `ralph run`, in camel case, without the rows that match `Excluded`. */
type Flags<Excluded> = {
  [Name in Exclude<OptionName, "agent" | "tasks"> as Rows[Name] extends Excluded ? never : CamelCase<Name>]: Parameters<
    Rows[Name]["parse"]
  >[0];
};

interface CommonOptions {
  /** Give `NAME`, `NAME:MODEL`, `cmd:COMMAND`, `acp:COMMAND`, or an agent of your own. */
  agent: string | Agent;
  /** This may be any folder in the project. The default is this process's working folder. */
  cwd: string;
  /** The run and its programs get only this environment. The default is `process.env`. */
  env: Record<string, string | undefined>;
  /** Stops the run, which then resolves as `cancelled`. */
  signal: AbortSignal;
  /** Receives what `--json` prints, and is not awaited. If it fails, the run stops and rejects with that error. */
  onEvent: (event: RunEvent) => unknown;
}

/** Each flag of `ralph run` is an option, in camel case. An option wins over the project's `ralph.config.toml`. */
export interface RunOptions extends Optional<Flags<{ group: "Temporal" }> & CommonOptions> {
  prompt?: string | undefined;
  /** Give a task file, a tracker's name, `none`, or a source of your own. */
  tasks?: string | TaskSource | undefined;
}

/** Each flag of `ralph resume` is an option, in camel case. */
export interface ResumeOptions extends Optional<Flags<{ fixed: true }> & CommonOptions> {
  /** The default is the project's latest run. */
  runId?: string | undefined;
  /** Gives blocked tasks new attempts, however the run ended. */
  retry?: boolean | undefined;
  /** If the run began with a source of your own, pass it again. */
  tasks?: TaskSource | undefined;
}

export interface RunResult {
  runId: string;
  outcome: Outcome;
  /** `ralph run` would exit with this code. */
  exitCode: number;
  /** This is true if the run is complete, the checks pass on the final files, and each task has any proof it needs. */
  verified: boolean;
  /** Each closed task has an entry, whose `by` is empty if it is unproven. A null task stands for the prompt. */
  proofs: { task: string | null; by: Prover[] }[];
  reason: string;
  iterations: number;
  /** This adds up the calls whose cost is known. It is null if no cost is known. */
  costUsd: number | null;
}
