import { describeSpend } from "../../core/describe.ts";
import { UsageError } from "../../core/errors.ts";
import { spent } from "../../core/state.ts";
import { count } from "../../core/text.ts";
import { liveHolder } from "../../store/lock.ts";
import { queuedRuns } from "../../store/queue.ts";
import { chooseRun, loadRunSummary, type RunSummary, runsAwaitedBy } from "../../store/runs.ts";
import { listProjects, listRuns, ralphHome } from "../../system/home.ts";
import { describeAwaited, describeQueue } from "../../ui/text/queue.ts";
import { describeStatus, statusOf } from "../../ui/text/status.ts";
import { print, printJson, styled } from "../../ui/text/terminal.ts";
import type { Invocation } from "./program.ts";
import { currentProject, refresh } from "./project.ts";

export default async function status({ args, flags }: Invocation): Promise<void> {
  if (flags.watch) {
    const other = ["all", "json"].find((name) => flags[name]);
    if (other) throw new UsageError(`--watch cannot go with --${other}.`, "Leave one of them out.");
    return (await import("./watch.ts")).watch(
      await loadSummary((await currentProject()).project, args[0]),
      flags.plain === true,
    );
  }
  const now = Date.now();
  if (!flags.all) return showProject(args[0], flags.json === true, now);
  if (args[0]) throw new UsageError("--all cannot go with a run's id.", "Leave one of them out.");

  const latest = listProjects(ralphHome(process.env)).flatMap(latestRun);
  const runs = (await Promise.all(latest.map(refreshed))).sort((a, b) => b.state.lastEventAt - a.state.lastEventAt);
  if (flags.json) return printJson(runs.map((run) => ({ ...statusOf(run, now), queuedRuns: queuedRuns(run.project) })));
  const rows = runs.flatMap((run) => {
    const { project, runId, state, outcome, iterations, tasks } = statusOf(run, now);
    const total = tasks.done + tasks.open + tasks.blocked;
    const queue = queuedRuns(run.project);
    const facts = [
      count(iterations, "iteration"),
      total > 0 && `${tasks.done} of ${count(total, "task")}`,
      describeSpend(spent(run.state)),
      queue.length > 0 && `${count(queue.length, "run")} in the queue`,
    ];
    return [styled("bold", project), `  ${runId}  ${outcome ?? state}: ${facts.filter(Boolean).join(", ")}`];
  });
  print(rows.length > 0 ? rows : ["There has been no run yet. Start one with `ralph run`."]);
}

async function showProject(named: string | undefined, json: boolean, now: number): Promise<void> {
  const { project } = await currentProject();
  // The queue is read first, so that a run which is starting shows in one place or both, and never in neither.
  const queue = queuedRuns(project);
  // A queued run has no state yet, and a project may have a queue before its first run.
  if (queue.some(({ runId }) => (named ? runId === named : listRuns(project).length === 0)))
    return json ? printJson({ queuedRuns: queue }) : print(describeQueue(queue).slice(1));
  const run = await loadSummary(project, named);
  if (json) printJson({ ...statusOf(run, now), queuedRuns: queue });
  else print([...describeStatus(run, now), ...describeAwaited(runsAwaitedBy(run)), ...describeQueue(queue)]);
}

function loadSummary(project: string, runId?: string): Promise<RunSummary> {
  return refreshed(loadRunSummary(project, chooseRun(project, runId)));
}

async function refreshed(run: RunSummary): Promise<RunSummary> {
  return (await refresh(run)) ? loadRunSummary(run.project, run.state.runId) : run;
}

function latestRun(project: string): RunSummary[] {
  const ids = listRuns(project);
  const live = liveHolder(project);
  const runId = ids.find((id) => id === live?.runId) ?? ids.at(-1);
  try {
    return runId === undefined ? [] : [loadRunSummary(project, runId)];
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    print([`The journal of run ${runId} in ${project} cannot be read by this version.`], process.stderr);
    return [];
  }
}
