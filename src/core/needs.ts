import type { State } from "./state.ts";
import { dueTasks, isOpen, isRequired, type TrackedTask, taskLabel } from "./tasks.ts";
import { oneLine, shellQuote } from "./text.ts";

/** A need is something that only a person can settle. */
export type Need =
  | { kind: "approval"; iteration: number; task: TrackedTask | null }
  | { kind: "question"; iteration: number; task: TrackedTask | null; text: string }
  | { kind: "gate"; task: TrackedTask };

/** Returns all that waits for a person now, whether or not other work goes on meanwhile. */
export function needsOf({ held: approval, question, tasks }: Pick<State, "held" | "question" | "tasks">): Need[] {
  const needs: Need[] = [];
  if (approval && !approval.rejection) {
    const task = tasks.find(({ id }) => id === approval.task) ?? null;
    needs.push({ kind: "approval", iteration: approval.iteration, task });
  }
  if (question) needs.push({ kind: "question", ...question, task: null });
  for (const task of tasks)
    if (task.question && isOpen(task) && isRequired(task)) needs.push({ kind: "question", ...task.question, task });
  for (const task of dueTasks(tasks)) if (task.humanGate) needs.push({ kind: "gate", task });
  return needs;
}

/** The key stays the same for as long as the need lasts, and no other need has it. */
export function needKey(need: Need): string {
  return `${need.kind} ${need.kind === "gate" ? need.task.id : need.iteration}`;
}

export function describeNeed(need: Need): string {
  const task = need.task && oneLine(taskLabel(need.task), 100);
  switch (need.kind) {
    case "approval":
      return `Iteration ${need.iteration}${task ? ` (${task})` : ""} waits for your approval.`;
    case "question":
      return `The agent asks${task ? `, about ${task}` : ""}: ${need.text}`;
    case "gate":
      return `A person must release ${task}.`;
  }
}

/** Returns the command that settles a need. It names the task only if `all` the needs leave that in doubt. */
export function replyCommand(need: Need, all: readonly Need[]): string {
  const isAlone = all.filter(({ kind }) => (kind === "question") === (need.kind === "question")).length === 1;
  const id = need.task ? shellQuote(need.task.id) : "";
  switch (need.kind) {
    case "approval":
      return `ralph diff ${need.iteration}, then ralph approve or ralph reject "REASON"`;
    case "question":
      return `ralph answer ${isAlone || !id ? "" : `--task ${id} `}"YOUR ANSWER"`;
    case "gate":
      return `ralph approve${isAlone ? "" : ` ${id}`}`;
  }
}
