import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, relative } from "node:path";
import { runBranch } from "../../core/run-branch.ts";
import type { State } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { isWithin } from "../../system/files/paths.ts";
import { addWorktree, isWorktree, removeWorktree, uncommittedPaths } from "../../system/git/checkouts/worktrees.ts";
import { Git, PATHSPECS_ON_STDIN, pathspecs } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import {
  LIST_BACKUP,
  laneFolder,
  listFolder,
  makePrivateFolder,
  worktreeOf,
  worktreesFolder,
} from "../../system/home.ts";
import { listFilesOf } from "../../tasks/list-files.ts";
import type { Run } from "../context.ts";
import { chosenFiles, copyInto, instructionFiles } from "./copied-files.ts";
import { INSTALLED } from "./install.ts";
import { keepWorktreeFiles } from "./unsaved-files.ts";

/** This file is written last, so that a worktree which a crash left half made is made again. */
export const READY = "worktree-ready";

/** Clears the records of a worktree that is about to be made anew. */
export function forgetWorktree(own: string): void {
  for (const name of [READY, "git", INSTALLED]) rmSync(join(own, name), { recursive: true, force: true });
}

/** Makes the worktree if it is not there, with the files as the run last left them. Resolves to whether it did. */
export async function openWorktree(users: Git, run: Pick<Run, "state" | "record" | "folder">): Promise<boolean> {
  const { state, folder } = run;
  const { input, files } = state;
  makePrivateFolder(worktreesFolder(folder));
  const root = worktreeOf(folder);
  if (isWorktree(root) && existsSync(join(folder, READY))) return false;
  await keepWorktreeFiles({ git: new Git(root, users.env), own: folder }, folder, users.root);
  forgetWorktree(folder);

  const branch = runBranch(state.runId);
  if ((await users.resolve(`refs/heads/${branch}`)) === null)
    await users.run(["branch", "--no-track", branch, await startingPoint(users, state)]);
  await addWorktree(users, root, branch);
  const git = new Git(root, users.env);
  await git.run(["reset", "--quiet", "--hard"]);
  const uncommitted = files ? await git.changedPaths(files.head, files.tree) : [];
  if (uncommitted.length > 0) {
    const options = ["--worktree", ...PATHSPECS_ON_STDIN];
    await git.run(["restore", `--source=${files?.tree}`, ...options], { input: pathspecs(uncommitted) });
  }

  const chosen = await chosenFiles(users, state);
  copyInto(root, state, [...instructionFiles(input), ...chosen], { overwrite: !files });
  const backup = join(folder, LIST_BACKUP);
  if (files && existsSync(backup))
    listFilesOf(input, join(root, relative(input.root, input.cwd)))?.write(readFileSync(backup, "utf8"));
  if (!files) for (const text of await describeOmissions(users, state, chosen)) run.record({ type: "notice", text });
  writeFileSync(join(folder, READY), "");
  return true;
}

/** Resolves to the removed branch's last tip, or to the user's last commit. An empty repository gets a first commit. */
async function startingPoint(users: Git, { runId, files, input }: State): Promise<string> {
  const known =
    (await users.resolve(refs.tip(runId))) ?? files?.head ?? input.pullRequest?.head ?? (await users.head());
  return known ?? users.run(["commit-tree", await users.treeish(null)], { input: "Start the project" });
}

async function describeOmissions(users: Git, { input, settings }: State, chosen: string[]): Promise<string[]> {
  const copied = [...instructionFiles(input), ...chosen];
  const left = (await uncommittedPaths(users)).filter((path) => !isWithin(path, copied));
  const notices = [
    left.length > 0 && `The run starts from your last commit, and does not see your uncommitted work in ${some(left)}.`,
    settings.copy.length > 0 &&
      !chosen.some(pathMatcher(settings.copy, input)) &&
      `No untracked file matches --copy ${some(settings.copy)}.`,
  ];
  return notices.filter((notice) => notice !== false);
}

/** Removes a run's worktrees, except those at the `kept` paths. Its branch stays. */
export async function removeWorktrees(users: Git, folder: string, kept: string[] = []): Promise<void> {
  const all = worktreesFolder(folder);
  const paths = listFolder(all).map((name) => join(all, name));
  const unwanted = paths.filter((path) => !kept.includes(path));
  for (const path of unwanted) {
    const own = path === worktreeOf(folder) ? folder : laneFolder(folder, Number(/\d+$/.exec(path)?.[0]));
    await keepWorktreeFiles({ git: new Git(path, users.env), own }, folder, users.root);
    rmSync(join(own, READY), { force: true });
  }
  await Promise.all(unwanted.map((path) => removeWorktree(users, path)));
  if (unwanted.length === paths.length) await rm(all, { recursive: true, force: true });
}
