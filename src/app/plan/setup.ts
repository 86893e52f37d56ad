import { existsSync, statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { createAgent, refuseUnfitAgents } from "../../agents/agents.ts";
import { UsageError } from "../../core/errors.ts";
import type { AgentInfo } from "../../core/events.ts";
import { gateSpecs } from "../../core/gates.ts";
import { fenced } from "../../core/markdown.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { tryConfinement } from "../../engine/session/confinement-trial.ts";
import { checkSandbox } from "../../engine/session/preconditions.ts";
import { inputWithoutWork, readSettings } from "../../engine/session/setup.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { findTasksFile } from "../../engine/settings/input.ts";
import { detectAtStart } from "../../gates/stacks/detect.ts";
import { TRACKER_NAMES } from "../../services/trackers.ts";
import { tryLoadLatestRun } from "../../store/runs.ts";
import { readTextFile } from "../../system/files/text-file.ts";
import { fitBytes } from "../../system/fit-bytes.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import type { Plan } from "../../tasks/source.ts";
import { progress } from "../../ui/text/summary.ts";
import { textOf } from "../../ui/text/terminal.ts";
import type { Idea } from "./idea.ts";

const DEFAULT_TASKS_FILE = "milestone-steps.md";
const NOT_FILES = [...TRACKER_NAMES, "none"];
const MAX_LAST_RUN_BYTES = 12_000;
/** The settings file may choose these for runs, and planning has no use for them. */
const RUN_ONLY: Choices = { parallel: 1, judge: "none", review: "none" };

interface PlanRequest {
  root: string;
  cwd: string;
  flags: Choices;
  tasksFile: string;
  /** The earlier plan is null if the task file does not exist yet. */
  earlier: Plan | null;
  /** The idea may be null only with `replan`. */
  idea: Idea | null;
  replan: boolean;
  templateFile: string | null;
  /** The folders are those of a copy of the project, because a run is live. */
  isCopy: boolean;
}

export interface PlanSetup extends PlanRequest {
  input: Input;
  settings: Settings;
  agent: AgentInfo;
  checks: string[];
  /** The user's sample task replaces the built-in one. */
  template: string | null;
  /** With `replan`, the prompt includes this summary of the last run. */
  lastRun: string | null;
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

/** Performs the parts of a run's set-up that need no tasks, and refuses what cannot work. It changes nothing. */
export async function setUpPlanning(request: PlanRequest, env: NodeJS.ProcessEnv): Promise<PlanSetup> {
  const { root, cwd, flags, tasksFile, replan, templateFile } = request;
  refuseBlockedPath(cwd, tasksFile);
  const template = templateFile === null ? null : readTextFile(resolve(cwd, templateFile), templateFile);
  if (template?.trim() === "") throw new UsageError(`${templateFile} is empty.`, "Write one sample task in it.");

  const { settings } = await readSettings({ root, cwd, promptText: null, flags: { ...flags, ...RUN_ONLY } }, env);
  const input = { ...(await inputWithoutWork(request)), tasksFile };
  refuseUnfitAgents(settings, cwd, env);
  await checkSandbox({ input, settings, flags }, env);
  return {
    ...request,
    input,
    settings: await tryConfinement({ input, settings, env }),
    agent: createAgent(settings, env).info,
    checks: settings.checks ?? detectAtStart(cwd).checks,
    template,
    lastRun: replan ? describeLastRun(projectFolder(ralphHome(env), root)) : null,
  };
}

/** Tells what the project's latest run did, with its blocked tasks and why, in the words of that run's summary. */
function describeLastRun(project: string): string | null {
  const state = tryLoadLatestRun(project)?.state;
  if (!state) return null;
  // The plan reaches the working agent, which must not learn the hidden checks.
  const shown = { ...state, gates: gateSpecs(state).filter(({ secret }) => !secret) };
  const lines = progress(shown, state.lastEventAt).map(textOf);
  return fenced(fitBytes([state.ending?.reason ?? "It was interrupted.", ...lines].join("\n"), MAX_LAST_RUN_BYTES));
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
