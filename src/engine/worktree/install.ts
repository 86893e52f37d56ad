import { rmSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { MachineError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { findInstall, type Install } from "../../gates/checks/installs.ts";
import { shellCheck } from "../../gates/checks/run-check.ts";
import { statFile } from "../../system/files/inspect.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import type { Run } from "../context.ts";
import { runAsCheck } from "../gates/checking.ts";

/** This file, among a work tree's own records, holds `Installed`. */
export const INSTALLED = "installed";

/** This record describes the last successful run of the set-up command, with the `--setup` setting at that time. */
interface Installed {
  setup: string | null;
  /** This fingerprint covers the command and the dependency files. */
  print: string;
  /** The command made these paths, such as `node_modules`, which no snapshot holds. */
  made: string[];
}

/**
 * Runs the set-up command, unless this worktree has had it for these dependencies and still has what it made. Call it
 * right after a snapshot. Resolves to its result if it fails.
 */
export async function tryToInstall(run: Run): Promise<CheckResult | null> {
  const { git } = run.snapshots;
  const { setup } = run.state.settings;
  const find = (): Promise<Install> => findInstall(git, run.cwd, setup);
  const { command, fingerprint } = await find();
  const last = readRecord<Installed>(recordOf(run));
  if (command === "" || (last?.print === fingerprint && last.made.every((path) => statFile(join(git.root, path)))))
    return null;
  rmSync(recordOf(run), { force: true });
  run.showProgress({ type: "setup-started", command });
  const results: CheckResult[] = [];
  await run.snapshots.whileChecking([], async () => {
    results.push(await runAsCheck(run, { command, program: shellCheck(command) }));
  });
  const failure = results.find(({ passed }) => !passed);
  if (failure) return failure;
  const installed = { setup, print: (await find()).fingerprint, made: await run.snapshots.authors.scan("user") };
  replaceFile(recordOf(run), JSON.stringify(installed));
  return null;
}

/** Gives a worktree its dependencies with the set-up command, if that is needed, and throws if it fails. */
export async function install(run: Run): Promise<void> {
  const failure = await tryToInstall(run);
  if (!failure) return;
  const cause = `The set-up of a worktree, \`${oneLine(failure.command, 100)}\`, ${failure.timedOut ? "timed out" : "failed"}`;
  throw new MachineError(
    `${cause}: ${oneLine(failure.excerpt, 300)}\nIts output is in ${join(run.folder, failure.log)}. --setup names another command, or none.`,
  );
}

/** Says whether the set-up has run with the command that is now chosen, which `ralph resume` can change. */
export function hasInstalled(run: Run): boolean {
  return readRecord<Installed>(recordOf(run))?.setup === run.state.settings.setup;
}

const recordOf = ({ own }: Run): string => join(own, INSTALLED);
