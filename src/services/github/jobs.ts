import * as z from "zod";
import type { CiJob } from "../../core/forge.ts";
import { unlessRefused } from "../forges/api.ts";
import { apiIdOf, latest } from "../forges/pull-requests.ts";
import type { GitHub } from "./api.ts";

/** Branch protection takes these conclusions for a pass. */
const PASSES = ["success", "neutral", "skipped"];
/** The id of a job of GitHub Actions starts with this. No other job has a log, or can be run again with a user's token. */
const ACTIONS_JOB = "job:";

const Text = z.nullish(z.string());
const Progress = z.object({ id: z.number(), status: Text, conclusion: Text, html_url: Text });
const CheckRun = Progress.extend({
  name: z.string(),
  output: z.object({ title: Text, summary: Text, text: Text }),
  app: z.nullish(z.object({ slug: Text })),
  check_suite: z.nullish(z.object({ id: z.number() })),
});
const WorkflowRun = Progress.extend({
  name: Text,
  workflow_id: z.number(),
  event: z.string(),
  check_suite_id: z.optional(z.number()),
  run_attempt: z.optional(z.number()),
});
const Status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: Text,
  target_url: Text,
});

export async function findJobs(github: GitHub, commit: string): Promise<CiJob[]> {
  // A token may lack the permission for Actions, and a server may have them turned off.
  const everyRun =
    (await github
      .all(`actions/runs?head_sha=${commit}`, WorkflowRun, "workflow_runs")
      .catch(unlessRefused(403, 404))) ?? [];
  const everyCheck = await github.all(`commits/${commit}/check-runs?filter=latest`, CheckRun, "check_runs");
  const statuses = await github.all(`commits/${commit}/status`, Status, "statuses");

  // A workflow that starts again on the same commit, as when a label is added, replaces its earlier run.
  const runs = latest(everyRun, ({ workflow_id: workflow, event }) => `${workflow} ${event}`);
  const replaced = new Set(everyRun.filter((run) => !runs.includes(run)).map((run) => run.check_suite_id));
  const checks = latest(
    everyCheck.filter(({ check_suite: suite }) => !suite || !replaced.has(suite.id)),
    ({ check_suite: suite, name }) => `${suite?.id} ${name}`,
  );
  // A workflow stands for its jobs while it has yet to start the next of them, and if it failed before the first.
  // One that has passed is listed too, since a run waits for a name that it has seen until that name passes.
  const listedRuns = runs.filter((run) => {
    const own = checks.filter(({ check_suite: suite }) => suite?.id === run.check_suite_id).map(statusOf);
    return statusOf(run) === "pending" ? !own.includes("pending") : statusOf(run) === "passed" || own.length === 0;
  });

  return [
    ...checks.map(
      (check): CiJob => ({
        id: `${check.app?.slug === "github-actions" ? ACTIONS_JOB : "check:"}${check.id}`,
        name: check.name,
        status: statusOf(check),
        description: Object.values(check.output).filter(Boolean).join("\n\n") || (check.conclusion ?? ""),
        url: check.html_url ?? null,
      }),
    ),
    ...listedRuns.map(
      (run): CiJob => ({
        id: `workflow:${run.id}:${run.run_attempt}`,
        name: run.name ?? "workflow",
        status: statusOf(run),
        description: run.conclusion ?? "",
        url: run.html_url ?? null,
      }),
    ),
    ...statuses.map(
      ({ id, context, state, description, target_url: url }): CiJob => ({
        id: `status:${id}`,
        name: context,
        status: state === "pending" ? "pending" : state === "success" ? "passed" : "failed",
        description: description ?? "",
        url: url ?? null,
      }),
    ),
  ];
}

/** A job that waits for a person's action, as the first run for a fork does, is pending: no change to the code helps it. */
function statusOf({ status, conclusion }: z.infer<typeof Progress>): CiJob["status"] {
  if (status !== "completed" || conclusion === "action_required") return "pending";
  return PASSES.includes(conclusion ?? "") ? "passed" : "failed";
}

export async function jobLog(github: GitHub, job: CiJob): Promise<string | null> {
  return job.id.startsWith(ACTIONS_JOB) ? github.jobLog(apiIdOf(job)) : null;
}

/** GitHub refuses while the rest of the workflow still runs, and if the token may not write to Actions. */
export async function rerunJob(github: GitHub, job: CiJob): Promise<boolean> {
  if (!job.id.startsWith(ACTIONS_JOB)) return false;
  return (await github.send("POST", `actions/jobs/${apiIdOf(job)}/rerun`).catch(unlessRefused(403, 404))) !== null;
}
