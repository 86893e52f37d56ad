// The merge queue's two steps work in the run's own worktree, whose branch moves only to a verified commit.

import type { CheckResult } from "../../core/checks.ts";
import type { Snapshot } from "../../core/events.ts";
import type { MergeVerdict, Refusal } from "../../core/evidence.ts";
import { paddedNumber } from "../../core/iteration-start.ts";
import type { Queued } from "../../core/lanes.ts";
import { clashingTasks, entryOf, tasksAtStake } from "../../core/merge-queue.ts";
import { METRIC } from "../../core/objective.ts";
import { acceptedOf, gatingChecks, required } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { oneLine } from "../../core/text.ts";
import { refusalsOf } from "../../core/verdict.ts";
import { measureIdea } from "../../gates/metric/metric.ts";
import { commitTree } from "../../system/git/commit.ts";
import { refs } from "../../system/git/refs.ts";
import { ROUTINE } from "../../system/git/restore/safe-writer.ts";
import { idleFingerprint } from "../../system/git/snapshots/snapshots.ts";
import type { Run } from "../context.ts";
import { gateContext, projectChecks } from "../gates/checking.ts";
import { runInlineGates } from "../gates/inline.ts";
import { commitMessage } from "../work/commit-message.ts";
import { recordLeftOut } from "../work/left-out.ts";
import { install, tryToInstall } from "../worktree/install.ts";
import { type Stack, squashed, stackCommits } from "./stack.ts";

/**
 * Merges a batch with the tip, puts the result through the checks and the inline gates, and carries out the verdict.
 */
export async function merge(run: Run, iterations: number[]): Promise<void> {
  await run.taskList.takePersonsEdits();
  const entries = iterations.map((iteration) => entryOf(run.state, iteration));
  run.record({ type: "merge-started", iterations, folder: `merges/${paddedNumber(required(iterations[0], "batch"))}` });
  const stack = await stackCommits(run, entries);
  const verdict = stack.obstacle
    ? await refuse(run, entries.slice(0, 1), {
        refusals: [stack.obstacle.refusal],
        checks: [],
        paths: stack.obstacle.paths,
      })
    : await assessStack(run, stack);
  run.record({ type: "merge-assessed", verdict });
  await endMerge(run, { isAsAssessed: true });
  if (verdict.result !== "landed") await install(run);
  else await recordLeftOut(run);
}

async function assessStack(run: Run, stack: Stack): Promise<MergeVerdict> {
  const { snapshots } = run;
  const { git, special } = snapshots;
  const before = acceptedOf(run.state);
  const entries = stack.steps.map(({ entry }) => entry);
  const paths = (await git.changedPaths(before.files.head, stack.head)).filter((path) => !special.tasks.includes(path));
  await snapshots.safeWriter.checkOut(stack.head, paths, {
    label: ROUTINE,
    index: snapshots.index,
    heldBy: before.files.head,
  });
  const merged = await snapshots.take();
  const project = projectChecks(run);
  let { checks, remarks } = before;
  let files = merged;

  // Work may change nothing on the tip, as when another task has done the same, and yet have a check of its own to pass.
  if (entries.some(({ work }) => work)) {
    const broken = await tryToInstall(run);
    if (broken) {
      const { command } = broken;
      const refusals = asMerged([{ cause: "regression", command, reason: `the set-up, \`${command}\`, fails` }]);
      return refuse(run, entries, { refusals, checks: [broken], paths: [] });
    }
    const atStake = tasksAtStake(run.state, entries);
    const commands = [
      ...new Set([...gatingChecks(project, run.state.tasks), ...atStake.flatMap(({ check }) => check ?? [])]),
    ];
    const subject = entries[0]?.task.id ?? null;
    // Work that had a dispute is merged alone.
    const cleared = entries[0]?.iteration.assessment?.evidence.dispute;
    // A lane's pass on the same files does not count here. It may rest on that lane's own database or environment.
    const checked = await runInlineGates(run, { files: merged, commands, subject, cleared, isMerge: true });
    const claimed = entries.flatMap(({ task }) => task.closed?.task ?? []);
    const claims = { subject, claimed, gaveUp: false, evaded: [] };
    const refusals = refusalsOf(run.state, { ...checked, claims }, atStake);
    if (refusals.length > 0)
      return refuse(run, entries, { refusals: asMerged(refusals), checks: checked.checks, paths: [] });
    const noGain = await refusalOfIdea(run, entries, checked.files);
    if (noGain) return refuse(run, entries, { refusals: [noGain], checks: checked.checks, paths: [] });
    ({ files, checks, remarks } = checked);
  }

  const head = await withChecksEdits(run, stack.head, merged, files);
  const [index, plan] = await Promise.all([git.run(["rev-parse", `${head}^{tree}`]), run.taskList.read()]);
  return {
    result: "landed",
    commits: stack.steps.map(({ entry, commit }) => ({ iteration: entry.iteration.number, commit })),
    accepted: { files: { ...files, head, index }, checks, remarks, deferred: [] },
    projectChecks: project,
    idlePrint: idleFingerprint(files, plan.content),
  };
}

/** Measures a lane's idea on top of what has landed. Such work is merged alone. */
async function refusalOfIdea(run: Run, [entry]: Queued[], { tree }: Snapshot): Promise<Refusal | null> {
  if (!run.state.input.objective || !entry) return null;
  const result = await measureIdea(gateContext(run), entry.iteration.number, tree);
  run.record({ type: "gate-checked", gate: METRIC, result });
  return result.passed ? null : { cause: "review", command: null, reason: result.reason };
}

/** A check may have formatted the merged files, and what lands must be what passed. */
async function withChecksEdits(run: Run, head: string, merged: Snapshot, checked: Snapshot): Promise<string> {
  const { git } = run.snapshots;
  const edits = await git.diff(merged.tree, checked.tree);
  if (edits.length === 0) return head;
  const message = await commitMessage(run, "Take in the checks' edits to the merged files");
  return commitTree(git, await run.snapshots.patchTree(head, edits), { parents: [head], message });
}

function asMerged(refusals: Refusal[]): Refusal[] {
  return refusals.map((refusal) => ({ ...refusal, reason: `merged with the run's branch, ${refusal.reason}` }));
}

async function refuse(
  run: Run,
  entries: Queued[],
  why: { refusals: Refusal[]; checks: CheckResult[]; paths: string[] },
): Promise<MergeVerdict> {
  const iterations = entries.map(({ iteration }) => iteration.number);
  if (entries.length > 1) return { result: "split", iterations, ...why, shelf: null };
  const { iteration, work } = required(entries[0], "such work in its queue");
  const shelf = work && refs.shelf(run.state.runId, iteration.number);
  if (work && shelf)
    await run.snapshots.keep(shelf, await squashed(run, work), `Iteration ${iteration.number}, unmerged`);
  return { result: "returned", iterations, ...why, shelf };
}

/**
 * Moves the branch, or puts the files back. It is safe to repeat. A merge with no verdict counts as one that failed.
 */
export async function endMerge(run: Run, { isAsAssessed = false } = {}): Promise<void> {
  const { state, snapshots, taskList } = run;
  const { verdict, iterations } = required(state.merge, "merge");
  const before = acceptedOf(state).files;
  if (verdict?.result !== "landed") {
    await goTo(run, before);
    await taskList.putBack();
    return run.record({
      type: "merge-ended",
      result: verdict?.result ?? "abandoned",
      iterations: verdict?.iterations ?? iterations,
    });
  }

  const { files } = verdict.accepted;
  const landed = verdict.commits.map(({ iteration }) => iteration);
  if (!isAsAssessed) await goTo(run, files);
  await snapshots.git.run(["update-ref", "-m", "ralph: merge", "HEAD", required(files.head, "commit")]);
  await snapshots.git.setEntries(await snapshots.git.diff(before.head, files.head));
  if (files.tree !== files.index)
    await snapshots.keep(refs.tree(state.runId, files.tree), files, "The files after a merge");
  const entries = landed.map((iteration) => entryOf(state, iteration));
  for (const task of clashingTasks(state.tasks, entries)) {
    const text = `An agent added the task "${oneLine(taskLabel(task), 200)}", whose id another had taken. Add it yourself if it is needed.`;
    run.record({ type: "notice", text, lasting: true });
  }
  taskList.keep(await taskList.read());
  run.record({ type: "merge-ended", result: "landed", iterations: landed });
}

async function goTo({ snapshots }: Run, { tree }: Snapshot): Promise<void> {
  const changes = await snapshots.git.diff((await snapshots.take()).tree, tree);
  const paths = changes.map(({ path }) => path).filter((path) => !snapshots.isUserEdit(path));
  await snapshots.safeWriter.checkOut(tree, paths, { label: ROUTINE, index: snapshots.index });
}
