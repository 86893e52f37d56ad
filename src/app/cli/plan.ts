import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import { shellQuote } from "../../core/text.ts";
import { closePreviousRun } from "../../engine/session/launch.ts";
import { type Owner, withProjectLock } from "../../engine/session/lock.ts";
import { parseChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { PLANNING } from "../../store/lock.ts";
import { Git } from "../../system/git/git.ts";
import { findRoot } from "../../system/git/repository.ts";
import { newRunId, projectFolder, ralphHome } from "../../system/home.ts";
import { retryUntil } from "../../system/http/http.ts";
import { soleFile } from "../../tasks/list-files.ts";
import { isBlankList } from "../../tasks/markdown/blank.ts";
import { openTaskSource, validatePlan } from "../../tasks/sources.ts";
import { field, print } from "../../ui/text/terminal.ts";
import { awaitSweep, plansFolder } from "../plan/crash.ts";
import { makePlan } from "../plan/draft.ts";
import { type Idea, noIdea, readIdea, SPECS_FOLDER, typedIdea } from "../plan/idea.ts";
import { Planner } from "../plan/planner.ts";
import type { Person } from "../plan/questions.ts";
import { chooseTasksFile, setUpPlanning } from "../plan/setup.ts";
import { findDestination, sendToTracker } from "../plan/to-tracker.ts";
import { banner, LiveView, summary, warningLines } from "../plan/view.ts";
import { hasPerson, type TerminalHost, terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";

export default async function plan(invocation: Invocation): Promise<number> {
  const host = terminalHost(() => {});
  const { signal } = host.cancel;
  const root = await findRoot(process.cwd(), host.env);
  const project = projectFolder(ralphHome(host.env), root);
  print(warningLines(await awaitSweep(project)));
  // The ticks that a crashed run left unverified must not be kept as done.
  await closePreviousRun(host, root);
  const folder = join(plansFolder(project), newRunId(new Date()));
  const ending = await withProjectLock(host, { root, runId: PLANNING, folder }, (lock) =>
    planAndFile(host, root, lock, invocation),
  ).catch((error) => {
    // A stop breaks off a question or a request, and the resulting error is not worth reporting.
    if (!(signal.aborted && error instanceof UsageError)) throw error;
  });
  const last: Ending | undefined = ending ?? signal.reason;
  return last ? host.exitCode(last) : 0;
}

/** Plans, and files the tasks if `--to` says so. Resolves to an ending only when the planner gave no plan. */
async function planAndFile(
  host: TerminalHost,
  root: string,
  owner: Owner,
  { args: [argument], flags: given }: Invocation,
): Promise<Ending | null> {
  const cwd = process.cwd();
  const choices = { config: readConfigFile(cwd), flags: parseChoices(given) };
  const replan = given.replan === true;
  const tasksFile = chooseTasksFile(cwd, choices.config, choices.flags);
  let list = existsSync(resolve(cwd, tasksFile)) ? await openTaskSource(cwd, tasksFile).read([]) : null;
  if (list && !soleFile(list.backup))
    throw new UsageError(`${tasksFile} is not a file.`, "The planner writes one file: name it with --tasks.");
  if (replan && (!list || isBlankList(list.content))) throw noIdea(`There is no plan in ${tasksFile} to revise.`);
  if (list && !replan) validatePlan(list, tasksFile);

  const retry = retryUntil(host.cancel.signal, (text) => print([text], process.stderr));
  const destination = await findDestination(given.to, choices, new Git(root, host.env), retry);
  const canAsk = !given.yes && hasPerson(host.env);
  const person = canAsk ? (await import("../plan/terminal.ts")).personAtTerminal(host.cancel) : null;

  if (!list?.tasks.length || !destination || argument !== undefined || replan) {
    const idea = argument !== undefined ? await readIdea(cwd, argument) : replan ? null : await findIdea(cwd, person);
    const templateFile = typeof given.template === "string" ? given.template : null;
    const request = { root, cwd, flags: choices.flags, tasksFile, earlier: list, idea, replan, templateFile };
    const setup = await setUpPlanning(request, host.env);
    print(banner(setup));
    const planner = await Planner.open(host, owner, setup, new LiveView());
    const result = await makePlan(planner, person);
    print(["", ...summary(result, planner)]);
    if ("ending" in result) return result.ending;
    list = result.plan;
  }

  const isNamed = choices.flags.tasks ?? (choices.config.tasks && choices.config.tasks !== tasksFile);
  if (destination) await sendToTracker(destination, list, given.yes ? true : person);
  else print(field("Next", `read it; then ralph run${isNamed ? ` --tasks ${shellQuote(tasksFile)}` : ""}`));
  return null;
}

async function findIdea(cwd: string, person: Person | null): Promise<Idea> {
  if (existsSync(resolve(cwd, SPECS_FOLDER))) return readIdea(cwd, `${SPECS_FOLDER}/`);
  const typed = await person?.answer("What do you want to build?");
  if (typed?.trim()) return typedIdea(typed);
  throw noIdea(`There is no idea to plan, and no ${SPECS_FOLDER}/ folder.`);
}
