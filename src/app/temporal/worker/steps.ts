import { existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { failing } from "../../../core/checks.ts";
import type { Ending } from "../../../core/events.ts";
import { visibleFailedChecks } from "../../../core/gates.ts";
import { required } from "../../../core/state.ts";
import type { Run } from "../../../engine/context.ts";
import { performStep, type StepContext } from "../../../engine/steps/steps.ts";
import { replaceFile } from "../../../system/files/record.ts";
import { unpackLogs } from "../logs.ts";
import type { WorkerStep } from "../protocol.ts";
import type { GitTransfer } from "./git-transfer.ts";
import { restoreAddedTasks, restoreIssues, restoreList } from "./sync.ts";
import { uncommitRejected, uncommitUnaccepted } from "./unaccepted.ts";

/** Performs the same step as a local run does, after fetching what the step needs from other machines. */
export async function runWorkerStep(
  run: Run,
  step: WorkerStep,
  context: StepContext,
  transfer: GitTransfer,
): Promise<Ending | null> {
  switch (step.kind) {
    case "baseline":
      if (step.reopens) await run.taskList.reopenBlocked();
      break;
    case "prepare-lane":
      await transfer.fetch();
      await restoreList(run, required(run.state.lanes[context.lane], "such lane").base.tree);
      await restoreIssues(run, transfer);
      break;
    case "iterate":
      await restoreFailureLogs(run, transfer);
      break;
    case "land":
    case "abandon":
      await uncommitUnaccepted(run);
      // An iteration loses its verdict if its work was left on another worker.
      if (!run.state.current?.assessment) return performStep(run, { kind: "abandon" }, context);
      break;
    case "undo-rejected":
      await uncommitRejected(run);
      break;
    case "merge":
      await transfer.fetch();
      await restoreAddedTasks(run, step.iterations);
  }
  return performStep(run, step, context);
}

/** A prompt points to the output of failed checks, which another worker may have run. */
async function restoreFailureLogs({ state, folder, snapshots }: Run, transfer: GitTransfer): Promise<void> {
  const evidence = state.recent.flatMap(({ assessment }) => assessment?.evidence ?? []);
  const results = [
    ...evidence.flatMap(({ checks, hook }) => [...checks, ...(hook ? [hook] : [])]),
    ...(state.accepted?.checks ?? []),
    ...visibleFailedChecks(state),
  ];
  const missing = (): typeof results => failing(results).filter(({ log }) => !existsSync(join(folder, log)));
  if (missing().length > 0) {
    await transfer.fetch({ logs: true });
    await unpackLogs(snapshots.git, state.runId, folder);
  }
  for (const { log, excerpt } of missing()) {
    mkdirSync(dirname(join(folder, log)), { recursive: true });
    replaceFile(join(folder, log), `${excerpt}\n[ralph: the whole of this log is on another worker]\n`);
  }
}
