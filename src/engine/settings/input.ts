import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Input, PinnedPlan, TrackerChoice } from "../../core/settings.ts";
import { choosePromise } from "../../core/signals.ts";
import { taskNamed } from "../../core/task-choice.ts";
import { isOpen } from "../../core/tasks.ts";
import { shellQuote } from "../../core/text.ts";
import { boundsIn, withBounds } from "../../gates/bounds/stated-bounds.ts";
import { detect } from "../../gates/stacks/detect.ts";
import { findFiles } from "../../system/files/paths.ts";
import { readTextFile } from "../../system/files/text-file.ts";
import { findPlan } from "../../tasks/find-plans.ts";
import { finishedPlaces } from "../../tasks/list-files.ts";
import { isBlankList } from "../../tasks/markdown/blank.ts";
import type { Plan } from "../../tasks/source.ts";
import { openTaskSource, validatePlan } from "../../tasks/sources.ts";
import type { Choices } from "./choices.ts";

export const PROCESS_FILE = "way-of-working.md";
export const RULES_FILES = ["CLAUDE.md", "AGENTS.md"];
export const PROMPT_FILES = ["PROMPT.md", "PROMPT_build.md", ".ralph/PROMPT.md"];
export const TASK_FILES = [
  "milestone-steps.md",
  "IMPLEMENTATION_PLAN.md",
  "fix_plan.md",
  "@fix_plan.md",
  ".ralph/fix_plan.md",
  ".ralph/@fix_plan.md",
  "prd.json",
  "TASKS.md",
];

interface Request extends Pick<Input, "root" | "cwd" | "promptText"> {
  choices: Choices;
  /** With a tracker, no task file is read, and the plan is null. */
  tracker: TrackerChoice | null;
}

/** Works out what the run is about from what was asked and what the project has. It changes nothing. */
export async function findInput(request: Request): Promise<{ input: Input; plan: Plan | null }> {
  const { root, cwd, promptText, choices, tracker } = request;
  const promptIsGiven = promptText !== null || choices["prompt-file"] !== undefined;
  const promptFile = promptText === null ? findPromptFile(cwd, choices) : null;
  const tasksFile = (await chooseTasksFile(request)) ?? "none";
  const [processFile = null] = findFiles(cwd, [PROCESS_FILE]);
  const signsFile = findSignsFile(cwd);
  const read = (file: string | null): string => (file === null ? "" : readTextFile(resolve(cwd, file), file));

  const { goal = null } = choices;
  const prompt = promptText ?? read(promptFile);
  const process = read(processFile);
  read(signsFile);
  const list = tasksFile === "none" || tracker ? null : await openTaskSource(cwd, tasksFile).read([]);
  const isBlank = list?.tasks.length === 0 && isBlankList(list.content);
  // A blank list that was named is followed, since the prompt may tell the agent to fill it.
  const plan = isBlank && !choices.tasks ? null : list;
  if (plan) validatePlan(plan, tasksFile);
  if (promptText !== null) refuseFileName(cwd, promptText);
  if (promptText !== null) await refuseTaskId(request, promptText, plan);
  if (
    prompt.trim() === "" &&
    (promptIsGiven || !(goal || choices.minimize || choices.maximize || tracker || (list && !isBlank)))
  ) {
    if (!promptIsGiven && !promptFile && !list) refuseSubfolder(root);
    throw nothingToDo(promptText, promptFile, list && tasksFile);
  }
  if (plan?.tasks.length && !plan.tasks.some(isOpen) && promptFile && !choices.tasks && !goal) {
    throw new UsageError(
      `${tasksFile} has no open task, so it is unclear whether ${promptFile} has work left.`,
      "Add or reopen a task, or run the prompt alone with --tasks none.",
    );
  }

  const bounds = boundsIn(`${prompt}\n\n${goal ?? ""}`);
  const input: Input = {
    root,
    cwd,
    promptText,
    promptFile,
    goal,
    tasksFile: plan && tasksFile,
    ...(plan && pin(plan, cwd, tasksFile)),
    tracker,
    processFile,
    rulesFiles: findFiles(cwd, RULES_FILES),
    signsFile,
    promise: choosePromise(choices["completion-promise"] ?? null, [prompt, process]),
    ...(bounds.length > 0 && { bounds }),
    stacks: detect(cwd).stacks,
    endsOnPromise: !tracker && !plan?.tasks.length,
    parallel: false,
    branch: null,
    temporal: null,
  };
  return { input, plan: plan && { ...plan, tasks: withBounds(plan.tasks) } };
}

/** Returns what the run keeps from its plan, and nothing for a plan that has none of it. */
function pin(
  { pinned: { checks = [], criteria = [], tag } = {}, backup }: Plan,
  cwd: string,
  file: string,
): Pick<Input, "plan"> {
  const isOftenMoved = dirname(file) !== "." || /\b(?:completed|done|archive)\//.test(backup);
  const mayMove =
    isOftenMoved && /\.md$/i.test(file) && !finishedPlaces(resolve(cwd, file)).some((path) => existsSync(path));
  const plan: PinnedPlan = {
    ...(checks.length > 0 && { checks }),
    ...(criteria.length > 0 && { criteria }),
    ...(tag !== undefined && { tag }),
    ...(mayMove && { mayMove }),
  };
  return Object.keys(plan).length > 0 ? { plan } : {};
}

/** Resolves to the list that was named or found. Other tools' plans count only where nothing else describes the work. */
export async function chooseTasksFile({
  cwd,
  promptText,
  choices,
  tracker,
}: Omit<Request, "root">): Promise<string | null> {
  if (choices.tasks !== undefined) return choices.tasks;
  if (promptText !== null || choices["prompt-file"] !== undefined || choices.minimize || choices.maximize) return null;
  const usual = findTasksFile(cwd);
  if (tracker || choices.goal || findPromptFile(cwd, choices)) return usual;
  // The blank list that `ralph init` writes describes no work.
  return usual && !isBlankList(readTextFile(resolve(cwd, usual), usual)) ? usual : ((await findPlan(cwd)) ?? usual);
}

export function findPromptFile(cwd: string, choices: Choices): string | null {
  return choices["prompt-file"] ?? findFiles(cwd, PROMPT_FILES)[0] ?? null;
}

/** Finds the one task file. A blank one counts only if there is no other. */
export function findTasksFile(cwd: string): string | null {
  const found = findFiles(cwd, TASK_FILES);
  if (found.length < 2) return found[0] ?? null;
  const [file = found[0] ?? null, ...others] = found.filter(
    (each) => !isBlankList(readTextFile(resolve(cwd, each), each)),
  );
  if (others.length === 0) return file;
  throw new UsageError(
    `There is more than one task list: ${[file, ...others].join(" and ")}.`,
    `Choose one, as in --tasks ${file}.`,
  );
}

/** Ralph looks for this file again at each iteration, because a user may add it during a run. */
export function findSignsFile(cwd: string): string | null {
  return findFiles(cwd, ["SIGNS.md"])[0] ?? null;
}

/** `ralph run plan.md` would give the agent the file's name as its whole prompt. */
function refuseFileName(cwd: string, prompt: string): void {
  if (
    !/^\S{1,200}\.(?:md|txt|json[cl]?|ya?ml)$/i.test(prompt) ||
    !statSync(resolve(cwd, prompt), { throwIfNoEntry: false })
  )
    return;
  throw new UsageError(
    `The argument is the prompt itself, and ${prompt} is a file.`,
    `Use --prompt-file ${prompt} for a prompt, or --tasks ${prompt} for a task list.`,
  );
}

/** `ralph run T2` would pay an agent to work on that word. A list that cannot be read is no reason to refuse a prompt. */
async function refuseTaskId(request: Request, prompt: string, named: Plan | null): Promise<void> {
  if (!/^\S{1,100}$/.test(prompt.trim())) return;
  const readUsual = async (): Promise<Plan | null> => {
    const file = await chooseTasksFile({ ...request, promptText: null });
    return file === null || file === "none" ? null : openTaskSource(request.cwd, file).read([]);
  };
  const plan =
    named ??
    (await readUsual().catch((error: unknown) => (error instanceof UsageError ? null : Promise.reject(error))));
  const id = request.tracker ? /^(?:#?|[A-Z]+-)\d+$/.exec(prompt)?.[0] : taskNamed(plan?.tasks ?? [], prompt)?.id;
  if (id === undefined) return;
  throw new UsageError(
    `"${prompt}" would be the whole prompt, and it is the id of a task.`,
    `Did you mean \`ralph run --only ${shellQuote(id)}\`?`,
  );
}

/** Points to the top of the work tree if the work is described there, and not in the working folder. */
function refuseSubfolder(root: string): void {
  const [file] = findFiles(root, [...TASK_FILES, ...PROMPT_FILES]);
  if (file)
    throw new UsageError("There is no prompt and no task list here.", `${file} is in ${root}: run Ralph there.`);
}

function nothingToDo(promptText: string | null, promptFile: string | null, tasksFile: string | null): UsageError {
  const empty = promptText === null ? (promptFile ?? tasksFile) : "The prompt";
  const list = tasksFile ? `add tasks to ${tasksFile}` : 'list it in TASKS.md as "- [ ] task" lines';
  return new UsageError(
    empty ? `${empty} is empty.` : "There is no prompt and no task list here.",
    `Describe the work in ${promptFile ?? "PROMPT.md"}, ${list}, or pass it: ralph run "PROMPT".\n` +
      'To have an agent write the tasks: ralph plan "IDEA".',
  );
}
