import { UsageError } from "../core/errors.ts";
import { projectOf, ralphHome } from "../journal/home.ts";
import { findRun, type StoredRun } from "../journal/runs.ts";
import { findRoot } from "../workspace/repository.ts";

/** The git work tree that the command was typed in, and the folder that holds its runs. */
export async function currentProject(): Promise<{ root: string; project: string }> {
  const root = await findRoot(process.cwd(), process.env);
  return { root, project: projectOf(ralphHome(process.env), root) };
}

export async function currentRun(runId?: string): Promise<StoredRun> {
  return findRun((await currentProject()).project, runId);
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
  return { run: await currentRun(names[0]), iteration: numbers[0] === undefined ? null : Number(numbers[0]) };
}
