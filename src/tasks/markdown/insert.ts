import type { TaskDraft } from "../../core/recovery.ts";
import type { Task } from "../../core/tasks.ts";
import { lineEnding } from "../common/lines.ts";
import { partIds } from "../common/part-ids.ts";
import type { Parsed } from "./parse.ts";

/** Returns the file's lines with new tasks above the task `before`, each in the same form as that one. */
export function insertTasks({ lines, tasks }: Parsed, drafts: TaskDraft[], before: Task["id"]): string[] | null {
  const block = tasks.find(({ id }) => id === before)?.block;
  if (!block) return null;
  const { start, box, isHeading } = block;
  const first = lines[start] ?? "";
  const lead = box ? `${first.slice(0, box.start - 1)}[ ] ` : (/^\s*#+\s/.exec(first)?.[0] ?? "");
  const indent = lead.slice(0, -"[ ] ".length).replace(/\S/g, " ");
  const ids = partIds(before, drafts.length, tasks);
  const added = drafts.flatMap(({ title, description }, at) => {
    const id = ids[at];
    // A bare number is an id only after the word "Task", and a heading with no box is a task only with it.
    const label = id === undefined ? title : /^\d+[a-z]$/.test(id) || !box ? `Task ${id}: ${title}` : `${id} ${title}`;
    return isHeading
      ? [lead + label, "", box ? description : `- [ ] ${description}`, ""]
      : [lead + label, indent + description];
  });
  const ending = lineEnding(lines.join(""));
  return lines.toSpliced(start, 0, ...added.map((line) => line + ending));
}
