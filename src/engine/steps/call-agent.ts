import { join } from "node:path";
import type { Call } from "../../agents/agent.ts";
import { agentProgram } from "../../agents/environment.ts";
import type { Activity, CallResult } from "../../core/events.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { costLimit, NO_USAGE, type Usage } from "../../core/spend.ts";
import { spentSoFar } from "../../core/state.ts";
import { ensureReflog, pathWithGitWrapper } from "../../system/git/commit-attribution.ts";
import type { Program, RunningProgram } from "../../system/process/program.ts";
import type { Run } from "../context.ts";
import { ActivityLog, writtenBy } from "./activity-log.ts";

/** Another lane may have reached the cap since this call was decided on, and no CLI takes a budget of 0. */
const MIN_BUDGET_USD = 0.0001;
/** An agent often reports its usage just before its result, so a call that is over the cap gets this long to finish. */
const RESULT_GRACE_MS = 500;

/** A call needs only this part of a `Run`, which `ralph plan` can supply without a journal. */
export type Caller = Pick<
  Run,
  "state" | "cwd" | "folder" | "temporary" | "snapshots" | "supervisor" | "agent" | "showProgress"
>;

interface Request extends Pick<Call, "prompt" | "tools" | "checks" | "readOnly" | "readable" | "onUsage"> {
  agent: AgentChoice;
  iteration: number;
  /** The logs go in this folder, whose path starts at the run's folder. */
  folder: string;
  env: NodeJS.ProcessEnv;
  /** This timeout replaces the `--timeout` setting. */
  timeoutMs?: number;
  /** The agent works in this folder, and not in the project's. */
  cwd?: string;
}

/** Makes the call that `state.call` announces, in a new process, with metering and a log of what the agent does. */
export async function callAgent(
  run: Caller,
  { agent: choice, iteration, folder, env: roleEnv, timeoutMs = run.state.settings.timeoutMs, ...call }: Request,
): Promise<CallResult> {
  const { state } = run;
  const { cwd = run.cwd } = call;
  const { settings } = state;
  const agent = run.agent(choice);
  const env = {
    RALPH_RUN_ID: state.runId,
    RALPH_ITERATION: String(iteration),
    RALPH_MODEL: choice.model ?? undefined,
    ...roleEnv,
  };
  const PATH = pathWithGitWrapper(run.temporary, run.supervisor.env);

  let running: RunningProgram | undefined;
  let programs = 0;
  const start = (program: Program): RunningProgram => {
    const log = join(run.folder, folder, ++programs === 1 ? "agent.log" : `agent-${programs}.log`);
    const bounds = { cwd, timeoutMs, idleTimeoutMs: settings.idleTimeoutMs, log };
    const withEnv = { ...program, env: { PATH, ...program.env, ...env } };
    const child = run.supervisor.start(agentProgram(withEnv, agent, settings, run.supervisor.env), bounds);
    running = child;
    // An agent cancels its dismissal when it sees more work, but it must not cancel one that the cost cap caused.
    return { ...child, dismissIn: (graceMs) => isOverCap || child.dismissIn(graceMs) };
  };

  const activityLog = new ActivityLog(join(run.folder, folder), (shown) =>
    run.showProgress({ type: "agent-activity", iteration, ...shown }),
  );
  const wrote = new Set<string>();
  const onActivity = (activity: Activity): void => {
    const { special, exclusions, git } = run.snapshots;
    const usersFiles = activity.kind === "tool" ? [...special.tunable, ...exclusions.writtenBeside()] : [];
    for (const path of writtenBy(activity, usersFiles, { root: git.root, cwd })) wrote.add(path);
    activityLog.add(activity);
  };

  const { cap, used } = costLimit(settings.maxCostUsd, spentSoFar(state));
  let isOverCap = false;
  // Each call is given all that is left under the cap, so only the runner sees when several lanes have used it up.
  const onUsage = (usage: Usage): void => {
    call.onUsage(usage);
    if (state.lane === null || isOverCap || cap === 0) return;
    isOverCap = costLimit(settings.maxCostUsd, spentSoFar(run.state)).used >= cap;
    if (isOverCap) running?.dismissIn(RESULT_GRACE_MS);
  };
  await ensureReflog(run.snapshots.git);
  const started = performance.now();
  const { cutoff, ...reply } = await agent
    .call({
      ...call,
      cwd,
      budgetUsd: cap > 0 ? Math.max(MIN_BUDGET_USD, cap - used) : null,
      start,
      onActivity,
      onUsage,
    })
    .finally(() => activityLog.close());

  const stopped = cutoff ?? (await running?.exit)?.stopped ?? null;
  return {
    reply,
    usage: run.state.call?.usage ?? NO_USAGE,
    cutoff: stopped === "dismissed" ? null : stopped,
    ms: Math.round(performance.now() - started),
    wrote: [...wrote],
  };
}
