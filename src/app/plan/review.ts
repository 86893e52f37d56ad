import { UsageError } from "../../core/errors.ts";
import { byId, isUnfinished, type Task, taskLabel } from "../../core/tasks.ts";
import { oneLine, some } from "../../core/text.ts";
import { boundsIn } from "../../gates/bounds/stated-bounds.ts";
import { isSettled, withoutMark } from "../../tasks/common/boxes.ts";
import { isOwnId, normalTitle, titleVariants } from "../../tasks/common/titles.ts";
import { isBlankList } from "../../tasks/markdown/blank.ts";
import type { ListedTask, Plan } from "../../tasks/source.ts";
import { openTaskSource, validatePlan } from "../../tasks/sources.ts";
import type { PlanSetup } from "./setup.ts";

/** Matches acceptance criteria in a task's text. Nested boxes count as criteria, since each must be ticked. */
const CRITERIA = /\n.*(?:accept|criteri|done when|definition of done|[驗验]收|[-*+] \[.?\])/i;
const MAX_NOTICES = 10;

/**
 * Validates and repairs what the planner wrote. It puts back earlier tasks that must stay, and reopens any that
 * the planner ticked. An unusable draft throws a `UsageError`, whose fix is addressed to the planner.
 */
export async function acceptDraft(setup: PlanSetup): Promise<{ plan: Plan; warnings: string[] }> {
  const { input, tasksFile, earlier, replan } = setup;
  const source = openTaskSource(input.cwd, tasksFile);
  const known = earlier?.tasks ?? [];
  const draft = await source.read(known);
  if (draft.tasks.length === 0) throw noTasks(`${tasksFile} has no tasks.`, draft);

  const protectedTasks = byId(known.filter(({ status }) => !replan || isSettled(status)));
  const listed = byId(draft.tasks);
  for (const old of protectedTasks.values()) refuseRewrite(old, listed.get(old.id));
  const lost = [...protectedTasks.values()].filter(({ id }) => !listed.has(id));
  const wanted = draft.tasks.map((task) => ({
    ...task,
    status: protectedTasks.get(task.id)?.status ?? statusWithoutClaim(task),
  }));
  const remarked = draft.tasks.filter(({ status }, at) => status !== wanted[at]?.status);
  if (lost.length > 0 || remarked.length > 0) {
    // A source restores only unfinished tasks, so the finished ones get their marks in a second step.
    const reopened = lost.map((task): Task => ({ ...task, status: "open" }));
    await source.write([...wanted, ...reopened], known.length > 0 ? (earlier?.backup ?? null) : null);
    await source.write([...wanted, ...lost], null);
  }

  const restored = byId((await source.read(known)).tasks);
  const missing = [...protectedTasks.values()].filter(({ id, status }) => restored.get(id)?.status !== status);
  if (missing.length > 0)
    throw new UsageError(`Earlier tasks are gone: ${listTasks(missing)}.`, "Put them back as they were.");
  const plan = await source.read([]);
  refuseRepeatedId(plan, known);
  validatePlan(plan, tasksFile);
  if (known.length === 0 && !plan.tasks.some(isUnfinished)) throw noTasks(`${tasksFile} has no open task.`, plan);

  const added = [...restored.values()].filter((task) => isUnfinished(task) && !protectedTasks.has(task.id));
  const withoutCriteria = added.filter(({ text }) => !CRITERIA.test(text));
  const warnings = [
    ...warn("The planner removed these, and they were put back", lost),
    ...warn("The planner changed the marks of these, and that was undone", remarked),
    ...(earlier && !replan ? warnOfLostText(earlier, plan) : []),
    ...warnOfRevision(known.filter(isUnfinished), restored),
    ...warn("No acceptance criteria", withoutCriteria),
    ...(added.length === 0 && !replan ? ["The planner added no task."] : []),
    ...warnOfLostBound(setup.idea?.text ?? "", plan),
    ...plan.notices.slice(0, MAX_NOTICES),
  ];
  return { plan, warnings };
}

/** A run does not see the idea, so it measures a bound only if a task repeats it. */
function warnOfLostBound(idea: string, { tasks }: Plan): string[] {
  const kept = tasks.filter(isUnfinished).flatMap(({ text }) => boundsIn(text));
  const lost = boundsIn(idea).find(({ percent }) => !kept.some((bound) => bound.percent >= percent));
  return lost ? [`The idea asks for ${lost.percent}% coverage, and no task does, so a run will not measure it.`] : [];
}

/** Only a run's checks make a task done. */
function statusWithoutClaim({ status }: Task): Task["status"] {
  return status === "done" || status === "in-progress" ? "open" : status;
}

/** Refuses a draft that changes an earlier task. New work under a finished task's id would pass for done. */
function refuseRewrite(old: ListedTask, now: ListedTask | undefined): void {
  if (!now) return;
  const fix = "Leave the earlier tasks as they were, and give each new task an id that none has had.";
  if (!titleVariants(now.title).includes(normalTitle(old.title)))
    throw new UsageError(`${old.id} was "${oneLine(old.title, 80)}", and is now "${oneLine(now.title, 80)}".`, fix);
  const fields = ({ check, testsMayChange, files, humanGate }: Task): string =>
    `${testsMayChange && files} ${humanGate} ${check}`;
  if (isUnfinished(old) && fields(old) !== fields(now))
    throw new UsageError(`The check, gate or tests field of the earlier task ${old.id} was changed.`, fix);
  const lost = firstLostLine(old.text.replace(/^.*/, ""), now.text);
  if (lost) throw new UsageError(`The earlier task ${old.id} has lost "${oneLine(lost, 80)}".`, fix);
}

/** Text around the tasks may have been turned into tasks, so only its author can say whether it is missed. */
function warnOfLostText(earlier: Plan, now: Plan): string[] {
  const lost = !isBlankList(earlier.content) && firstLostLine(earlier.content, now.content);
  if (!lost) return [];
  return [`The planner removed or reworded text, starting with "${oneLine(lost, 80)}". The earlier copy has it.`];
}

/** Finds the first line of `before` whose words are not in `after`. Marks, punctuation and wrapping may change. */
function firstLostLine(before: string, after: string): string | undefined {
  const words = (line: string): string => withoutMark(line).replace(/[^\p{L}\p{N}]+/gu, "");
  const lines = after.split("\n").map(words);
  const [whole, joined] = [new Set(lines), lines.join("")];
  return before.split("\n").find((line) => !whole.has(words(line)) && !joined.includes(words(line)));
}

/** If two tasks had one id, a `depends:` field could name only the first of them. */
function refuseRepeatedId({ tasks }: Plan, known: readonly Task[]): void {
  const before = byId(known);
  const ids = tasks.flatMap(({ id }) => (before.has(id) ? [] : (/^(.+)~\d+$/.exec(id)?.[1] ?? [])));
  const repeated = ids.find(isOwnId);
  if (repeated) throw new UsageError(`Two tasks have the id ${repeated}.`, "Give each task an id of its own.");
}

function warnOfRevision(unfinished: Task[], now: Map<string, Task>): string[] {
  const kept = unfinished.flatMap((old) => {
    const task = now.get(old.id);
    return task && isUnfinished(task) ? { ...old, now: task } : [];
  });
  const stays = byId(kept);
  const gone = unfinished.filter(({ id }) => !stays.has(id));
  const rechecked = kept.filter((task) => task.check && task.check !== task.now.check);
  const ungated = kept.filter((task) => task.humanGate && !task.now.humanGate);
  return [
    ...warn("No longer to be done", gone),
    ...warn("The check was changed or removed", rechecked),
    ...warn("No longer held for a person", ungated),
  ];
}

function noTasks(cause: string, { notices }: Plan): UsageError {
  return new UsageError(cause, ["Write each task in the form given above.", ...notices.slice(0, 3)].join("\n"));
}

function warn(what: string, tasks: Task[]): string[] {
  return tasks.length > 0 ? [`${what}: ${listTasks(tasks)}.`] : [];
}

function listTasks(tasks: Task[]): string {
  const labels = tasks.map((task) => oneLine(taskLabel(task), 60));
  return some(labels, 10);
}
