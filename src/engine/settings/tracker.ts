import { UsageError } from "../../core/errors.ts";
import type { Settings, TrackerChoice } from "../../core/settings.ts";
import { findRepo } from "../../services/github/login.ts";
import type { Git } from "../../system/git/git.ts";
import type { Choices } from "./schema.ts";

/** Each filter, and the sources that it fits. */
const FILTERS = {
  label: ["github", "linear"],
  repo: ["github"],
  milestone: ["github"],
  assignee: ["github"],
  "from-anyone": ["github"],
  team: ["linear"],
  project: ["linear"],
} satisfies Partial<Record<keyof Choices, string[]>>;
export const FILTER_NAMES = Object.keys(FILTERS) as (keyof typeof FILTERS)[];

/** The flags over the settings file. Its filters go with its own source, so they lapse when a flag names another. */
export function mergeChoices(file: Choices, flags: Choices): Choices {
  const lapsed = file.tasks && flags.tasks && flags.tasks !== file.tasks ? FILTER_NAMES : [];
  return { ...file, ...Object.fromEntries(lapsed.map((name) => [name, undefined])), ...flags };
}

/** Null when the tasks come from no tracker. `flag` is the one that names it. */
export async function chooseTracker(choices: Choices, git: Git, flag = "--tasks"): Promise<TrackerChoice | null> {
  const { tasks: name = "" } = choices;
  const misfit = FILTER_NAMES.find(
    (filter) => choices[filter] && !FILTERS[filter].includes(name) && !(filter === "repo" && choices.pr),
  );
  if (misfit) {
    const sources = FILTERS[misfit].map((source) => `${flag} ${source}`).join(" or ");
    throw new UsageError(`--${misfit} goes only with ${sources}.`, "Name that source, or leave it out.");
  }
  if (name !== "github" && name !== "linear") return null;
  return {
    name,
    labels: choices.label ?? [],
    repo: name === "github" ? await findRepo(git, choices.repo) : null,
    milestone: choices.milestone ?? null,
    assignee: choices.assignee ?? null,
    team: choices.team ?? null,
    project: choices.project ?? null,
    fromAnyone: choices["from-anyone"] ?? false,
  };
}

export function refuseAgentsPick(tracker: TrackerChoice | null, { pick }: Pick<Settings, "pick">): void {
  if (!tracker || pick !== "agent") return;
  throw new UsageError(
    `--pick agent needs a task file in which the agent can mark its choice, and ${tracker.name} has none.`,
    "Leave it out: Ralph takes the issues by priority.",
  );
}
