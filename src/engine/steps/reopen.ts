import type { Run } from "../context.ts";

/** Reopens in the list the tasks that the run itself blocked. The next survey takes that in as a person's edit. */
export async function reopenBlocked({ state, taskList }: Run): Promise<void> {
  const blocked = new Set(state.tasks.filter(({ block }) => block).map(({ id }) => id));
  await taskList.markSome("open", ({ id, status }) => status === "blocked" && blocked.has(id));
}
