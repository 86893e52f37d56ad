import { UsageError } from "../core/errors.ts";
import { text } from "../core/setting-kinds.ts";
import type { TrackerChoice } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import type { Git } from "../system/git/git.ts";
import type { RetryPolicy } from "../system/http/http.ts";
import type { TrackerDefinition, TrackerOption, TrackerOptions } from "../tasks/trackers/definition.ts";
import type { Tracker } from "../tasks/trackers/tracker.ts";
import { gitea } from "./gitea/definition.ts";
import { github } from "./github/definition.ts";
import { linear } from "./linear/definition.ts";

/** The keys are the names that `--tasks` and `--to` take. */
const TABLE = { github, linear, gitea };

export const TRACKERS: ReadonlyMap<string, TrackerDefinition> = new Map(Object.entries(TABLE));
export const TRACKER_NAMES = [...TRACKERS.keys()];

/** Intersects the trackers' options. The types of `Choices` and of the library's options come from it. */
type AllOptions = {
  [Name in keyof typeof TABLE]: (options: (typeof TABLE)[Name]["options"]) => void;
}[keyof typeof TABLE] extends (options: infer All) => void
  ? All
  : never;

/** The table of settings includes these rows. They choose the work, so `resume` cannot change them. */
export const TRACKER_OPTIONS = Object.fromEntries(
  [...TRACKERS.values()].flatMap(({ options }) =>
    Object.entries(options).map(([flag, option]) => [flag, { ...option, fixed: true }]),
  ),
) as { [Flag in keyof AllOptions]: AllOptions[Flag] & { fixed: true } };

/** Stands in for a library user's `TaskSource`, which only the program that has its code can open. */
const CUSTOM: TrackerDefinition = {
  title: "TaskSource",
  options: { project: { ...text("NAME", "a name"), help: "the name of the source" } },
  tokenVariables: () => [],
  open: refuseCustom,
  openCreator: refuseCustom,
};

function refuseCustom({ project }: Record<string, unknown>): never {
  throw new UsageError(
    `The task source "${project}" is part of the program that started this run.`,
    "Go on from that program, with the library's `resume({ tasks })`.",
  );
}

export function definitionOf({ name }: TrackerChoice): TrackerDefinition {
  return TRACKERS.get(name) ?? CUSTOM;
}

/** Makes the stored form of a choice from values by flag. It has a field for every option of every tracker. */
export function trackerChoice(name: string, values: Record<string, unknown>): TrackerChoice {
  const options: TrackerOptions = TRACKER_OPTIONS;
  const fields = Object.entries(options).map(([flag, { storedAs = flag, unset }]) => [storedAs, values[flag] ?? unset]);
  return { name, ...Object.fromEntries(fields) };
}

export async function openTracker(choice: TrackerChoice, git: Git, retry: RetryPolicy): Promise<Tracker> {
  return definitionOf(choice).open(choice, git, retry);
}

/** Describes a choice for the banner, as in `GitHub, repo acme/shed, label bug`. */
export function describeTracker(choice: TrackerChoice | null): string | null {
  if (!choice) return null;
  const { title, options } = definitionOf(choice);
  // Single values, such as the repository, come first, then lists, and switches last.
  const rank = ({ value, repeats }: TrackerOption): number => (repeats ? 1 : value ? 0 : 2);
  const rows = Object.entries(options).sort(([, a], [, b]) => rank(a) - rank(b));
  const filters = rows.flatMap(([flag, { storedAs = flag, summary = flag }]) =>
    [choice[storedAs] || []].flat().map((value) => (value === true ? summary : `${flag} ${value}`)),
  );
  return oneLine([title, ...filters].join(", "), 200);
}
