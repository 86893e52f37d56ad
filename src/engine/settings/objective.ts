import { resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Measure } from "../../core/measures.ts";
import { goalOf } from "../../core/pull-requests.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { filesNamedBy } from "../../gates/metric/measuring-files.ts";
import { missingProgram } from "../../system/process/which.ts";
import type { Configured } from "../session/setup.ts";
import type { Choices } from "./choices.ts";

/** These flags say what the work is or when it ends, which an objective says by itself. */
const RIVAL_FLAGS = [
  "goal",
  "tasks",
  "only",
  "completion-promise",
  "every",
  "on-fail",
  "pick",
  "from-pr",
  "pr-per-task",
  "until",
] as const;

/** A run on a pull request gets no objective, so the flags are looked at too. */
export function refuseObjectivesRivals(input: Input, settings: Settings, flags: Choices): void {
  const direction = input.objective?.direction ?? (["minimize", "maximize"] as const).find((name) => flags[name]);
  const tasks = input.tasksFile ?? input.tracker;
  const inForce = { ...flags, goal: input.goal, every: settings.every, until: goalOf(settings), tasks };
  const rival = RIVAL_FLAGS.find((name) => inForce[name]);
  if (direction && rival)
    throw new UsageError(
      `--${rival} cannot go with --${direction}, where each iteration tries one idea and the figure decides.`,
      "Leave one of them out.",
    );
}

/** Adds the objective of `--minimize` or `--maximize` to the input, if there is one. */
export async function withObjective(input: Input, configured: Configured): Promise<Input> {
  const { git, choices, flags, isForWorkers } = configured;
  const direction = flags.maximize || (choices.maximize && !choices.minimize) ? "maximize" : "minimize";
  const what = choices[direction];
  if (what === undefined) return input;

  const named = choices.measure?.find(({ name }) => name === what);
  const program = named || isForWorkers ? null : missingProgram(what, input.cwd, git.env);
  if (program && !program.includes("/"))
    throw new UsageError(
      `--${direction} "${oneLine(what, 60)}" names no measure, and the program ${program} was not found.`,
      "Give the name of a [[measure]] in ralph.config.toml, or a command whose last line of output is a number.",
    );
  const measure: Measure = named ?? {
    name: oneLine(what, 60),
    command: what,
    report: null,
    reading: { kind: "last-line" },
    atLeast: null,
    atMost: null,
  };
  const files = (await filesNamedBy(measure.command, git, input)).filter((path) => !isReport(path, measure, input));
  return { ...input, objective: { direction, measure, files } };
}

function isReport(path: string, { report }: Measure, { root, cwd }: Input): boolean {
  return report !== null && resolve(root, path) === resolve(cwd, report);
}
