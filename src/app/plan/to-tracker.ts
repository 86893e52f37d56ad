import { createHash } from "node:crypto";
import { UsageError } from "../../core/errors.ts";
import { fenced, paragraphs } from "../../core/markdown.ts";
import { byId, isUnfinished, taskLabel } from "../../core/tasks.ts";
import { count, inert, oneLine, shellQuote, some } from "../../core/text.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { chooseTracker, FILTER_NAMES, mergeChoices } from "../../engine/settings/tracker.ts";
import { definitionOf, TRACKER_NAMES } from "../../services/trackers.ts";
import type { Git } from "../../system/git/git.ts";
import { readUserSecrets } from "../../system/git/secrets/user-secrets.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { loadShapes, redactor, rememberSecret } from "../../system/process/redact.ts";
import { normalTitle } from "../../tasks/common/titles.ts";
import type { ListedTask, Plan } from "../../tasks/source.ts";
import {
  type IssueCreator,
  type IssueRef,
  MOST_ISSUES,
  type NewIssue,
  STAMP_PREFIX,
} from "../../tasks/trackers/tracker.ts";
import { field, print, styled } from "../../ui/text/terminal.ts";
import type { Person } from "./questions.ts";
import { warningLines } from "./view.ts";

export interface Destination {
  creator: IssueCreator;
  /** After `--to` or `--tasks`, these words choose the same issues again. */
  words: string;
  /** These flags choose the same task list again. */
  listWords: string;
}

const TITLE_LENGTH = 255;
/** An issue may have 65,536 characters, and this leaves room for a list of its blockers. */
const BODY_LENGTH = 60_000;

interface Entry {
  task: ListedTask;
  issue: NewIssue;
  after: string[];
  filed: IssueRef | null;
}

/** Resolves to null without `--to`. It connects now, so that a bad token or label is found before a planner is paid. */
export async function findDestination(
  to: unknown,
  { config, flags }: { config: Choices; flags: Choices },
  git: Git,
  retry: RetryPolicy,
): Promise<Destination | null> {
  if (to !== undefined && !TRACKER_NAMES.includes(String(to)))
    throw new UsageError(`--to cannot be ${JSON.stringify(to)}.`, `Give one of ${TRACKER_NAMES.join(", ")}.`);
  const choices = to ? mergeChoices(config, { ...flags, tasks: String(to) }) : { ...flags, tasks: undefined };
  const choice = await chooseTracker(choices, git, "--to");
  if (!choice) return null;
  // The planner can read `.env`, and may quote it in a task that others will see.
  for (const { name, secret } of await readUserSecrets(git, () => false)) rememberSecret(name, secret);
  const filters = FILTER_NAMES.flatMap((name) =>
    [flags[name] ?? []].flat().flatMap((each) => [`--${name}`, `${each}`]),
  );
  return {
    creator: await definitionOf(choice).openCreator(choice, git, retry),
    words: [choice.name, ...filters].map(shellQuote).join(" "),
    listWords: flags.tasks ? ` --tasks ${shellQuote(flags.tasks)}` : "",
  };
}

/** Shows what is to be filed, and files it once someone has agreed. `consent` is whom to ask, or true for `--yes`. */
export async function sendToTracker(
  { creator, words, listWords }: Destination,
  { tasks }: Plan,
  consent: Person | true | null,
): Promise<void> {
  const again = `ralph plan${listWords} --to ${words}`;
  const withRetryAdvice = (error: unknown): never => {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.message, `${error.fix}\n\`${again}\` then files what is missing.`);
  };
  const entries = await prepareFiling(creator, tasks, process.env).catch(withRetryAdvice);
  const missing = entries.filter(({ filed }) => !filed).map(({ task }) => task);
  print([
    styled("bold", `${creator.place}: ${missing.length} to file, ${entries.length - missing.length} filed already`),
    ...entries.flatMap(({ task, filed }) => field(filed?.id ?? "new", oneLine(taskLabel(task), 140))),
    ...warningLines(lostFields(missing)),
  ]);

  if (missing.length > 0 && consent !== true) {
    if (!consent)
      throw new UsageError("Nothing was filed, since there is no terminal to ask at.", `Type \`${again} --yes\`.`);
    if (!(await consent.agrees(`File ${count(missing.length, "issue")}?`)))
      return print(["Nothing was filed.", ...field("Next", `edit the list; then ${again}`)]);
  }
  await fileIssues(creator, entries, ({ task }, { id, url }) => print([`Filed ${task.id} as ${id}: ${url}`])).catch(
    withRetryAdvice,
  );
  print(field("Next", `ralph run --tasks ${words}`));
}

/** Returns the unfinished tasks, each after those that it depends on, with any issue that it already has. */
async function prepareFiling(creator: IssueCreator, tasks: ListedTask[], env: NodeJS.ProcessEnv): Promise<Entry[]> {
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
async function fileIssues(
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
function lostFields(tasks: ListedTask[]): string[] {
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
