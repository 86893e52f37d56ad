// The user's hooks run between iterations, so what they write is never the agent's, and a baseline checks it.

import { join } from "node:path";
import { MachineError } from "../../core/errors.ts";
import type { Ending, Job, Snapshot } from "../../core/events.ts";
import { INTEGRATION, laneState } from "../../core/lanes.ts";
import type { HookName } from "../../core/settings.ts";
import { acceptedOf, type Recorder, required, type State, spent } from "../../core/state.ts";
import type { StepOf } from "../../core/step.ts";
import { assignedTask, countTasks, type Task } from "../../core/tasks.ts";
import { sentence } from "../../core/text.ts";
import { isVerified } from "../../core/verified.ts";
import { runWithEvent } from "../../services/notify/command.ts";
import type { Change } from "../../system/git/git.ts";
import type { StopSignals } from "../../system/process/program.ts";
import type { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import { Cancelled, type Run } from "../context.ts";
import { ALLOW_WRITE, refusedWriteIn } from "../session/confined-checks.ts";
import { clearOwnLocks } from "../work/git-locks.ts";
import { takeBaseline } from "./baseline.ts";

export async function beforeIteration(run: Run, { iteration, job }: StepOf<"before-iteration">): Promise<void> {
  const failure = await runHook(run, "before-iteration", { iteration, task: taskOf(run.state, job) });
  await recordHookRan(run, "before-iteration");
  if (failure) throw failure.isCancelled ? new Cancelled() : new MachineError(failure.text);
  await takeBaseline(run);
}

export async function afterIteration(
  run: Run,
  { iteration, job, verdict }: StepOf<"after-iteration">,
  { lane, whole }: { lane: number; whole: Recorder },
): Promise<void> {
  const details = {
    iteration,
    task: taskOf(run.state, job),
    result: !verdict ? "unfinished" : verdict.block ? "blocked" : verdict.refusals.length > 0 ? "refused" : "accepted",
    closed: verdict?.closed.map(({ task }) => task) ?? [],
    refusals: verdict?.refusals.map(({ reason }) => reason) ?? [],
  };
  const failure = await runHook(run, "after-iteration", details, { lane });
  // A lane leaves the state once its work is queued. What the hook then writes in its worktree is no part of that work.
  if (laneState(whole.state, lane)) await recordHookRan(run, "after-iteration");
  if (failure && !failure.isCancelled) whole.record({ type: "notice", text: failure.text, lasting: true });
}

/** The run's ending is already recorded, so a failure of this hook is only a warning. */
export async function afterRun(run: Run, { outcome, reason, next }: Ending, grace: ShutdownGrace): Promise<void> {
  if (!run.state.settings.hooks["after-run"]) return;
  const verified = outcome === "complete" && isVerified(run.state);
  const warn = (text: string): void => run.record({ type: "notice", text, lasting: true });
  grace.begin();
  try {
    const failure = await runHook(run, "after-run", { outcome, verified, reason, next }, { stop: grace.signals });
    if (failure) warn(failure.text);
    if (verified && (await run.snapshots.take()).checkPrint !== run.state.files?.checkPrint)
      warn("The after-run hook changed files. Only the files from before it were verified.");
  } catch (error) {
    const cause = MachineError.describe(error);
    if (cause === null) throw error;
    warn(`The after-run hook met a fault: ${cause}`);
  }
}

async function runHook(
  run: Run,
  hook: HookName,
  details: object,
  { stop, lane = run.state.lane ?? INTEGRATION }: { stop?: StopSignals; lane?: number } = {},
): Promise<{ text: string; isCancelled: boolean } | null> {
  const { state, supervisor, cwd, folder } = run;
  const { runId, settings, iterations } = state;
  const at = Date.now();
  const progress = { iterations, costUsd: spent(state).costUsd, tasks: countTasks(state.tasks) };
  const event = { type: hook, runId, at, ...details, ...progress };
  const log = join(folder, "hooks", `${at}-${hook}${lane === INTEGRATION ? "" : `-lane-${lane}`}.log`);
  const command = required(settings.hooks[hook], "such hook");
  const failure = await runWithEvent(
    supervisor,
    { command, event },
    { cwd, log, timeoutMs: settings.hookTimeoutMs, stop },
  );
  await clearOwnLocks(run, { from: at, to: null, killed: failure !== null });
  if (!failure) return null;
  const { how, lastLine, isCancelled } = failure;
  const fix = refusedWriteIn(run, lastLine) ? ` ${ALLOW_WRITE}` : "";
  const said = lastLine && ` It said: ${sentence(lastLine)}${fix} All of its output is in ${log}`;
  return { text: `The ${hook} hook ${how}.${said}`, isCancelled };
}

/** Records that a hook ran, which calls for a new baseline. If `touched` is set, that baseline runs the checks again. */
async function recordHookRan(run: Run, hook: HookName): Promise<void> {
  const now = await snapshotWithoutOutput(run);
  const touched = !(await run.snapshots.isAsChecked(now));
  run.record({ type: "hook-ran", hook, touched, files: await withEditsToPendingWork(run, now) });
}

/** Takes a snapshot without the hook's new, uncommitted files, such as a log. They would make every state look new. */
async function snapshotWithoutOutput({ state, snapshots }: Run): Promise<Snapshot> {
  const { git, special } = snapshots;
  const now = await snapshots.take();
  const isNew = ({ path, from }: Change): boolean => !from && !special.tunable.includes(path);
  const uncommitted = new Set((await git.diff(now.head, now.tree)).filter(isNew).map(({ path }) => path));
  const written = await git.diff(required(state.files, "snapshot").tree, now.tree);
  const output = written.filter((change) => isNew(change) && uncommitted.has(change.path));
  if (output.length === 0) return now;
  await snapshots.leaveOut(output);
  return snapshots.take();
}

/** A file that holds refused work is still the agent's when a hook has formatted it, or that work would go unjudged. */
async function withEditsToPendingWork({ state, snapshots }: Run, now: Snapshot): Promise<Snapshot> {
  const left = required(state.files, "snapshot");
  const pending = await snapshots.git.diff(acceptedOf(state).files.tree, left.tree);
  const paths = new Set(pending.map(({ path }) => path).filter((path) => !snapshots.special.tasks.includes(path)));
  const edits = (await snapshots.git.diff(left.tree, now.tree)).filter(({ path }) => paths.has(path));
  return edits.length > 0 ? snapshots.patch(left, edits) : left;
}

function taskOf({ tasks }: State, job: Job): Pick<Task, "id" | "title"> | null {
  const task = assignedTask(tasks, job);
  return task ? { id: task.id, title: task.title } : null;
}
