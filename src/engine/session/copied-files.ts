// What a worktree gets a copy of from the user's folder: uncommitted instructions, and chosen files that git ignores.
import { cpSync, existsSync, mkdirSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { hasWorktree } from "../../core/run-branch.ts";
import type { Input } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import { Git } from "../../system/git/git.ts";
import { pathMatcher } from "../../system/git/globs.ts";
import { statFile } from "../../system/git/left-out.ts";
import { untrackedPaths } from "../../system/git/secret-files.ts";
import type { Run } from "../context.ts";
import { CONFIG_FILE } from "../settings/config-file.ts";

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
