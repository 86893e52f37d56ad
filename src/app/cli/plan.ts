import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import { shellQuote } from "../../core/text.ts";
import { closePreviousRun } from "../../engine/session/launch.ts";
import { type Owner, withProjectLock, withWatchdog } from "../../engine/session/lock.ts";
import { inRepository } from "../../engine/session/new-repository.ts";
import { parseChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { acquireLock, besideRun, liveRunId, PLANNING } from "../../store/lock.ts";
import { Git } from "../../system/git/git.ts";
import { newRunId, projectFolder, ralphHome } from "../../system/home.ts";
import { retryUntil } from "../../system/http/http.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { soleFile } from "../../tasks/list-files.ts";
import { isBlankList } from "../../tasks/markdown/blank.ts";
import { openTaskSource, validatePlan } from "../../tasks/sources.ts";
import { field, print } from "../../ui/text/terminal.ts";
import { inCopyOfProject, type Workplace } from "../plan/beside-run.ts";
import { awaitSweep, plansFolder } from "../plan/crash.ts";
import { makePlan, type PlanResult } from "../plan/draft.ts";
import { type Idea, noIdea, readIdea, SPECS_FOLDER, typedIdea } from "../plan/idea.ts";
import { Planner } from "../plan/planner.ts";
import type { Person } from "../plan/questions.ts";
import { chooseTasksFile, setUpPlanning } from "../plan/setup.ts";
import { findDestination, sendToTracker } from "../plan/to-tracker.ts";
import { banner, LiveView, summary, warningLines } from "../plan/view.ts";
import { hasPerson, holdQueueOnStop, type TerminalHost, terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";

export default function plan(invocation: Invocation): Promise<number> {
  const host = terminalHost(() => {});
  return inRepository({ cwd: process.cwd(), env: host.env }, ({ root, isNew }) => {
    if (isNew) print(["The folder was empty, so Ralph started a git repository in it."]);
    return planUnderLock(host, root, invocation);
  });
}

async function planUnderLock(host: TerminalHost, root: string, invocation: Invocation): Promise<number> {
  const { signal } = host.cancel;
  const project = projectFolder(ralphHome(host.env), root);
  const folder = join(plansFolder(project), newRunId(new Date()));
  const beside = async (): Promise<Ending | null> => {
    const owner = { mark: newOwnerMark(), folder };
    const lock = acquireLock(besideRun(project), PLANNING, owner.mark);
    const work = (): Promise<Ending | null> => planAndFile(host, { root, owner, isBesideRun: true }, invocation);
    return withWatchdog(host, owner, work).finally(() => lock.release());
  };
  const alone = async (): Promise<Ending | null> => {
    print(warningLines(await awaitSweep(project)));
    // The ticks that a crashed run left unverified must not be kept as done.
    await closePreviousRun(host, root);
    return withProjectLock(host, { root, runId: PLANNING, folder }, (owner) => {
      holdQueueOnStop(host, () => root);
      return planAndFile(host, { root, owner, isBesideRun: false }, invocation);
    });
  };
  const ending = await (liveRunId(project) ? beside() : alone()).catch((error) => {
    // A stop breaks off a question or a request, and the resulting error is not worth reporting.
    if (!(signal.aborted && error instanceof UsageError)) throw error;
  });
  const last: Ending | undefined = ending ?? signal.reason;
  return last ? host.exitCode(last) : 0;
}

/** Plans, and files the tasks if `--to` says so. Resolves to an ending only when the planner gave no plan. */
async function planAndFile(
  host: TerminalHost,
  { root, owner, isBesideRun }: { root: string; owner: Owner; isBesideRun: boolean },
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
  const git = new Git(root, host.env);
  const destination = await findDestination(given.to, choices, git, retry);
  const canAsk = !given.yes && hasPerson(host.env);
  const person = canAsk ? (await import("../plan/terminal.ts")).personAtTerminal(host.cancel) : null;

  if (!list?.tasks.length || !destination || argument !== undefined || replan) {
    const idea = argument !== undefined ? await readIdea(cwd, argument) : replan ? null : await findIdea(cwd, person);
    const templateFile = typeof given.template === "string" ? given.template : null;
    const request = { flags: choices.flags, earlier: list, idea, replan, isCopy: isBesideRun };
    const template = templateFile && isBesideRun ? resolve(cwd, templateFile) : templateFile;
    const planIn = async ({ owner, deliver, ...place }: Workplace): Promise<PlanResult> => {
      const setup = await setUpPlanning({ ...request, ...place, templateFile: template }, host.env);
      print(banner(setup));
      const planner = await Planner.open(host, owner, setup, new LiveView());
      const result = await makePlan(planner, person);
      if ("plan" in result) deliver?.();
      print(["", ...summary(result, planner)]);
      return result;
    };
    const here = { root, cwd, tasksFile, owner };
    const result = await (isBesideRun ? inCopyOfProject(git, here, planIn) : planIn(here));
    if ("ending" in result) return result.ending;
    list = result.plan;
  }

  const isNamed = choices.flags.tasks ?? (choices.config.tasks && choices.config.tasks !== tasksFile);
  const command = `ralph run${isBesideRun ? " --queue" : ""}${isNamed ? ` --tasks ${shellQuote(tasksFile)}` : ""}`;
  if (destination) await sendToTracker(destination, list, given.yes ? true : person);
  else print(field("Next", `read it; then ${command}`));
  return null;
}

async function findIdea(cwd: string, person: Person | null): Promise<Idea> {
  if (existsSync(resolve(cwd, SPECS_FOLDER))) return readIdea(cwd, `${SPECS_FOLDER}/`);
  const typed = await person?.answer("What do you want to build?");
  if (typed?.trim()) return typedIdea(typed);
  throw noIdea(`There is no idea to plan, and no ${SPECS_FOLDER}/ folder.`);
}
