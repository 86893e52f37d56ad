import { UsageError } from "../../core/errors.ts";
import { liveRunId } from "../../store/lock.ts";
import { findRun, loadRun, type RunSummary, type StoredRun } from "../../store/runs.ts";
import { isOwnAgent } from "../../store/steer.ts";
import { findRoot } from "../../system/git/repository.ts";
import { projectOf, ralphHome } from "../../system/home.ts";

export interface Project {
  root: string;
  /** Ralph keeps the runs of the work tree at `root` in this folder. */
  project: string;
}

export async function currentProject(): Promise<Project> {
  const root = await findRoot(process.cwd(), process.env);
  return { root, project: projectOf(ralphHome(process.env), root) };
}

/** What a person leaves for later iterations and runs counts as the user's word, so the live run's agent may not. */
export function refuseOwnAgent(project: string, deed: string): void {
  const runId = liveRunId(project);
  if (runId && isOwnAgent(process.env, { runId }))
    throw new UsageError(`An agent cannot ${deed}.`, "That is for a person to do, from another terminal.");
}

/** Loads a run of this project. With `files`, it also fetches the snapshots and logs of a run on Temporal. */
export async function currentRun(runId?: string, { files = false } = {}): Promise<StoredRun> {
  const run = findRun((await currentProject()).project, runId);
  return (await refresh(run, { files })) ? loadRun(run.project, run.state.runId) : run;
}

/** Brings this machine's copy of a run on Temporal up to date. Resolves to false for a local run, or if that fails. */
export async function refresh(run: RunSummary, { files = false } = {}): Promise<boolean> {
  return run.state.input.temporal !== null && (await import("./temporal-sync.ts")).catchUp(run, { files });
}

/** Keeps this machine's copy of a run on Temporal up to date until `watch` ends. */
export async function whileRefreshing(
  run: RunSummary,
  watch: () => Promise<void>,
  say?: (text: string) => void,
): Promise<void> {
  const stop = run.state.input.temporal && run.holder && (await import("./temporal-sync.ts")).keepUp(run, say);
  await watch().finally(stop || null);
}

/** Reads `[run] [iteration]`, where either may be left out. */
export async function runAndIteration(args: string[]): Promise<{ run: StoredRun; iteration: number | null }> {
  const numbers = args.filter((arg) => /^\d+$/.test(arg));
  const names = args.filter((arg) => !numbers.includes(arg));
  if (numbers.length > 1 || names.length > 1) {
    throw new UsageError(
      `"${args.join(" ")}" is more than a run and an iteration.`,
      "Give one run's id, one iteration's number, or both.",
    );
  }
  return {
    run: await currentRun(names[0], { files: true }),
    iteration: numbers[0] === undefined ? null : Number(numbers[0]),
  };
}
