// A worktree gets copies of the user's uncommitted instruction files, and of the untracked files that `--copy` names.
import { cpSync, existsSync, mkdirSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { hasWorktree } from "../../core/run-branch.ts";
import type { Input } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { statFile } from "../../system/files/inspect.ts";
import { untrackedPaths } from "../../system/git/default-excludes.ts";
import { Git } from "../../system/git/git.ts";
import type { Run } from "../context.ts";
import { CONFIG_FILE } from "../settings/config-file.ts";

/** Lists the files that say what the work is, as paths from the top of the work tree. */
export function instructionFiles(input: Input): string[] {
  const { root, cwd, promptFile, processFile, signsFile, tasksFile, rulesFiles } = input;
  const files = [promptFile, processFile, signsFile, tasksFile, ...rulesFiles, CONFIG_FILE].flatMap((file) =>
    file === null ? [] : resolve(cwd, file),
  );
  const paths = files.filter((file) => existsSync(file)).map((file) => relative(root, realpathSync(file)));
  return [...new Set(paths)].filter((path) => !path.startsWith("../"));
}

/** Lists the user's untracked files that `--copy` names, and git's hooks if those are untracked, as Husky's are. */
export async function chosenFiles(users: Git, { input, settings }: State): Promise<string[]> {
  const configured = (await users.ask(["config", "--get-all", "core.hooksPath"]))?.split("\n") ?? [];
  const hooks = configured.filter((path) => /^[^/~]/.test(path)).map((path) => join(input.root, path));
  const globs = [...settings.copy, ...hooks];
  if (globs.length === 0) return [];
  return (await untrackedPaths(users)).filter(pathMatcher(globs, input));
}

/** Copies the files that `ralph resume --copy` names after the worktree was made. Call it before a snapshot. */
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
