import { resolve } from "node:path";
import { tasksAfter } from "../core/fold.ts";
import { required } from "../core/state.ts";
import { statFile } from "../workspace/left-out.ts";
import { refs } from "../workspace/refs.ts";
import type { Run } from "./context.ts";
import { watchUsersWork } from "./users-work.ts";

/** Closes an iteration that gets no verdict. Its work stays in the files for the next one, and its claims are undone. */
export async function abandon(run: Run): Promise<void> {
  const { state, snapshots, taskList } = run;
  const { number, job, reply } = required(state.current, "iteration");
  if (personEditedTasks(run)) {
    // The marks are now theirs, but for the one that the agent was working towards.
    await taskList.markSome(
      "open",
      ({ id, status }) => job.kind === "task" && id === job.task && ["done", "in-progress"].includes(status),
    );
  } else {
    await taskList.settle(tasksAfter(state));
  }

  const files = await snapshots.take();
  await watchUsersWork(run, files, number);
  const ref = reply?.failure ? refs.tree(state.runId, files.tree) : refs.iteration(state.runId, number);
  await snapshots.keep(ref, files, `Iteration ${number}, unfinished`);
  run.record({ type: "iteration-abandoned", iteration: number, files });
}

function personEditedTasks({ state, cwd }: Run): boolean {
  const { current, stoppedAt, input } = state;
  if (!current?.interrupted || stoppedAt === null || input.tasksFile === null) return false;
  return (statFile(resolve(cwd, input.tasksFile))?.ctimeMs ?? 0) > stoppedAt;
}
