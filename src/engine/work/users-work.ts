import type { Snapshot } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import { shellQuote, some } from "../../core/text.ts";
import type { Change } from "../../system/git/git.ts";
import { overwrites } from "../../system/git/overwritten.ts";
import { refs } from "../../system/git/refs.ts";
import type { Run } from "../context.ts";
import { keepDroppedCommits } from "./dropped-commits.ts";
import { usersCopyOf } from "./users-copies.ts";

/** What the user has not committed: the part of the accepted state that no iteration made. */
export async function usersWork({ state, snapshots }: Run): Promise<Change[]> {
  const { files, deferred } = required(state.accepted, "accepted state");
  const ours = new Set([...deferred, snapshots.special.tasks]);
  return (await snapshots.git.diff(files.head, files.tree)).filter(({ path, to }) => to && !ours.has(path));
}

/** Ralph leaves the user's work alone, but an agent with a shell may not. Says so when it has not. */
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
    await snapshots.keep(ref, required(state.accepted, "accepted state").files, `Before iteration ${iteration}`);
    const command = `git restore --source=${ref} -- ${shellQuote(lost[0].path)}`;
    const text = `The agent discarded your uncommitted work in ${pathsOf(lost)}. To get a file back: ${command}`;
    run.record({ type: "notice", text, lasting: true });
  }

  // What a lane's commits sweep in does not land.
  if (state.lane !== null) return;
  const committed = await snapshots.git.diff(before.head, now.head);
  const swept = committed.filter((change) => isTheirs(change) && !snapshots.special.tunable.includes(change.path));
  if (swept.length > 0)
    run.record({
      type: "notice",
      text: `The agent's own commit took in your uncommitted work in ${pathsOf(swept)}.`,
      lasting: true,
    });
}

/** An untracked file that has a copy gets its warning from `warnOfUsersFiles` when it is overwritten. */
async function discards(run: Run, edit: Change, { path, to }: Change): Promise<boolean> {
  if (to?.id === edit.from?.id) return true;
  const isWatched = !edit.from && usersCopyOf(run, path) !== null;
  if (isWatched || run.state.lane !== null || run.snapshots.special.tunable.includes(path)) return false;
  return overwrites(run.snapshots.git, edit, to);
}

/** A hook that runs `git add` can put more in Ralph's commit than Ralph `asked` for. */
export async function watchHook(run: Run, before: Snapshot, after: Snapshot, asked: string[]): Promise<void> {
  const ours = new Set(asked);
  const extra = (await run.snapshots.git.diff(before.head, after.head)).filter(({ path }) => !ours.has(path));
  const theirs = new Set(extra.length > 0 ? (await usersWork(run)).map(({ path }) => path) : []);
  const swept = extra.filter(({ path }) => theirs.has(path));
  const text = `A git hook added your uncommitted work in ${pathsOf(swept)} to the commit.`;
  if (swept.length > 0) run.record({ type: "notice", text, lasting: true });
}

/** The checks ran with these files there, and a fresh clone will not have them. */
export async function noteUncommitted(run: Run): Promise<void> {
  if (run.state.input.parallel) return;
  const { special } = run.snapshots;
  const theirs = (await usersWork(run)).filter(({ path }) => !special.tunable.includes(path));
  const [leftOut, unkept] = await Promise.all([run.snapshots.leftOut(), run.snapshots.unkept()]);
  if (theirs.length > 0)
    run.record({
      type: "notice",
      text: `Not committed, because this run did not make these changes: ${pathsOf(theirs)}`,
    });
  // Dependencies and output can be made again. The rest still matters in the morning.
  if (unkept.length > 0) run.record({ type: "notice", text: describeLeftOut(unkept), lasting: true });
  const heldBack = new Set(run.snapshots.heldBack.paths());
  const others = leftOut.filter(
    (path) =>
      !heldBack.has(path) && !unkept.some((each) => each === path || (path.endsWith("/") && each.startsWith(path))),
  );
  if (others.length > 0)
    run.record({
      type: "notice",
      text: `Left out of git, as dependencies or output of the checks: ${some(others, 8)}`,
    });
}

export function describeLeftOut(paths: string[]): string {
  const isUnreadable = paths.some((path) => path.includes("\ufffd"));
  return `Left out of git, as secrets, large files or other repositories${isUnreadable ? ", or for names that are not UTF-8" : ""}: ${some(paths, 8)}`;
}

function pathsOf(changes: Change[]): string {
  return some(changes.map(({ path }) => path));
}
