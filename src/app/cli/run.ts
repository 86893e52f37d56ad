import { refuseUnfitAgents } from "../../agents/agents.ts";
import { UsageError } from "../../core/errors.ts";
import { isFinished } from "../../core/events.ts";
import { bareTask } from "../../core/tasks.ts";
import { closePreviousRun, refuseUnapprovedWork, startRun } from "../../engine/session/launch.ts";
import { refuseUnjudgedLeftovers } from "../../engine/session/leftovers.ts";
import { inRepository } from "../../engine/session/new-repository.ts";
import { type Request, type Setup, setUp } from "../../engine/session/setup.ts";
import { type Choices, parseChoices } from "../../engine/settings/choices.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { mergeChoices } from "../../engine/settings/tracker.ts";
import { previewPrompt } from "../../engine/steps/iterate.ts";
import { isLive, tryLoadLatestRun } from "../../store/runs.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { retryUntil } from "../../system/http/http.ts";
import { banner, warnings } from "../../ui/text/banner.ts";
import { taskTable } from "../../ui/text/task-table.ts";
import { print, printJson, styled } from "../../ui/text/terminal.ts";
import { overviewOf } from "../overview.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";
import { UNSUPPORTED } from "../unsupported.ts";
import { askForPlan } from "./choose-plan.ts";
import { detach, mustDetach } from "./detach.ts";
import { detached } from "./detached.ts";
import { runHost, silentHost } from "./host.ts";
import type { Invocation } from "./program.ts";
import { refresh } from "./project.ts";
import { refuseSourceAsPrompt } from "./usage-mistakes.ts";

export default async function run({ args, flags }: Invocation): Promise<number> {
  const { promptText, choices } = readRunArguments({ args, flags });
  const cwd = process.cwd();
  return inRepository({ cwd, env: process.env, isDry: flags["dry-run"] === true }, ({ root, env, isNew }) =>
    runRequest({ root, cwd, promptText, flags: choices, isNewRepository: isNew }, env, flags),
  );
}

async function runRequest(request: Request, env: NodeJS.ProcessEnv, flags: Invocation["flags"]): Promise<number> {
  const { cwd, promptText, flags: choices } = request;
  // The settings of a run on a pull request come from its base, and this folder may have its branch.
  const chosen = mergeChoices(choices["from-pr"] ? { tasks: "none" } : readConfigFile(cwd), choices);
  const asked = flags.json ? {} : await askForPlan(cwd, promptText, chosen);
  request.flags = { ...choices, ...asked };
  if (!flags["dry-run"]) await refuseRunOnTemporal(request.root);
  if (chosen.temporal && chosen.temporal !== "none") {
    if (flags.queue)
      throw new UsageError(`--queue cannot go with --temporal: ${UNSUPPORTED.temporal.queue.reason}.`, "Leave it out.");
    refuseMissingSdk("client");
    const { setUpForWorkers, runOnTemporal } = await import("./temporal-run.ts");
    const setup = await setUpForWorkers(request, chosen, flags);
    if (flags["dry-run"]) return dryRun(setup, flags.json === true);
    await closePreviousRun(silentHost(), request.root);
    await refuseUnjudgedLeftovers(setup, process.env);
    return runOnTemporal(setup, flags);
  }
  if (!flags["dry-run"]) {
    // The process in the background cannot ask which plan to run, so it gets the answer as a flag.
    const argv = process.argv.slice(2).toSpliced(1, 0, ...(asked.tasks ? [`--tasks=${asked.tasks}`] : []));
    if (flags.queue && !detached) return (await import("./queue.ts")).enqueue(request, { ...flags, ...asked }, argv);
    return mustDetach(flags) ? detach(flags, argv) : runInTerminal(request, env, flags);
  }
  const setup = await setUp({ ...request, isDry: true }, env);
  if (request.isNewRepository)
    print(["The folder is empty, so a run would start a git repository in it."], process.stderr);
  return dryRun(setup, flags.json === true);
}

/** A run on Temporal holds no lock on this machine, but a second run would repeat its tasks. */
async function refuseRunOnTemporal(root: string): Promise<void> {
  const last = tryLoadLatestRun(projectFolder(ralphHome(process.env), root));
  if (last?.holder && (await refresh(last)) && isLive(last)) {
    throw new UsageError(
      `Run ${last.state.runId} is live on Temporal.`,
      "Watch it with `ralph status --watch`, or stop it with `ralph cancel`.",
    );
  }
}

export function readRunArguments({ args, flags }: Invocation): { promptText: string | null; choices: Choices } {
  const [promptText = null] = args;
  if (promptText !== null) refuseSourceAsPrompt(promptText);
  const choices = parseChoices(flags);
  if (promptText !== null && choices["prompt-file"]) {
    throw new UsageError("There is both a prompt and --prompt-file.", "Leave one of them out.");
  }
  return { promptText, choices };
}

export async function runInTerminal(
  request: Request,
  env: NodeJS.ProcessEnv,
  flags: Invocation["flags"],
): Promise<number> {
  const { json } = flags;
  const host = await runHost(flags, env);
  const last = await closePreviousRun(host, request.root);
  refuseUnapprovedWork(last);
  const { signal } = host.cancel;
  const retry = retryUntil(signal, (text) => print([text], process.stderr));
  const setup = await setUp(request, env, retry).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!setup) return host.exitCode(signal.reason);
  refuseUnfitAgents(setup.settings, request.cwd, env);
  if (json) print(warnings(setup.settings), process.stderr);
  const onEvent: typeof host.onEvent = (event, state) => {
    if (event.type === "run-started" && !json) {
      print(banner(`Ralph, run ${event.runId}`, overviewOf(setup)));
      if (request.isNewRepository) print(["The folder was empty, so Ralph started a git repository in it."]);
      if (last && !isFinished(last.ending?.outcome)) {
        print([styled("yellow", `This is a new run. \`ralph resume ${last.runId}\` would go on with the last one.`)]);
      }
    }
    host.onEvent(event, state);
  };
  return host.exitCode(await startRun({ ...host, onEvent }, { ...setup, runId: detached?.runId }).finally(host.close));
}

function dryRun(setup: Setup, json: boolean): number {
  const { input, settings, checks, leftOut, plan } = setup;
  const prompt = previewPrompt(setup);
  if (json)
    printJson({
      type: "dry-run",
      input,
      settings,
      checks,
      ...(leftOut.length > 0 && { leftOut }),
      tasks: plan?.tasks.map(bareTask) ?? [],
      prompt,
    });
  else {
    print([
      ...banner("Dry run: nothing is started", overviewOf(setup)),
      ...(plan ? ["", ...taskTable(input.tasksFile ?? input.tracker?.name ?? "", plan), ...plan.notices] : []),
      "",
      ...(prompt === null
        ? ["No task is ready, so there is no first prompt."]
        : [styled("bold", "The first prompt:"), "", prompt]),
    ]);
  }
  return 0;
}
