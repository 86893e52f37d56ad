import { isFinished } from "./events.ts";
import { type HandOver, handOvers } from "./hand-over.ts";
import { type Need, needsOf } from "./needs.ts";
import { type Proof, unproven } from "./proof.ts";
import type { Input } from "./settings.ts";
import type { State } from "./state.ts";
import { withoutHeldWork } from "./steering.ts";
import type { TrackedTask } from "./tasks.ts";

/** This is what a run leaves for a person to do. */
export interface LeftToDo {
  needs: Need[];
  blocked: HandOver[];
  unproven: Proof[];
  /** This later run has finished, or taken over, the last of what this one left. */
  settledBy: string | null;
}

/** Leaves out what a later run on the same list has dealt with. `others` is read only while something is left. */
export function leftToDo(state: State, others: Iterable<State>): LeftToDo {
  let left = { needs: needsOf(state), blocked: handOvers(state), unproven: unproven(withoutHeldWork(state)) };
  for (const later of countLeft(left) > 0 ? others : []) {
    if (later.lastEventAt <= state.lastEventAt || sourceOf(later.input) !== sourceOf(state.input)) continue;
    const hasFinishedPrompt = isFinished(later.ending?.outcome) && promptOf(later.input) === promptOf(state.input);
    const unless = (isSettled: (task: TrackedTask) => unknown) => {
      const settled = new Set(later.tasks.filter(isSettled).map(taskKey));
      return ({ task }: { task: TrackedTask | null }): boolean =>
        !(task ? settled.has(taskKey(task)) : hasFinishedPrompt);
    };
    const isStillOpen = unless(({ status, block }) => status === "done" || status === "dropped" || block);
    left = {
      needs: left.needs.filter(isStillOpen),
      blocked: left.blocked.filter(isStillOpen),
      // A tick alone proves nothing, so the later run must have closed the task or inherited its closing.
      unproven: left.unproven.filter(unless(({ closed }) => closed)),
    };
    if (countLeft(left) === 0) return { ...left, settledBy: later.runId };
  }
  return { ...left, settledBy: null };
}

export function countLeft({ needs, blocked, unproven }: Record<"needs" | "blocked" | "unproven", unknown[]>): number {
  return needs.length + blocked.length + unproven.length;
}

/** Returns the same text for two runs that take their tasks from the same place. */
export function sourceOf({ cwd, tasksFile, tracker }: Input): string {
  return JSON.stringify(tracker ?? [cwd, tasksFile]);
}

/** An id may be used again for other work, so a task is the same in two runs only if its title is too. */
export function taskKey({ id, title }: Pick<TrackedTask, "id" | "title">): string {
  return JSON.stringify([id, title]);
}

function promptOf({ promptText, promptFile, goal }: Input): string {
  return JSON.stringify([promptText, promptFile, goal]);
}
