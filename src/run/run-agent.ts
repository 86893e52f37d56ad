import { join } from "node:path";
import { detect, stackTools } from "../checks/detect.ts";
import type { Activity, Cutoff } from "../core/events.ts";
import { costCap, NO_USAGE } from "../core/spend.ts";
import { required } from "../core/state.ts";
import { clip } from "../core/text.ts";
import { CappedLog } from "../process/log.ts";
import type { Program, Running } from "../process/supervisor.ts";
import type { Run } from "./context.ts";
import type { Prepared } from "./prepare.ts";

const ACTIVITY_LENGTH = 10_000;
const ACTIVITY_BUDGET = 2 * 1024 * 1024;

/** Stage 2: one call of the agent, in a new process. */
export async function runAgent(run: Run, { prompt, checks, readable }: Prepared): Promise<void> {
  const { state, cwd } = run;
  const { settings } = state;
  const { number: iteration, job, folder } = required(state.current, "iteration");
  const task = state.tasks.find(({ id }) => job.kind === "task" && id === job.task);
  const env = {
    RALPH_RUN_ID: state.runId,
    RALPH_ITERATION: String(iteration),
    RALPH_TASK_ID: task?.id,
    RALPH_TASK_TITLE: task?.title,
  };

  let running: Running | undefined;
  const start = (program: Program): Running => {
    const { timeoutMs, idleTimeoutMs } = settings;
    const bounds = { cwd, timeoutMs, idleTimeoutMs, log: join(run.folder, folder, "agent.log") };
    running = run.supervisor.start({ ...program, needs: run.agent.needs, env: { ...program.env, ...env } }, bounds);
    return running;
  };

  const activityLog = new CappedLog(join(run.folder, folder, "activity.jsonl"));
  let budget = ACTIVITY_BUDGET;
  const onActivity = (whole: Activity): void => {
    if (budget <= 0) return;
    const activity = shorten(whole);
    const line = JSON.stringify(activity);
    budget -= line.length;
    const shown: Activity = budget > 0 ? activity : { kind: "stderr", text: "[ralph: output cut here; see agent.log]" };
    activityLog.write(budget > 0 ? line : JSON.stringify(shown));
    run.tell({ type: "agent-activity", iteration, activity: shown });
  };

  const cap = costCap(settings.maxCostUsd, state.spend.subscription);
  const started = performance.now();
  const reply = await run.agent
    .call({
      prompt,
      cwd,
      checks,
      readOnly: false,
      readable,
      tools: stackTools(state.input.stacks, detect(cwd).stacks),
      budgetUsd: cap > 0 ? cap - (state.spend.costUsd ?? 0) : null,
      start,
      onActivity,
      onUsage: (usage) => run.record({ type: "agent-usage", iteration, usage }),
    })
    .finally(() => activityLog.close());

  const stopped = (await running?.exit)?.stopped ?? null;
  const cutoff: Cutoff | null = stopped === "dismissed" ? null : stopped;
  const usage = run.state.current?.usage ?? NO_USAGE;
  run.record({ type: "agent-finished", iteration, reply, usage, cutoff, ms: Math.round(performance.now() - started) });
}

function shorten(activity: Activity): Activity {
  if (activity.kind === "tool") return { ...activity, detail: clip(activity.detail, ACTIVITY_LENGTH) };
  return { ...activity, text: clip(activity.text, ACTIVITY_LENGTH) };
}
