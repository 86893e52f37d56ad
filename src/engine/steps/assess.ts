import { standingClaims } from "../../core/closings.ts";
import { mayDispute, withFirstAssessment } from "../../core/disputes.ts";
import type { Snapshot } from "../../core/events.ts";
import { type Claims, type Evidence, readClaims } from "../../core/evidence.ts";
import { leavesChecksToMerge } from "../../core/merge-queue.ts";
import { withApproval } from "../../core/refused-work.ts";
import { readSignals } from "../../core/signals.ts";
import { gatingChecks, required } from "../../core/state.ts";
import { byId, isUnfinished, type Task } from "../../core/tasks.ts";
import { verdictOrNextGate } from "../../core/verdict.ts";
import { refs } from "../../system/git/refs.ts";
import { idleFingerprint } from "../../system/git/snapshots/snapshots.ts";
import type { Run } from "../context.ts";
import { projectChecks } from "../gates/checking.ts";
import { runInlineGates } from "../gates/inline.ts";
import { awaitGitLocks } from "../work/git-locks.ts";
import { leftOutOfLane, takeAgentsFiles } from "../work/left-out.ts";
import { noteHeldBack, sanitizeTurn } from "../work/secrets.ts";
import { stayOnBranch } from "../work/stay-on-branch.ts";
import { watchUsersWork } from "../work/users-work.ts";

/**
 * Finds out what the agent did and claims, and puts that through the checks and the inline gates. It records the
 * verdict, unless a gate of the attempt phase has yet to see the work. Work whose dispute was upheld comes here again.
 */
export async function assess(run: Run): Promise<void> {
  const { tasks: known, input, accepted, current } = run.state;
  const { number, job, reply, startedAt, cutoff, restores, repeats } = required(current, "iteration");
  await awaitGitLocks(run, { from: startedAt, to: null, killed: cutoff !== null });
  const leaked = await sanitizeTurn(run);
  const offBranch = await stayOnBranch(run);
  const plan = await run.taskList.readAfterAgent();
  run.taskList.takeAgentsEdits(plan);
  await noteLostSafeguards(run, plan.tasks);
  const left = await takeAgentsFiles(run);

  const standing = restores ? null : standingClaims(run.state, left);
  const given = reply?.signals ?? readSignals(required(reply, "reply").message, input.promise);
  const signals = standing?.signals.promise ? { ...given, promise: true } : given;
  const claimsOn = (files: Snapshot): Claims => {
    if (repeats) return required(run.state.recent.at(-1)?.unjudged, "claims to repeat").claims;
    const changed = files.workPrint !== accepted?.files.workPrint;
    const made = readClaims({ job, known, listed: plan.tasks, signals, changed });
    return standing && made.claimed.length === 0 && !made.gaveUp ? { ...standing.claims, evaded: made.evaded } : made;
  };
  const claims = claimsOn(left);
  const { claimed, subject } = claims;
  const ownChecks = known.flatMap((task) => (task.check && claimed.includes(task.id) ? task.check : []));
  const project = projectChecks(run);
  // The checks can be left to the merge only for real work that closes its task, since other work may never be merged.
  const willBeMerged = left.workPrint !== accepted?.files.workPrint && !signals.blocked && signals.question === null;
  const checksLater = willBeMerged && leavesChecksToMerge(run.state, claims);
  const commands = checksLater ? [] : [...new Set([...gatingChecks(project, run.state.tasks), ...ownChecks])];

  const checked = await runInlineGates(run, {
    files: left,
    commands,
    subject,
    mayDispute: restores !== undefined || mayDispute(run.state, { claims, signals }),
  });
  noteHeldBack(run);
  await watchUsersWork(run, checked.files, number);
  const evidence: Evidence = {
    ...checked,
    ...(await leftOutOfLane(run)),
    objections: [...offBranch, ...leaked, ...checked.objections],
    idlePrint: idleFingerprint(checked.files, plan.content),
    signals,
    claims: claimsOn(checked.files),
    projectChecks: project,
    hook: null,
    review: null,
  };
  const whole = restores ? withApproval(evidence, restores) : withFirstAssessment(evidence, current?.examined);
  run.record(verdictOrNextGate(run.state, { ...whole, ...(await keepRefusedWork(run, whole, left)) }));
}

/** Keeps the whole of some work that a person could approve. On Temporal, such work does not leave its worker. */
async function keepRefusedWork(
  { state, snapshots }: Run,
  { objections }: Evidence,
  work: Snapshot,
): Promise<Pick<Evidence, "refusedTree">> {
  if (state.input.temporal || objections.length === 0 || !objections.every(({ clearable }) => clearable)) return {};
  await snapshots.keep(refs.tree(state.runId, work.tree), work, "Work with a change of tests that was refused");
  return { refusedTree: work.tree };
}

/**
 * Warns if the agent edited a task's check or human gate. This run keeps those as it first saw them, but the next would
 * go by the file. A lane's edits never reach that file.
 */
async function noteLostSafeguards(run: Run, listed: Task[]): Promise<void> {
  const { tasks, lane, input } = run.state;
  const guarded = tasks.filter((task) => isUnfinished(task) && (task.humanGate || task.check));
  if (lane !== null || guarded.length === 0) return;
  const [before, now] = [byId((await run.taskList.readAsLeft()).tasks), byId(listed)];
  for (const { id } of guarded) {
    const [then, task] = [before.get(id), now.get(id)];
    const lost =
      then && task && (then.humanGate && !task.humanGate ? "gate" : then.check && then.check !== task.check && "check");
    const text = `The agent changed the ${lost} of ${id} in ${input.tasksFile}. This run keeps it, and a new one would not.`;
    if (lost) run.record({ type: "notice", text, lasting: true });
  }
}
