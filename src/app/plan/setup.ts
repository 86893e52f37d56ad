import { existsSync, statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { defaultAgent, refuseUnfitAgents } from "../../agents/agents.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import { UsageError } from "../../core/errors.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { tryConfinement } from "../../engine/session/confining.ts";
import { checkSandbox } from "../../engine/session/setup.ts";
import { findInput, findTasksFile } from "../../engine/settings/input.ts";
import { applyChoices } from "../../engine/settings/resolve.ts";
import type { Choices } from "../../engine/settings/schema.ts";
import { detect } from "../../gates/checks/detect.ts";
import { TRACKER_NAMES } from "../../services/trackers.ts";
import { Git } from "../../system/git/git.ts";
import { refuseOldGit } from "../../system/git/git-version.ts";
import { readTextFile } from "../../system/git/text-file.ts";
import { refuseUnfinishedOperation } from "../../system/git/unfinished.ts";
import type { Idea } from "./idea.ts";

const DEFAULT_TASKS_FILE = "milestone-steps.md";
const NOT_FILES = [...TRACKER_NAMES, "none"];

export interface Request {
  root: string;
  cwd: string;
  tasksFile: string;
  /** Null only for a revision. */
  idea: Idea | null;
  replan: boolean;
  templateFile: string | null;
  config: Choices;
  flags: Choices;
}

/** Everything about the planning that is known before it starts. */
export interface Setup extends Pick<Request, "tasksFile" | "idea" | "replan"> {
  input: Input;
  settings: Settings;
  /** The project's own. */
  checks: string[];
  /** The user's, in place of the built-in one. */
  template: string | null;
}

/** A plan is always written to a file, even in a project whose runs read a tracker. */
export function chooseTasksFile(cwd: string, config: Choices, flags: Choices): string {
  if (flags.tasks && NOT_FILES.includes(flags.tasks)) {
    throw new UsageError(
      `A plan is written to a file, so --tasks cannot be ${flags.tasks}.`,
      `Name a file, or leave it out. To file the tasks as issues, add --to ${TRACKER_NAMES.join(" or --to ")}.`,
    );
  }
  const named = flags.tasks ?? config.tasks;
  return named && !NOT_FILES.includes(named) ? named : (findTasksFile(cwd) ?? DEFAULT_TASKS_FILE);
}

/** Refuses what cannot work, and changes nothing. */
export async function setUp(request: Request, env: NodeJS.ProcessEnv): Promise<Setup> {
  const { root, cwd, tasksFile, idea, replan, templateFile, config, flags } = request;
  refuseBlockedPath(cwd, tasksFile);
  const chosen = [config, flags].reduce(applyChoices, defaultSettings(defaultAgent(env)));
  const settings = { ...chosen, judge: null, review: null };
  const template = templateFile === null ? null : readTextFile(resolve(cwd, templateFile), templateFile);
  if (template?.trim() === "") throw new UsageError(`${templateFile} is empty.`, "Write one sample task in it.");

  const found = await findInput({ root, cwd, promptText: "Write a plan.", choices: {}, tracker: null });
  const input = { ...found.input, tasksFile };
  refuseUnfitAgents(settings, cwd, env);
  const git = new Git(root, env);
  await refuseOldGit(git, "Ralph");
  await refuseUnfinishedOperation(git);
  await checkSandbox({ input, settings, flags }, env);
  const checks = settings.checks ?? detect(cwd).checks;
  return { tasksFile, idea, replan, input, settings: await tryConfinement({ input, settings, env }), checks, template };
}

function refuseBlockedPath(cwd: string, tasksFile: string): void {
  let above = dirname(resolve(cwd, tasksFile));
  while (!existsSync(above)) above = dirname(above);
  if (statSync(above).isDirectory()) return;
  throw new UsageError(
    `${tasksFile} cannot be written: ${relative(cwd, above)} is not a folder.`,
    "Name another file with --tasks.",
  );
}
