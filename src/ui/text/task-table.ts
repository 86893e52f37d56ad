import { describeTasks } from "../../core/describe.ts";
import { taskLabel } from "../../core/tasks.ts";
import { oneLine, some } from "../../core/text.ts";
import { isSettled, MARK_OF } from "../../tasks/common/boxes.ts";
import { isBlankList } from "../../tasks/markdown/blank.ts";
import type { Plan } from "../../tasks/source.ts";
import { type Line, styled } from "./terminal.ts";

export function taskTable(file: string, { tasks, content }: Plan): Line[] {
  if (tasks.length === 0 && isBlankList(content)) return [`${file} has no tasks.`];
  if (tasks.length === 0) {
    return [
      `${file} is free-form: it has no boxes. The agent chooses from it, and the run ends on the completion promise.`,
    ];
  }
  const rows = tasks.flatMap((task) => {
    const [mark, note] = task.status === "optional" ? [MARK_OF.open, " (optional)"] : [MARK_OF[task.status], ""];
    const text = `  [${mark}] ${oneLine(taskLabel(task), 140)}${note}`;
    const fields = [
      task.dependsOn.length > 0 && `depends: ${some(task.dependsOn, 8)}`,
      task.check && `check: ${task.check}`,
      task.model && `model: ${task.model}`,
      task.testsMayChange && "tests: may change",
      task.humanGate && "gate: human",
    ];
    const row = isSettled(task.status) ? styled("dim", text) : text;
    return [row, ...fields.flatMap((each) => (each ? styled("dim", `        ${each}`) : []))];
  });
  return [styled("bold", `${file}: ${describeTasks(tasks)}`), ...rows];
}
