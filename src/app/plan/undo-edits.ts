import type { Snapshot } from "../../core/events.ts";
import { some } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { describeMoves } from "../../system/git/obstacles.ts";
import { refs } from "../../system/git/refs.ts";
import { restore } from "../../system/git/restore.ts";
import type { Snapshots } from "../../system/git/snapshots.ts";
import { type Sparing, sparePersonsCommits } from "../../system/git/spare-commits.ts";

/** The project before a call of the planner. */
export interface Standing {
  files: Snapshot;
  /** Null for a detached HEAD. */
  branch: string | null;
}

/** A `.gitignore` that goes back can uncover more files. */
const MOST_PASSES = 3;
const REFLOG = ["-m", "ralph plan: undo the planner's commits"];

export async function standing(snapshots: Snapshots): Promise<Standing> {
  return { files: await snapshots.take(), branch: await snapshots.git.ask(["symbolic-ref", "--quiet", "HEAD"]) };
}

/** Takes back all but the text of the task file, and keeps it under `refs/ralph/NAME/`. Resolves to warnings. */
export async function undoEdits(snapshots: Snapshots, before: Standing, name: string): Promise<string[]> {
  const { git, special } = snapshots;
  const spared = special.tasks === null ? [] : [special.tasks];
  const warnings: string[] = [];
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const { files: now, branch } = await standing(snapshots);
    const { target, commits } = await sparedIn(snapshots, before, { files: now, branch });
    const edited = [
      ...(await git.changedPaths(target.tree, now.tree)),
      ...snapshots.exact.differing(target, now),
    ].filter((path) => !spared.includes(path));
    const isSame = async (side: "head" | "index"): Promise<boolean> =>
      commits.length === 0 ? now[side] === target[side] : (await git.diff(now[side], target[side])).length === 0;
    const changes = [
      edited.length > 0 && `changed ${some([...new Set(edited)])}`,
      branch !== before.branch && "switched branch",
      !(await isSame("head")) ? "committed or reset" : !(await isSame("index")) && "changed what is staged",
    ].filter(Boolean);
    if (changes.length === 0) break;

    const commit = await snapshots.store(now, "The files as the planner left them");
    const ref = refs.undone(name, commit);
    await git.run(["update-ref", ref, commit]);
    const head = commits.at(-1)?.id ?? before.files.head;
    await putHeadBack(git, { ...before, files: { ...before.files, head } });
    const message = "Undo the planner's commits";
    const { moved } = await restore(snapshots, { now: { ...now, head }, target, chosen: () => true, spared, message });
    warnings.push(...describeMoves(moved));
    warnings.push(`The planner ${changes.join(", and ")}. That is undone, and kept on ${ref}.`);
  }
  return warnings;
}

/** A person may commit on their branch while the planner works. */
function sparedIn(snapshots: Snapshots, before: Standing, now: Standing): Promise<Sparing> {
  const files = now.branch === before.branch ? now.files : before.files;
  return sparePersonsCommits(snapshots, { now: files, target: before.files, isMarked: true });
}

/** No commit of the planner's is work, and one may hold the user's unfinished edits, so those at the tip leave the branch. */
async function putHeadBack(git: Git, { branch, files: { head } }: Standing): Promise<void> {
  const ref = branch ?? "HEAD";
  await git.run(["update-ref", ...REFLOG, "--no-deref", ...(head ? [ref, head] : ["-d", ref])]);
  if (branch) await git.run(["symbolic-ref", "HEAD", branch]);
}
