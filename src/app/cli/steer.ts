import { headline } from "../../core/describe.ts";
import { UsageError } from "../../core/errors.ts";
import { isFinished } from "../../core/events.ts";
import { describeNeed, type Need, needsOf, replyCommand } from "../../core/needs.ts";
import { needsProof } from "../../core/proof.ts";
import type { State } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { oneLine } from "../../core/text.ts";
import { type Approval, findApprovals, sendApproval } from "../../store/approvals.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import * as steer from "../../store/steer.ts";
import { field, print } from "../../ui/text/terminal.ts";
import type { Invocation } from "./program.ts";
import { currentRun, refresh } from "./project.ts";

export async function tell({ args, flags }: Invocation): Promise<void> {
  const run = await steeredRun(flags);
  steer.tell(run, args.join(" "));
  await confirm(run, "The next iteration will hear that.");
}

export async function answer({ args, flags }: Invocation): Promise<void> {
  const run = await steeredRun(flags);
  const need = steer.answer(run, args.join(" "), { task: flags.task as string | undefined });
  await confirm(run, `Answered the question of ${subjectOf(need)}.`);
}

export async function approve({ args, flags }: Invocation): Promise<number> {
  const run = await steeredRun(flags);
  const describe = (each: Approval): string =>
    `${each.kind === "gate" ? "Released" : "Approved the work of"} ${subjectOf(each)}.`;
  const approvals = findApprovals(run.state, args);
  refuseOwnSession(run.state, approvals);
  const done = approvals.map(describe);
  const restores = approvals.some(({ kind }) => kind === "refused");
  if (restores && !run.holder) return (await import("./restore.ts")).restoreNow(run, approvals, done);
  for (const approval of approvals) sendApproval(run, approval);
  await confirm(
    run,
    ...done,
    ...(restores ? ["The run restores that work, and checks it, once the tasks under way are over."] : []),
  );
  return 0;
}

export async function reject({ args, flags }: Invocation): Promise<void> {
  const run = await steeredRun(flags);
  const need = steer.reject(run, args.join(" "));
  await confirm(run, `Rejected the work of ${subjectOf(need)}. The run undoes it, and tells the agent why.`);
}

async function steeredRun(flags: Invocation["flags"]): Promise<StoredRun> {
  const run = await currentRun(flags.run as string | undefined);
  if (steer.isOwnAgent(process.env, run.state))
    throw new UsageError("An agent cannot steer its own run.", "That is for a person to do, from another terminal.");
  return run;
}

/** With the plugin, the agent is a Claude Code session, and its commands cannot be told from what a person types there. */
function refuseOwnSession(state: State, approvals: Approval[]): void {
  const session = state.agent.conversation?.id;
  if (session === undefined || session !== process.env.CLAUDE_CODE_SESSION_ID) return;
  if (approvals.some(({ kind }) => kind === "refused" || (kind !== "gate" && needsProof(state)))) {
    throw new UsageError(
      "The Claude Code session that did the work cannot approve it.",
      "That is for a person to do, from another terminal.",
    );
  }
}

function subjectOf(need: Need | Approval): string {
  if (need.task) return oneLine(taskLabel(need.task), 100);
  return "iteration" in need ? `iteration ${need.iteration}` : "the run";
}

async function confirm(run: StoredRun, ...done: string[]): Promise<void> {
  // For a run on Temporal, refreshing also sends the message.
  const isSent = (await refresh(run)) || !run.state.input.temporal;
  const { state, holder } = loadRun(run.project, run.state.runId);
  const needs = needsOf(state);
  const isGoing = holder !== null && state.phase === "running";
  const finished = isFinished(state.ending?.outcome) ? state.ending : null;
  print([
    ...done,
    ...field("Now", finished && `${headline(state, finished.outcome)}. ${finished.reason.split("\n", 1)}`),
    ...needs.flatMap((need) => field("Needs you", describeNeed(need), replyCommand(need, needs))),
    ...field("Not sent", !isSent && "it is kept here, and goes with the next `ralph status` that reaches the server"),
    ...field("Next", finished?.next ?? (!isGoing && "ralph resume, since the run is not going")),
  ]);
}
