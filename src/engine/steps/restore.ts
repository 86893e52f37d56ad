// The iterations that begin here call no agent. Their work is then assessed and landed like any other.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { EventOf } from "../../core/events.ts";
import { iterationFolder } from "../../core/iteration-start.ts";
import { jobOf } from "../../core/refused-work.ts";
import type { StepOf } from "../../core/step.ts";
import { isAssigned } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import type { Run } from "../context.ts";
import { copyProtected } from "../gates/protected-copies.ts";
import { noteBranches } from "../work/before-call.ts";
import { mergeChange } from "../work/merge-change.ts";
import { noteMoves } from "../work/undo.ts";

/** Puts refused work that a person has approved back in the files, on top of whatever has landed since. */
export async function restoreApproved(run: Run, { iteration, work }: StepOf<"restore">): Promise<void> {
  const { snapshots } = run;
  const { git, special } = snapshots;
  const { task } = work;
  const fail = (why: string): void => {
    const text = `The approved work${task === null ? "" : ` on ${task}`} is not restored, since ${why}`;
    run.record({ type: "notice", text, lasting: true });
    run.record({ type: "restore-failed", task });
  };
  const found = await Promise.all([work.from, work.to].map((tree) => git.resolve(`${tree}^{tree}`)));
  if (found.includes(null)) return fail("git no longer has it, as after `ralph clean`.");

  await snapshots.authors.scan("user");
  const now = await snapshots.take();
  const { tree, conflicts: all } = await mergeChange(run, work, now.tree);
  const conflicts = all.filter((path) => !special.tunable.includes(path));
  if (conflicts.length > 0)
    return fail(`it conflicts with later changes to ${some(conflicts)}. To see it: git diff ${work.from} ${work.to}`);

  await startWithoutAgent(run, { iteration, job: jobOf(run.state, work), restores: work });
  run.record({ type: "notice", text: `Restoring the work of iteration ${work.iteration}, which you approved.` });
  const isRestored = (path: string): boolean => !special.tasks.includes(path) && !special.tunable.includes(path);
  const paths = (await git.changedPaths(now.tree, tree)).filter(isRestored);
  noteMoves(
    run,
    await snapshots.safeWriter.checkOut(tree, paths, { label: "restored", index: snapshots.index, heldBy: now.tree }),
  );
}

/** Begins an iteration that takes the last one's work and claims to their verdict. */
export async function repeatClaims(run: Run, { iteration, job }: StepOf<"iterate">): Promise<undefined> {
  await run.snapshots.authors.scan("user");
  await startWithoutAgent(run, { iteration, job, repeats: true });
  run.record({
    type: "notice",
    text: "The run stopped before the last work got its verdict, so that work is judged now.",
  });
}

async function startWithoutAgent(
  run: Run,
  start: Pick<EventOf<"iteration-started">, "iteration" | "job" | "restores" | "repeats">,
): Promise<void> {
  await Promise.all([copyProtected(run), noteBranches(run)]);
  const folder = iterationFolder(run.state, start.iteration);
  mkdirSync(join(run.folder, folder), { recursive: true });
  run.record({ type: "iteration-started", ...start, folder });
  await run.taskList.markSome("in-progress", (task) => isAssigned(task, start.job));
}
