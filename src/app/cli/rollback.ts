import { UsageError } from "../../core/errors.ts";
import { runBranch } from "../../core/run-branch.ts";
import { some } from "../../core/text.ts";
import { pointOf } from "../../core/timeline.ts";
import { rollBack } from "../../engine/session/rollback.ts";
import { withSession } from "../../engine/session/session.ts";
import { refuseUnsoundCheckout } from "../../engine/work/sound-git.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { field, print } from "../../ui/text/terminal.ts";
import { UNSUPPORTED } from "../unsupported.ts";
import { stopLiveRun } from "./cancel.ts";
import { terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { runAndIteration } from "./project.ts";

export default async function rollback({ args, flags }: Invocation): Promise<void> {
  const { run, iteration } = await runAndIteration(args);
  if ((iteration === null) !== (flags.undo === true)) {
    throw new UsageError(
      "A rollback needs either an iteration or --undo.",
      "Say `ralph rollback 3`, or `ralph rollback 0` for the start.",
    );
  }
  const { runId, input, phase } = run.state;
  if (input.temporal) {
    throw new UsageError(
      `Run ${runId} is on Temporal, and ${UNSUPPORTED.temporal.rollback.reason}.`,
      `Push a revert to the branch ${runBranch(runId)}. The run takes it in.`,
    );
  }
  await refuseUnsoundCheckout(run.state, process.env);
  if (run.holder && phase === "paused") {
    // A rollback that will be refused must not end the run first.
    pointOf(run.events, iteration ?? "undo");
    await stopLiveRun(run, run.holder);
  }
  const { ref, overwritten, unsaved, replaced, remaining } = await withSession(
    terminalHost(),
    { root: input.root, runId, takesOver: phase === "paused" },
    (session) => rollBack(session, iteration ?? "undo"),
  );
  const where =
    iteration === null ? "before the last rollback" : iteration === 0 ? "at the start" : `after iteration ${iteration}`;
  print([
    `The files that run ${runId} changed are as they were ${where}.`,
    ...field("Kept", `the files as they were just now, on ${ref}`),
    ...field(
      "Yours",
      overwritten.length > 0 && `your later edits to ${some(overwritten)} went back too, and are on that ref`,
      unsaved.length > 0 && `what you had in ${some(unsaved)} was replaced too, and is in ${replaced.copies?.folder}`,
    ),
    ...field("Moved", ...describeMoves(replaced.moved)),
    ...field("Elsewhere", ...remaining),
    ...field("Next", "ralph resume, to go on from here; or ralph rollback --undo"),
  ]);
}
