import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createAgent } from "../../agents/agents.ts";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import { shellQuote } from "../../core/text.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { parseChoices } from "../../engine/settings/schema.ts";
import { Git } from "../../system/git/git.ts";
import { findRoot } from "../../system/git/repository.ts";
import { retryUntil } from "../../system/http/http.ts";
import { isBlankList } from "../../tasks/markdown/blank.ts";
import type { Plan } from "../../tasks/source.ts";
import { openTaskSource, validatePlan } from "../../tasks/sources.ts";
import { field, print } from "../../ui/terminal.ts";
import { type Commission, makePlan } from "../plan/draft.ts";
import { type Idea, noIdea, readIdea, SPECS_FOLDER, typedIdea } from "../plan/idea.ts";
import { describeLastRun } from "../plan/last-run.ts";
import { Planner } from "../plan/planner.ts";
import type { Person } from "../plan/questions.ts";
import { type ProjectLock, withLock, withSession } from "../plan/session.ts";
import { chooseTasksFile, setUp } from "../plan/setup.ts";
import { findDestination, sendToTracker } from "../plan/to-tracker.ts";
import { banner, liveView, summary, warningLines } from "../plan/view.ts";
import { hasPerson, type TerminalHost, terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";

export default async function plan(invocation: Invocation): Promise<number> {
  const host = terminalHost(() => {});
  const { signal } = host.cancel;
  const root = await findRoot(process.cwd(), host.env);
  const ending = await withLock(host, root, (tenure) => planAndFile(host, root, tenure, invocation)).catch((error) => {
    // A stop breaks off a question or a request, which is then no fault to report.
    if (!(signal.aborted && error instanceof UsageError)) throw error;
  });
  const last: Ending | undefined = ending ?? signal.reason;
  return last ? host.exitCode(last) : 0;
}

/** Resolves to an ending only when the planner gave no plan. */
async function planAndFile(
  host: TerminalHost,
  root: string,
  tenure: ProjectLock,
  { args: [argument], flags: given }: Invocation,
): Promise<Ending | null> {
  const cwd = process.cwd();
  const choices = { config: readConfigFile(cwd), flags: parseChoices(given, (key) => `--${key}`) };
  const replan = given.replan === true;
  const tasksFile = chooseTasksFile(cwd, choices.config, choices.flags);
  print(warningLines(tenure.warnings));
  let list = existsSync(resolve(cwd, tasksFile)) ? await openTaskSource(cwd, tasksFile).read([]) : null;
  if (replan && (!list || isBlankList(list.content))) throw noIdea(`There is no plan in ${tasksFile} to revise.`);
  if (list && !replan) validatePlan(list, tasksFile);

  const patience = retryUntil(host.cancel.signal, (text) => print([text], process.stderr));
  const destination = await findDestination(given.to, choices, new Git(root, host.env), patience);
  const canAsk = !given.yes && hasPerson(host.env);
  const person = canAsk ? (await import("../plan/terminal.ts")).personAtTerminal(host.cancel) : null;

  if (!list?.tasks.length || !destination || argument !== undefined || replan) {
    const idea = argument !== undefined ? await readIdea(cwd, argument) : replan ? null : await findIdea(cwd, person);
    const templateFile = typeof given.template === "string" ? given.template : null;
    const setup = await setUp({ root, cwd, tasksFile, idea, replan, templateFile, ...choices }, host.env);
    const lastRun = replan ? describeLastRun(tenure.project) : null;
    const reached = await planInTerminal(host, tenure, { setup, earlier: list, lastRun, person });
    if ("outcome" in reached) return reached;
    list = reached;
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

function planInTerminal(
  host: TerminalHost,
  tenure: ProjectLock,
  commission: Omit<Commission, "notice">,
): Promise<Plan | Ending> {
  const { setup, earlier } = commission;
  const view = liveView();
  print(banner(setup, earlier, createAgent(setup.settings, host.env).info));
  return withSession(host, tenure, setup, async (session) => {
    const planner = new Planner(session, setup, view);
    const result = await makePlan(session, planner, { ...commission, notice: view.notice });
    print(["", ...summary(result, setup, session, planner)]);
    return "ending" in result ? result.ending : result.plan;
  });
}
