// What a new worktree lacks: the user's uncommitted instructions, ignored files, and dependencies.

import { cpSync, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { findInstall, type Install } from "../checks/installs.ts";
import { shellCheck } from "../checks/run-check.ts";
import type { CheckResult } from "../core/checks.ts";
import { MachineError } from "../core/errors.ts";
import { hasWorktree } from "../core/run-branch.ts";
import type { Input } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import { oneLine } from "../core/text.ts";
import { readRecord } from "../journal/record.ts";
import { CONFIG_FILE } from "../settings/config-file.ts";
import { Git } from "../workspace/git.ts";
import { pathMatcher } from "../workspace/globs.ts";
import { statFile } from "../workspace/left-out.ts";
import { replaceFile } from "../workspace/replace-file.ts";
import { untrackedPaths } from "../workspace/secret-files.ts";
import { runAsCheck } from "./checking.ts";
import type { Run } from "./context.ts";

/** The files that say what the work is, from the top of the work tree. */
export function instructionFiles(input: Input): string[] {
  const { root, cwd, promptFile, processFile, signsFile, tasksFile, rulesFiles } = input;
  const files = [promptFile, processFile, signsFile, tasksFile, ...rulesFiles, CONFIG_FILE].flatMap((file) =>
    file === null ? [] : resolve(cwd, file),
  );
  const paths = files.filter((file) => existsSync(file)).map((file) => relative(root, realpathSync(file)));
  return [...new Set(paths)].filter((path) => !path.startsWith("../"));
}

/** The untracked files of the user's that `--copy` names, and git's hooks if they are such files, as Husky's are. */
export async function chosenFiles(users: Git, { input, settings }: State): Promise<string[]> {
  const configured = (await users.ask(["config", "--get-all", "core.hooksPath"]))?.split("\n") ?? [];
  const hooks = configured.filter((path) => /^[^/~]/.test(path)).map((path) => join(input.root, path));
  const globs = [...settings.copy, ...hooks];
  if (globs.length === 0) return [];
  return (await untrackedPaths(users)).filter(pathMatcher(globs, input));
}

/** `resume` can add to `--copy`, when the worktree is already made. Call it before a snapshot. */
export async function copyChosen({ state, snapshots: { git } }: Run): Promise<void> {
  if (!hasWorktree(state) || state.settings.copy.length === 0) return;
  copyInto(git.root, state, await chosenFiles(new Git(state.input.root, git.env), state));
}

export function copyInto(root: string, { input }: State, paths: string[], { overwrite = false } = {}): void {
  for (const path of paths) {
    if (existsSync(join(input.root, path)) && (overwrite || !statFile(join(root, path))))
      cpSync(join(input.root, path), join(root, path), { recursive: true, dereference: true });
  }
  mkdirSync(join(root, relative(input.root, input.cwd)), { recursive: true });
}

/** What the set-up last ran for, and what no snapshot had once it was done. */
interface Installed {
  /** As in the settings. */
  setup: string | null;
  print: string;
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
  const { command, print } = await find();
  const last = readRecord<Installed>(recordOf(run));
  if (command === "" || (last?.print === print && last.made.every((path) => statFile(join(git.root, path)))))
    return null;
  forgetInstall(run);
  run.tell({ type: "setup-started", command });
  const results: CheckResult[] = [];
  await run.snapshots.whileChecking([], async () => {
    results.push(await runAsCheck(run, command, shellCheck(command)));
  });
  const failure = results.find(({ passed }) => !passed);
  if (!failure)
    replaceFile(
      recordOf(run),
      JSON.stringify({ setup, print: (await find()).print, made: await run.snapshots.unseen() }),
    );
  return failure ?? null;
}

export async function install(run: Run): Promise<void> {
  const failure = await tryToInstall(run);
  if (!failure) return;
  const cause = `The set-up of a worktree, \`${oneLine(failure.command, 100)}\`, ${failure.timedOut ? "timed out" : "failed"}`;
  throw new MachineError(
    `${cause}: ${oneLine(failure.excerpt, 300)}\nIts output is in ${join(run.folder, failure.log)}. --setup names another command, or none.`,
  );
}

/** By the command that is now chosen: `resume` can name another. */
export function hasInstalled(run: Run): boolean {
  return readRecord<Installed>(recordOf(run))?.setup === run.state.settings.setup;
}

export function forgetInstall(run: Run): void {
  rmSync(recordOf(run), { force: true });
}

const recordOf = ({ own }: Run): string => join(own, "installed");
