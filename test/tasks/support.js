import { editMarkdown } from "../../src/tasks/markdown/format.ts";
import { parseMarkdown } from "../../src/tasks/markdown/parse.ts";

export const read = (text, known) => parseMarkdown(text, known).tasks;
export const ids = (text, known) => read(text, known).map(({ id }) => id);
/** Such as `open Add login`. */
export const listing = (text) => read(text).map(({ status, title }) => `${status} ${title}`);

function withStatuses(tasks, statuses) {
  return tasks.map((task) => ({ ...task, status: statuses[task.id] ?? task.status }));
}

/** What a run writes when it left the file as `before`, finds it as `now`, and has decided on `statuses`. */
export function settle(before, now, statuses = {}) {
  const known = read(before);
  const knownIds = new Set(known.map(({ id }) => id));
  const added = read(now, known).filter(({ id }) => !knownIds.has(id));
  return editMarkdown(now, withStatuses([...known, ...added], statuses), before);
}
