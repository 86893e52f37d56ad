// What a local run does after its loop, however the loop ended.
import type { Ending } from "../../core/events.ts";
import { listLeftOut, resultOnCommit } from "../../core/left-out.ts";
import type { Run } from "../context.ts";
import { allOf, release } from "../lanes/lanes.ts";
import { endMerge } from "../lanes/merge.ts";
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
  if (!reached) return;
  await noteUncommitted(session);
  const { leftOut = [] } = session.state;
  if (reached.outcome !== "stalled" || leftOut.length === 0 || resultOnCommit(session.state)?.holds) return;
  const text = `No commit has what the agent wrote in ${listLeftOut(leftOut)}.`;
  session.record({ type: "notice", text, lasting: true });
}

/** An iteration with no verdict is abandoned, so that no unverified tick stays in the task list. */
async function closeIteration(run: Run): Promise<void> {
  while (run.state.current) await (run.state.current.assessment ? land(run) : abandon(run));
}
