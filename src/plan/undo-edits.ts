import type { Snapshot } from "../core/events.ts";
import { some } from "../core/text.ts";
import type { Git } from "../workspace/git.ts";
import { refs } from "../workspace/refs.ts";
import { restore } from "../workspace/restore.ts";
import type { Snapshots } from "../workspace/snapshots.ts";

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
    const edited = (await git.diff(before.files.tree, now.tree)).filter(({ path }) => !spared.includes(path));
    const changes = [
      edited.length > 0 && `changed ${some(edited.map(({ path }) => path))}`,
      branch !== before.branch && "switched branch",
      now.head !== before.files.head
        ? "committed or reset"
        : now.index !== before.files.index && "changed what is staged",
    ].filter(Boolean);
    if (changes.length === 0) break;

    const commit = await snapshots.store(now, "The files as the planner left them");
    const ref = refs.undone(name, commit);
    await git.run(["update-ref", ref, commit]);
    await putHeadBack(git, before);
    const target = before.files;
    await restore(snapshots, { now: { ...now, head: target.head }, target, chosen: () => true, spared, message: "" });
    warnings.push(`The planner ${changes.join(", and ")}. That is undone, and kept on ${ref}.`);
  }
  return warnings;
}

/** No commit of the planner's is work, and one may hold the user's unfinished edits, so none stays on the branch. */
async function putHeadBack(git: Git, { branch, files: { head } }: Standing): Promise<void> {
  const ref = branch ?? "HEAD";
  await git.run(["update-ref", ...REFLOG, "--no-deref", ...(head ? [ref, head] : ["-d", ref])]);
  if (branch) await git.run(["symbolic-ref", "HEAD", branch]);
}
