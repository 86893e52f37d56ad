import { mayRepeatClaims } from "../../core/closings.ts";
import type { Ending } from "../../core/events.ts";
import type { Recorder } from "../../core/state.ts";
import type { StepOf, WorkStep } from "../../core/step.ts";
import type { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import type { Run } from "../context.ts";
import { runGate } from "../gates/step.ts";
import { allOf, type Lanes, prepareLane } from "../lanes/lanes.ts";
import { endMerge, merge } from "../lanes/merge.ts";
import { moveBranch, startBranch } from "../pull-requests/branches.ts";
import { follow } from "../pull-requests/follow.ts";
import { setProblemAside, writeConflictMarkers } from "../pull-requests/merging.ts";
import { recordLeftOut } from "../work/left-out.ts";
import { undoRejected } from "../work/shelving.ts";
import { abandon } from "./abandon.ts";
import { assess } from "./assess.ts";
import { takeBaseline } from "./baseline.ts";
import { afterIteration, afterRun, beforeIteration } from "./hooks.ts";
import { prepare, runAgent } from "./iterate.ts";
import { land } from "./land.ts";
import { repeatClaims, restoreApproved } from "./restore.ts";
import { listParts, splitTask } from "./split.ts";

/** A step may need these besides the `Run` of its lane. */
export interface StepContext {
  lane: number;
  /** `whole` shows the whole run, where the step's `Run` shows only one lane of it. */
  whole: Recorder;
  grace: ShutdownGrace;
  /** Only a local run with `--parallel` has these worktrees. */
  lanes?: Lanes | undefined;
  /** An `iterate` step calls this once it has recorded the start of its iteration. */
  onPrepared?(): void;
}

/** `final-sync` resolves to the run's ending, with notes on what could not be sent. The others resolve to nothing. */
type StepFunction<Step> = (run: Run, step: Step, context: StepContext) => Promise<Ending> | Promise<void>;

/** Each kind of step has a function here. Local runs call them, and Temporal's workers offer each as an activity. */
export const STEPS: { [Kind in WorkStep["kind"]]: StepFunction<StepOf<Kind>> } = {
  async baseline(run, _, { lanes }) {
    await moveBranch(run);
    if (lanes && !run.state.origin) return allOf([takeBaseline(run), lanes.warmUp()]);
    await takeBaseline(run);
    await recordLeftOut(run);
  },
  async sync(run) {
    await run.sync.exchange(run);
    if (run.state.input.parallel) await run.sync.show(run);
  },
  "prepare-lane": (run, _, { lane, lanes }) => prepareLane(run, lane, lanes),
  "before-iteration": beforeIteration,
  async iterate(run, step, { onPrepared }) {
    const prepared = await (mayRepeatClaims(run.state, step.job) ? repeatClaims : prepare)(run, step);
    onPrepared?.();
    if (prepared) await writeConflictMarkers(run);
    if (prepared && !run.cancel.aborted) await runAgent(run, prepared);
  },
  restore: restoreApproved,
  async assess(run) {
    await assess(run);
    await recordLeftOut(run);
  },
  gate: runGate,
  split: splitTask,
  async land(run, _, { lanes }) {
    await listParts(run);
    await lanes?.keepAddedTasks(run);
    await land(run);
    await recordLeftOut(run);
  },
  abandon,
  "after-iteration": afterIteration,
  async merge(run, { iterations }, { lanes }) {
    await merge(run, iterations);
    lanes?.showTip();
  },
  async "end-merge"(run, _, { lanes }) {
    await endMerge(run);
    lanes?.showTip();
  },
  "undo-rejected": undoRejected,
  follow,
  "set-problem-aside": setProblemAside,
  "start-branch": startBranch,
  "final-sync": async (run, { ending }) => run.sync.close(run, await run.taskList.unlessWorkIsUnread(ending)),
  "after-run": (run, { ending }, { grace }) => afterRun(run, ending, grace),
};

export async function performStep(run: Run, step: WorkStep, context: StepContext): Promise<Ending | null> {
  // TypeScript cannot see that the entry for `step.kind` accepts `step`.
  const perform = STEPS[step.kind] as StepFunction<WorkStep>;
  return (await perform(run, step, context)) ?? null;
}
