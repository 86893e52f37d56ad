import type { Snapshot } from "../../core/events.ts";
import { some } from "../../core/text.ts";
import { undoReadOnlyCall } from "../../engine/work/undo.ts";
import type { Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { restore, sparePersonsCommits } from "../../system/git/restore/restore.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";

export interface ProjectState {
  files: Snapshot;
  /** The full name of the checked-out branch, or null for a detached HEAD. */
  branch: string | null;
}

export async function readProjectState(snapshots: Snapshots): Promise<ProjectState> {
  return { files: await snapshots.take(), branch: await snapshots.git.ask(["symbolic-ref", "--quiet", "HEAD"]) };
}

/** Undoes all that the planner did, except to the text of the task file, and keeps it on refs. Resolves to warnings. */
export async function undoEdits(
  snapshots: Snapshots,
  before: ProjectState,
  { name, isAttributable }: { name: string; isAttributable: boolean },
): Promise<string[]> {
  const { git, special } = snapshots;
  const warnings: string[] = [];
  const keep = async (files: Snapshot, deed: string): Promise<void> => {
    const commit = await snapshots.store(files, "The files as the planner left them");
    const ref = refs.undone(name, commit);
    await git.run(["update-ref", ref, commit]);
    warnings.push(`The planner ${deed}. That is undone, and kept on ${ref}.`);
  };

  // The planner's commits leave the branch, because they are no work and may hold the user's unfinished edits.
  const { files, branch } = await readProjectState(snapshots);
  const isSameBranch = branch === before.branch;
  const onBranch = { now: isSameBranch ? files : before.files, target: before.files, isAttributable };
  const head = (await sparePersonsCommits(snapshots, onBranch)).commits.at(-1)?.id ?? before.files.head;
  if (!isSameBranch || files.head !== head) {
    await keep(files, isSameBranch ? "committed or reset" : "switched branch");
    await resetHead(git, before.branch, head);
  }

  const spared = special.tasks === null ? [] : [special.tasks];
  const listChanges = (await git.diff(before.files.tree, files.tree)).filter(({ path }) => spared.includes(path));
  await undoReadOnlyCall(snapshots, {
    before: await snapshots.patch(before.files, listChanges, spared),
    isAttributable,
    async takeBack({ now, target, paths }) {
      const edited = paths.filter((path) => !spared.includes(path));
      await keep(now, edited.length > 0 ? `changed ${some(edited)}` : "changed what is staged");
      const message = "Undo the planner's commits";
      const { moved } = await restore(snapshots, { now, target, chosen: () => true, spared, message });
      warnings.push(...describeMoves(moved));
    },
  });
  return warnings;
}

async function resetHead(git: Git, branch: string | null, head: string | null): Promise<void> {
  const ref = branch ?? "HEAD";
  const options = ["-m", "ralph plan: undo the planner's commits", "--no-deref"];
  await git.run(["update-ref", ...options, ...(head ? [ref, head] : ["-d", ref])]);
  if (branch) await git.run(["symbolic-ref", "HEAD", branch]);
}
