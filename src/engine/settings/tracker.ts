import { UsageError } from "../../core/errors.ts";
import type { Settings, TrackerChoice } from "../../core/settings.ts";
import { TRACKER_NAMES, TRACKER_OPTIONS, TRACKERS, trackerChoice } from "../../services/trackers.ts";
import type { Git } from "../../system/git/git.ts";
import type { Choices } from "./choices.ts";

export const FILTER_NAMES = Object.keys(TRACKER_OPTIONS) as (keyof typeof TRACKER_OPTIONS)[];

/** Flags win over the settings file. The file's filters belong to its own source, and lapse if a flag names another. */
export function mergeChoices(file: Choices, flags: Choices): Choices {
  const lapsed = file.tasks && flags.tasks && flags.tasks !== file.tasks ? FILTER_NAMES : [];
  return { ...file, ...Object.fromEntries(lapsed.map((name) => [name, undefined])), ...flags };
}

/** Resolves to null if the tasks do not come from a tracker. `flag` is the flag that names the source. */
export async function chooseTracker(choices: Choices, git: Git, flag = "--tasks"): Promise<TrackerChoice | null> {
  const { tasks: name = "" } = choices;
  const definition = TRACKERS.get(name);
  const own = FILTER_NAMES.filter((filter) => definition?.options[filter]);
  // `--repo` also names the repository of a pull request, whatever the source of the tasks is.
  const misplaced = FILTER_NAMES.find(
    (filter) =>
      choices[filter] && !own.includes(filter) && !(filter === "repo" && (choices.pr || choices["pr-per-task"])),
  );
  if (misplaced) {
    const owners = TRACKER_NAMES.filter((each) => TRACKERS.get(each)?.options[misplaced]);
    const sources = owners.map((each) => `${flag} ${each}`).join(" or ");
    throw new UsageError(`--${misplaced} goes only with ${sources}.`, "Name that source, or leave it out.");
  }
  if (!definition) return null;
  const choice = trackerChoice(name, Object.fromEntries(own.map((filter) => [filter, choices[filter]])));
  return { ...choice, ...(await definition.resolve?.(choice, git)) };
}

export function refuseAgentsPick(tracker: TrackerChoice | null, { pick }: Pick<Settings, "pick">): void {
  if (!tracker || pick !== "agent") return;
  throw new UsageError(
    `--pick agent needs a task file in which the agent can mark its choice, and ${tracker.name} has none.`,
    "Leave it out: Ralph takes the issues by priority.",
  );
}
