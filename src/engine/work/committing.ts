import { join } from "node:path";
import { confinesChecks } from "../../core/confinement.ts";
import type { Snapshot } from "../../core/events.ts";
import { acceptedOf, required } from "../../core/state.ts";
import { statFile } from "../../system/files/inspect.ts";
import { type CommitResult, commitPaths } from "../../system/git/commit.ts";
import type { Run } from "../context.ts";
import { runAsCheck } from "../gates/checking.ts";
import { messagesFor } from "./commit-message.ts";
import { sanitizeOwnCommit } from "./sanitize-commits.ts";
import { committable } from "./secrets.ts";

/** Lists the paths that the run changed and that HEAD does not have as they are now. */
export async function uncommittedWork({ state, snapshots }: Run, now: Snapshot): Promise<string[]> {
  const { git } = snapshots;
  const { files, deferred } = acceptedOf(state);
  const [uncommitted, changed, committed] = await Promise.all([
    git.diff(now.head, now.tree),
    git.diff(files.tree, now.tree),
    git.diff(files.head, now.head),
  ]);
  // The agent may have committed a change in one attempt, and taken it back in the files alone in the next.
  const ours = new Set([...deferred, ...[...changed, ...committed.filter(({ to }) => to)].map(({ path }) => path)]);
  // A file that is on disk but in no snapshot is one that Ralph leaves alone.
  const isLeftOut = (path: string): boolean => statFile(join(git.root, path))?.isFile() ?? false;
  // The ticks of neighbouring tasks would make every pull request conflict with the next.
  if (state.settings.prPerTask) for (const path of snapshots.special.tasks) ours.delete(path);
  return uncommitted.filter(({ path, to }) => ours.has(path) && (to || !isLeftOut(path))).map(({ path }) => path);
}

/** Lists the paths that the agent took out of the index, as with `git rm --cached`, which no snapshot's tree shows. */
export async function untrackedByAgent({ state, snapshots }: Run, now: Snapshot): Promise<string[]> {
  const before = state.accepted?.files.index;
  const staged = before && now.index ? await snapshots.git.diff(before, now.index) : [];
  return staged.filter(({ to }) => !to).map(({ path }) => path);
}

/** Commits the paths for the current iteration. Resolves to null if there was nothing to commit. */
export async function commitWork(
  run: Run,
  paths: string[],
  now: Snapshot,
  untracked: string[] = [],
): Promise<CommitResult | null> {
  if (paths.length + untracked.length === 0) return null;
  const ours = new Set(paths);
  const changes = (await run.snapshots.git.diff(now.head, now.tree)).filter(({ path }) => ours.has(path));
  return commitPaths(run.snapshots.git, {
    paths: await committable(run, paths),
    untracked,
    now,
    isConfined: run.state.settings.sandbox || confinesChecks(run.state.settings),
    messages: await messagesFor(run, required(run.state.current, "iteration"), changes),
    run: (program) => runAsCheck(run, { command: "git commit", program: { ...program, brief: true } }),
  }).finally(() => sanitizeOwnCommit(run, now));
}
