import type { Snapshot } from "../../core/events.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { acceptedOf, required } from "../../core/state.ts";
import { oneLine, shellQuote, some } from "../../core/text.ts";
import { commitsLeftByAgent } from "../../system/git/commit-attribution.ts";
import type { Change, Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { MOST_COPIED_BYTES } from "../../system/git/restore/copies.ts";
import type { Run } from "../context.ts";
import { usersCopyOf } from "./users-copies.ts";

/** Lists what the user has not committed, which is the part of the accepted state that no iteration made. */
export async function usersWork({ state, snapshots }: Run): Promise<Change[]> {
  const { files, deferred } = acceptedOf(state);
  const ours = new Set([...deferred, ...snapshots.special.tasks]);
  return (await snapshots.git.diff(files.head, files.tree)).filter(({ path, to }) => to && !ours.has(path));
}

/** Warns if the agent has discarded or committed the user's uncommitted work, and keeps what it discarded on a ref. */
export async function watchUsersWork(run: Run, now: Snapshot, iteration: number): Promise<void> {
  const { state, snapshots } = run;
  const before = required(state.files, "snapshot");
  await keepDroppedCommits(run, before, now);
  const theirs = new Map((await usersWork(run)).map((change) => [change.path, change]));
  const isTheirs = ({ path }: Change): boolean => theirs.has(path);

  const changes = theirs.size > 0 ? await snapshots.git.diff(before.tree, now.tree) : [];
  const lost: Change[] = [];
  for (const change of changes) {
    const edit = theirs.get(change.path);
    if (edit && (await discards(run, edit, change))) lost.push(change);
  }
  if (lost[0]) {
    const ref = refs.rescued(state.runId, iteration);
    await snapshots.keep(ref, acceptedOf(state).files, `Before iteration ${iteration}`);
    const command = `git restore --source=${ref} -- ${shellQuote(lost[0].path)}`;
    const text = `The agent discarded your uncommitted work in ${pathsOf(lost)}. To get a file back: ${command}`;
    run.record({ type: "notice", text, lasting: true });
  }

  // A lane's own commits never land, so it does not matter what they include.
  if (state.lane !== null) return;
  const committed = await snapshots.git.diff(before.head, now.head);
  const swept = committed.filter((change) => isTheirs(change) && !snapshots.special.tunable.includes(change.path));
  const text = `The agent's own commit took in your uncommitted work in ${pathsOf(swept)}.`;
  if (swept.length > 0) run.record({ type: "notice", text, lasting: true });
}

/** Says whether a change discards the user's `edit`. `warnOfUsersFiles` reports an overwritten file that has a copy. */
async function discards(run: Run, edit: Change, { path, to }: Change): Promise<boolean> {
  if (to?.id === edit.from?.id) return true;
  const isWatched = !edit.from && usersCopyOf(run, path) !== null;
  if (isWatched || run.state.lane !== null || run.snapshots.special.tunable.includes(path)) return false;
  return overwrites(run.snapshots.git, edit, to);
}

/** Warns if a hook that runs `git add` has put more of the user's work in the commit than Ralph `asked` for. */
export async function watchHook(run: Run, before: Snapshot, after: Snapshot, asked: string[]): Promise<void> {
  const ours = new Set(asked);
  const extra = (await run.snapshots.git.diff(before.head, after.head)).filter(({ path }) => !ours.has(path));
  const theirs = new Set(extra.length > 0 ? (await usersWork(run)).map(({ path }) => path) : []);
  const swept = extra.filter(({ path }) => theirs.has(path));
  const text = `A git hook added your uncommitted work in ${pathsOf(swept)} to the commit.`;
  if (swept.length > 0) run.record({ type: "notice", text, lasting: true });
}

/** Names the uncommitted files that were there when the checks ran, because a fresh clone will not have them. */
export async function noteUncommitted(run: Run): Promise<void> {
  if (run.state.input.parallel) return;
  const { git, index, special } = run.snapshots;
  const theirs = (await usersWork(run)).filter(({ path }) => !special.tunable.includes(path));
  const [leftOut, excluded] = await Promise.all([
    git.lsFiles(["--others", "--modified", "--exclude-standard", "--directory", "--no-empty-directory"], index),
    run.snapshots.excludedNewFiles(),
  ]);
  const note = (text: string): void => run.record({ type: "notice", text });
  if (theirs.length > 0) note(`Not committed, because this run did not make these changes: ${pathsOf(theirs)}`);
  // Dependencies and output can be made again. The other files belong in the summary.
  if (excluded.length > 0) run.record({ type: "notice", text: describeLeftOut(excluded), lasting: true });
  const heldBack = new Set(run.snapshots.heldBack.paths());
  const beside = run.snapshots.authors.writtenBeside();
  const others = leftOut.filter(
    (path) =>
      !heldBack.has(path) &&
      !beside.includes(path.replace(/\/$/, "")) &&
      !excluded.some((each) => each === path || (path.endsWith("/") && each.startsWith(path))),
  );
  if (others.length > 0) note(`Left out of git, as dependencies or output of the checks: ${some(others, 8)}`);
}

export function describeLeftOut(paths: string[]): string {
  const isUnreadable = paths.some((path) => path.includes("\ufffd"));
  return `Left out of git, as secrets, large files or other repositories${isUnreadable ? ", or for names that are not UTF-8" : ""}: ${some(paths, 8)}`;
}

function pathsOf(changes: Change[]): string {
  return some(changes.map(({ path }) => path));
}

/**
 * Says whether a file's later version has none of the lines that an uncommitted `edit` had added to it. To build on the
 * edit, or to mend a part of it, leaves some. A file that is too large to compare counts as overwritten.
 */
async function overwrites(git: Git, edit: Change, later: Change["to"]): Promise<boolean> {
  if (!later || !edit.to) return true;
  if (later.id === edit.to.id) return false;
  const ids = [edit.to, later, ...(edit.from ? [edit.from] : [])].map(({ id }) => id);
  const sizes = await git.sizes(ids);
  // A submodule has no blob.
  if (ids.some((id) => !sizes.has(id))) return false;
  if ([...sizes.values()].some((size) => size > MOST_COPIED_BYTES)) return true;
  const [edited = [], now = [], committed = []] = (await git.blobs(ids)).map(linesOf);
  const [before, after] = [new Set(committed), new Set(now)];
  const added = edited.filter((line) => !before.has(line));
  return added.length > 0 && !added.some((line) => after.has(line));
}

/** Lines such as `}` are in any version of a file, so only those with a word count. */
function linesOf(bytes: Buffer): string[] {
  const lines = bytes.toString("latin1").split("\n");
  return lines.map((line) => line.trim()).filter((line) => /[\w\x80-\xff]/.test(line));
}

/** Keeps on a ref the commits that an agent took off the user's branch, and says so. Ralph does not put them back. */
export async function keepDroppedCommits(run: Run, { head: before }: Snapshot, { head: now }: Snapshot): Promise<void> {
  const { state, snapshots } = run;
  if (hasWorktree(state)) return;
  if (before !== null && before !== now) await keepIfDropped(run, before, [now]);
  const during = state.current ? await commitsLeftByAgent(snapshots.git, state.current.startedAt) : [];
  for (const commit of during) if (commit !== before) await keepIfDropped(run, commit, [now, before]);
}

async function keepIfDropped(run: Run, tip: string, kept: (string | null)[]): Promise<void> {
  const { git } = run.snapshots;
  const range = [tip, "--not", ...kept.filter((commit) => commit !== null)];
  const dropped = await git.run(["log", "--no-show-signature", "--format=%h %s", ...range, "--"]);
  if (dropped === "") return;
  const ref = refs.dropped(run.state.runId, tip);
  await git.setRef(ref, tip);
  const named = some(dropped.split("\n").map((commit) => oneLine(commit, 60)));
  const text = `Commits have left the branch, as by an agent's reset, amend or switch: ${named}. To get them back: git merge ${ref}`;
  run.record({ type: "notice", text, lasting: true });
}
