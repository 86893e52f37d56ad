import { existsSync } from "node:fs";
import { join } from "node:path";
import { failing } from "../../../core/checks.ts";
import type { Ending } from "../../../core/events.ts";
import { type Recorder, required } from "../../../core/state.ts";
import type { Run } from "../../../engine/context.ts";
import { endMerge, merge } from "../../../engine/lanes/merge.ts";
import { prepareLane } from "../../../engine/lanes/prepare-lane.ts";
import { performWithHook } from "../../../engine/loop.ts";
import { afterRun, beforeIteration } from "../../../engine/steps/hooks.ts";
import { reopenBlocked } from "../../../engine/steps/reopen.ts";
import type { ShutdownGrace } from "../../../system/process/shutdown-grace.ts";
import { unpackLogs, writeWhole } from "../logs.ts";
import type { WorkerStep } from "../protocol.ts";
import type { GitTransfer } from "./git-transfer.ts";
import { publish } from "./publish.ts";
import { recallAddedTasks, recallList } from "./task-list.ts";
import { uncommitRejected, uncommitUnaccepted } from "./unaccepted.ts";

export interface StepContext {
  run: Run;
  /** For what concerns the whole run, and not the lane. */
  whole: Recorder;
  courier: GitTransfer;
  lastChance: ShutdownGrace;
  /** Its reason is an `Ending`. */
  stop: AbortSignal;
}

/** The same stages as in a local run, each with what it needs from other machines. */
export async function runWorkerStep(errand: WorkerStep, means: StepContext): Promise<unknown> {
  const { run, courier } = means;
  const pace = {
    get stopping(): Ending | null {
      return means.stop.reason ?? null;
    },
    wait: notHere,
  };
  switch (errand.kind) {
    case "lay-out": {
      const lane = required(run.state.lane, "lane");
      await courier.fetch();
      await recallList(run, required(run.state.lanes[lane], "such lane").base.tree);
      return prepareLane(run, lane);
    }
    case "before-iteration":
      return beforeIteration(run, errand.step);
    case "iterate":
      await recallFailures(run, courier);
      return performWithHook(run, pace, errand, means.whole);
    case "land":
    case "abandon":
      await uncommitUnaccepted(run);
      // An iteration whose work was dropped has lost its verdict.
      return performWithHook(run, pace, { kind: run.state.current?.assessment ? "land" : "abandon" }, means.whole);
    case "undo-rejected":
      await uncommitRejected(run);
      return performWithHook(run, pace, errand, means.whole);
    case "merge":
      await courier.fetch();
      await recallAddedTasks(run, errand.iterations);
      return merge(run, errand.iterations);
    case "end-merge":
      return endMerge(run);
    case "publish":
      return publish(run, courier, errand.isStopping);
    case "after-run":
      return afterRun(run, errand.ending, means.lastChance);
    default:
      if (errand.kind === "survey" && errand.reopens) await reopenBlocked(run);
      return performWithHook(run, pace, errand, means.whole);
  }
}

function notHere(): never {
  throw new Error("Only the workflow waits.");
}

/** A prompt points to the output of failed checks, which another worker may have run. */
async function recallFailures({ state, folder, snapshots }: Run, courier: GitTransfer): Promise<void> {
  const evidence = state.recent.flatMap(({ assessment }) => assessment?.evidence ?? []);
  const results = [
    ...evidence.flatMap(({ checks, hook }) => [...checks, ...(hook ? [hook] : [])]),
    ...(state.accepted?.checks ?? []),
    ...(state.commitCheck?.checks ?? []),
  ];
  const missing = (): typeof results => failing(results).filter(({ log }) => !existsSync(join(folder, log)));
  if (missing().length > 0) {
    await courier.fetch({ logs: true });
    await unpackLogs(snapshots.git, state.runId, folder);
  }
  for (const { log, excerpt } of missing())
    writeWhole(join(folder, log), `${excerpt}\n[ralph: the whole of this log is on another worker]\n`);
}
