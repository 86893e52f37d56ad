import { UsageError } from "../../core/errors.ts";
import { taskLabel } from "../../core/tasks.ts";
import { count, oneLine, shellQuote } from "../../core/text.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { chooseTracker, FILTER_NAMES, mergeChoices } from "../../engine/settings/tracker.ts";
import { definitionOf, TRACKER_NAMES } from "../../services/trackers.ts";
import type { Git } from "../../system/git/git.ts";
import { readUserSecrets } from "../../system/git/secrets/user-secrets.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { rememberSecret } from "../../system/process/redact.ts";
import type { Plan } from "../../tasks/source.ts";
import type { IssueCreator } from "../../tasks/trackers/tracker.ts";
import { field, print, styled } from "../../ui/text/terminal.ts";
import { fileIssues, lostFields, prepareFiling } from "./filing.ts";
import type { Person } from "./questions.ts";
import { warningLines } from "./view.ts";

export interface Destination {
  creator: IssueCreator;
  /** The words after `--to` or `--tasks` that choose these issues again. */
  words: string;
  /** The flags that choose the same task list again. */
  listWords: string;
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
