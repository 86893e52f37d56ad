import { type TaskStatus, taskLabel } from "../core/tasks.ts";
import { oneLine, some } from "../core/text.ts";
import { isBlankList } from "../tasks/markdown/blank.ts";
import type { Plan } from "../tasks/source.ts";
import { describeTasks } from "./banner.ts";
import { type Line, styled } from "./terminal.ts";

const BOXES: Record<TaskStatus, string> = {
  open: "[ ]",
  "in-progress": "[~]",
  done: "[x]",
  blocked: "[!]",
  dropped: "[-]",
  optional: "[ ]",
};

export function taskTable(file: string, { tasks, content }: Plan): Line[] {
  if (tasks.length === 0 && isBlankList(content)) return [`${file} has no tasks.`];
  if (tasks.length === 0) {
    return [
      `${file} is free-form: it has no boxes. The agent chooses from it, and the run ends on the completion promise.`,
    ];
  }
  const rows = tasks.flatMap((task) => {
    const text = `  ${BOXES[task.status]} ${oneLine(taskLabel(task), 140)}${task.status === "optional" ? " (optional)" : ""}`;
    const fields = [
      task.dependsOn.length > 0 && `depends: ${some(task.dependsOn, 8)}`,
      task.check && `check: ${task.check}`,
      task.model && `model: ${task.model}`,
      task.testsMayChange && "tests: may change",
      task.humanGate && "gate: human",
    ];
    const row = task.status === "done" || task.status === "dropped" ? styled("dim", text) : text;
    return [row, ...fields.flatMap((each) => (each ? styled("dim", `        ${each}`) : []))];
  });
  return [styled("bold", `${file}: ${describeTasks(tasks)}`), ...rows];
}
