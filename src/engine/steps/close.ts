// What a local run does after its loop, however the loop ended.
import type { Ending } from "../../core/events.ts";
import { listLeftOut, resultOnCommit } from "../../core/left-out.ts";
import type { Run } from "../context.ts";
import { allOf } from "../lanes/all-of.ts";
import { endMerge } from "../lanes/merge.ts";
import { release } from "../lanes/prepare-lane.ts";
import type { Session } from "../session/session.ts";
import { noteUncommitted } from "../work/users-work.ts";
import { abandon } from "./abandon.ts";
import { land } from "./land.ts";

/** Closes every open iteration, lane and merge. Queued work stays queued. `reached` is null after a stop. */
export async function closeOpenWork(session: Session, reached: Ending | null = null): Promise<void> {
  const { lanes, merge } = session.state;
  const closeLane = async (lane: number): Promise<void> => {
    if (lanes[lane]?.current) {
      const run = await session.lanes.open(lane);
      await session.lanes.keepAddedTasks(run);
      await closeIteration(run);
    }
    if (session.state.lanes[lane]) await release(session, lane);
  };
  await allOf([...Object.keys(lanes).map(Number).map(closeLane), merge && endMerge(session)]);
  await session.lanes.keepLeftOut();
  await closeIteration(session);
  session.sync.note(session);
  if (reached) await warnOfUncommittedWork(session, reached);
}

/** An iteration with no verdict is abandoned, so that no unverified tick stays in the task list. */
async function closeIteration(run: Run): Promise<void> {
  while (run.state.current) await (run.state.current.assessment ? land(run) : abandon(run));
}

async function warnOfUncommittedWork(run: Run, { outcome }: Ending): Promise<void> {
  await noteUncommitted(run);
  const { leftOut = [] } = run.state;
  if (outcome !== "stalled" || leftOut.length === 0 || resultOnCommit(run.state)?.holds) return;
  run.record({ type: "notice", text: `No commit has what the agent wrote in ${listLeftOut(leftOut)}.`, lasting: true });
}
