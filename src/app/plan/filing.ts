import { createHash } from "node:crypto";
import { UsageError } from "../../core/errors.ts";
import { fenced, paragraphs } from "../../core/markdown.ts";
import { byId, isUnfinished } from "../../core/tasks.ts";
import { count, inert, oneLine, some } from "../../core/text.ts";
import { loadShapes, redactor } from "../../system/process/redact.ts";
import { normalTitle } from "../../tasks/common/titles.ts";
import type { ListedTask } from "../../tasks/source.ts";
import {
  type IssueCreator,
  type IssueRef,
  MOST_ISSUES,
  type NewIssue,
  STAMP_PREFIX,
} from "../../tasks/trackers/tracker.ts";

const TITLE_LENGTH = 255;
/** An issue may have 65,536 characters, and this leaves room for a list of its blockers. */
const BODY_LENGTH = 60_000;

export interface Entry {
  task: ListedTask;
  issue: NewIssue;
  /** The ids of the unfinished tasks that this task depends on. */
  after: string[];
  filed: IssueRef | null;
}

/** Returns the unfinished tasks, each after those that it depends on, with any issue that it already has. */
export async function prepareFiling(
  creator: IssueCreator,
  tasks: ListedTask[],
  env: NodeJS.ProcessEnv,
): Promise<Entry[]> {
  const unfinished = byId(tasks.filter(isUnfinished));
  if (unfinished.size > MOST_ISSUES) throw tooLarge(`The list has more than ${count(MOST_ISSUES, "open task")}`);
  await loadShapes();
  const entries = new Map<string, Omit<Entry, "filed">>();
  const add = (task: ListedTask): void => {
    if (entries.has(task.id)) return;
    const blockers = task.dependsOn.flatMap((id) => unfinished.get(id) ?? []);
    if (blockers.length > creator.mostBlockers)
      throw tooLarge(`${task.id} depends on more than ${count(creator.mostBlockers, "task")}`);
    blockers.forEach(add);
    entries.set(task.id, { task, issue: issueFor(task, redactor(env)), after: blockers.map(({ id }) => id) });
  };
  unfinished.forEach(add);

  const found = await creator.find([...entries.values()].map(({ issue }) => issue.stamp));
  return [...entries.values()].map((entry) => ({ ...entry, filed: found.get(entry.issue.stamp) ?? null }));
}

/** Files what is missing, and finishes what an earlier try left half done. */
export async function fileIssues(
  creator: IssueCreator,
  entries: Entry[],
  onFiled: (entry: Entry, as: IssueRef) => void,
): Promise<void> {
  const issues = new Map<string, IssueRef>();
  for (const entry of entries) {
    const blockers = entry.after.flatMap((id) => issues.get(id) ?? []);
    const filed = entry.filed ?? (await creator.create(entry.issue, blockers));
    if (!entry.filed) onFiled(entry, filed);
    if (blockers.length > 0) await creator.link?.(filed, blockers);
    issues.set(entry.task.id, filed);
  }
}

/** Warns of the fields that these tasks will lose, since a run reads no field from an issue. */
export function lostFields(tasks: ListedTask[]): string[] {
  const fields: [string, (task: ListedTask) => unknown][] = [
    ["gate: human", (task) => task.humanGate],
    ["check:", (task) => task.check],
    ["tests: may change", (task) => task.testsMayChange],
    ["model:", (task) => task.model],
    ["The mark of a blocked task", (task) => task.status === "blocked"],
  ];
  return fields.flatMap(([name, has]) => {
    const ids = tasks.filter(has).map(({ id }) => id);
    return ids.length > 0
      ? `${name} has no effect in an issue, so a run from the tracker ignores it for ${some(ids)}.`
      : [];
  });
}

/** The task's text is in a fence, where no mention, link or "blocked by" takes effect. */
function issueFor({ id, title, text }: ListedTask, redact: (text: string) => string): NewIssue {
  const digest = createHash("sha256").update(`${id}\n${normalTitle(title)}`);
  const stamp = STAMP_PREFIX + digest.digest("hex").slice(0, 12);
  const body = paragraphs(fenced(redact(inert(text))), `Filed by Ralph as ${stamp}`);
  if (body.length > BODY_LENGTH) throw tooLarge(`${id} has more than ${count(BODY_LENGTH, "character")}`);
  return { title: oneLine(redact(title), TITLE_LENGTH), body, stamp };
}

function tooLarge(cause: string): UsageError {
  return new UsageError(`${cause}, which is too many for the tracker.`, "Split it. Nothing was filed.");
}
