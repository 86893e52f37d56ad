import { type CheckResult, resultOf } from "../../core/checks.ts";
import { endings } from "../../core/endings.ts";
import type { Snapshot } from "../../core/events.ts";
import type { Accepted } from "../../core/evidence.ts";
import type { GateSpec } from "../../core/gates.ts";
import { code } from "../../core/markdown.ts";
import { chooseChecks } from "../../core/settings.ts";
import { gatingChecks, hasPendingWork, type State } from "../../core/state.ts";
import { isRequired, isUnfinished } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { GATES } from "../../gates/gates.ts";
import { isAncestor } from "../../system/git/history.ts";
import { refs } from "../../system/git/refs.ts";
import { idleFingerprint } from "../../system/git/snapshots/snapshots.ts";
import { Halted, type Run } from "../context.ts";
import { checkFiles, gateContext, projectChecks } from "../gates/checking.ts";
import { withoutUnrunnable } from "../gates/detected-checks.ts";
import { findLeftovers } from "../session/leftovers.ts";
import { canAttributeCommits } from "../work/before-call.ts";
import { awaitGitLocks } from "../work/git-locks.ts";
import { noteUsersFiles } from "../work/left-out.ts";
import { noteAbsentRepositories, withRepositories } from "../work/nested.ts";
import { dropUntrackedSecrets, noteUsersSecrets } from "../work/secrets.ts";
import { shelveWithdrawnWork } from "../work/shelving.ts";
import { refuseUnsoundGit } from "../work/sound-git.ts";
import { copyUsersFiles, ignoreChecksWrites } from "../work/users-copies.ts";
import { copyChosen } from "../worktree/copied-files.ts";
import { hasInstalled, install } from "../worktree/install.ts";

/** Takes in the project as a person left it: at the start, and after any time in which no agent ran. */
export async function takeBaseline(run: Run): Promise<void> {
  const { snapshots } = run;
  await awaitGitLocks(run);
  await refuseUnsoundGit(snapshots.git, run.state);
  snapshots.includeUserEdits();
  const plan = await run.taskList.takePersonsEdits();
  if (run.state.stale === "stopped") {
    snapshots.forgetChecked();
    await copyChosen(run);
  }
  await noteUsersFiles(run);
  await noteUsersSecrets(run);
  if (run.state.origin) await dropUntrackedSecrets(snapshots, run.own);
  await noteAbsentRepositories(run);
  const before = await snapshots.take();
  await copyUsersFiles(run);
  // In a worktree with no lanes, the agent installs what it adds, as it would in the user's.
  if (run.state.input.parallel || (run.state.settings.worktree && !hasInstalled(run))) await install(run);
  const files = await withRepositories(run, before);
  const { state } = run;
  if (!state.origin) await snapshots.keep(refs.iteration(state.runId, 0), files, "The files at the start");

  const lastHead = state.files?.head;
  if (
    lastHead &&
    !state.branchMove &&
    lastHead !== files.head &&
    !(await isAncestor(snapshots.git, lastHead, "HEAD"))
  ) {
    run.record({
      type: "notice",
      text: "HEAD no longer has this run's last commit, as after a change of branch. The run goes on from HEAD.",
    });
  }

  const leftovers = state.origin ? null : await findLeftovers(run);
  const last = leftovers ?? state;
  const { accepted, checked } = await withPersonsEdits(run, files, last);
  const leftPaths = leftovers ? await snapshots.git.changedPaths(accepted.files.tree, files.tree) : [];
  if (leftovers && !checked) {
    const paths = some(leftPaths.filter((path) => !snapshots.special.tasks.includes(path)));
    const text = `Run ${leftovers.runId} left unaccepted work in ${paths}. It is judged with this run's first iteration.`;
    run.record({ type: "notice", text });
  }
  const kept = new Set([
    state.files?.tree,
    state.files?.index,
    state.accepted?.files.tree,
    state.accepted?.files.index,
  ]);
  for (const tree of new Set([files.tree, files.index, accepted.files.tree, accepted.files.index])) {
    if (!tree || kept.has(tree) || (!state.origin && tree === files.tree)) continue;
    await snapshots.keep(refs.tree(state.runId, tree), { tree, head: files.head }, "A person's edits");
  }

  const commands = checked ? projectChecks(run) : chooseChecks(state, last.projectChecks);
  const holds = state.stale !== "stopped" && files.checkPrint === state.accepted?.files.checkPrint;
  const { checks } = checked
    ? await checkFiles(run, {
        commands: gatingChecks(commands, state.tasks),
        files,
        known: holds ? accepted.checks : [],
      })
    : await withChangedChecks(run, accepted, { from: last.projectChecks, to: commands });
  noteDroppedChecks(run, commands);
  const runnable = checked ? withoutUnrunnable(run, commands, checks) : commands;
  const counts = ({ command }: CheckResult): boolean =>
    gatingChecks(runnable, state.tasks).includes(command) || !commands.includes(command);
  ignoreChecksWrites(run, leftPaths);
  run.record({
    type: "surveyed",
    files,
    idlePrint: idleFingerprint(files, plan.content),
    accepted: { ...accepted, checks: checks.filter(counts) },
    projectChecks: runnable,
    gates: gatesFor(state),
    marksCommits: canAttributeCommits(state),
  });
  for (const gate of state.origin ? [] : GATES) await gate.atStart?.(gateContext(run));
  await shelveWithdrawnWork(run);
}

/** A gate at the finish that runs no command rules on the whole of the work, which a run of chosen tasks does not finish. */
function gatesFor(state: State): GateSpec[] {
  const isPartial = state.tasks.some((task) => isUnfinished(task) && !isRequired(task));
  const all = GATES.flatMap(({ step }) => step?.spec(state) ?? []);
  return all.filter(({ phase, commands }) => !isPartial || phase !== "finish" || commands);
}

/**
 * A resumed run may have other checks while unaccepted work lies in the files. A new one runs on a copy of the accepted
 * files, as work that breaks it would otherwise pass for work that found it broken.
 */
async function withChangedChecks(
  run: Run,
  { files, checks }: Accepted,
  { from, to }: { from: string[]; to: string[] },
): Promise<Pick<Accepted, "checks">> {
  const kept = checks.filter(({ command }) => to.includes(command) || !from.includes(command));
  for (const command of to.filter((each) => !from.includes(each) && !resultOf(checks, each))) {
    const result = await gateContext(run).checkTree(command, files.tree);
    if (result.timedOut) throw new Halted(endings.checkTooSlow(command, run.state.settings));
    kept.push(result);
  }
  return { checks: kept };
}

/** `resume --check` replaces the checks, which a person who meant to add one must learn. */
function noteDroppedChecks(run: Run, commands: string[]): void {
  const { projectChecks: earlier, settings } = run.state;
  const dropped = earlier.filter((command) => !commands.includes(command) && !settings.finalChecks.includes(command));
  if (!settings.checks || dropped.length === 0) return;
  const text = `Since it was resumed with other checks, the run no longer checks ${some(dropped.map(code))}.`;
  run.record({ type: "notice", text, lasting: true });
}

/** Applies a person's edits to the accepted state. That cannot be `checked` while unaccepted work lies on top of it. */
export async function withPersonsEdits(
  { state, snapshots }: Run,
  now: Snapshot,
  last: Pick<State, "files" | "accepted">,
): Promise<{ accepted: Accepted; checked: boolean }> {
  const { accepted, files: left } = last;
  if (!accepted || !left) return { accepted: { files: now, checks: [], deferred: [] }, checked: true };
  if (!hasPendingWork(last)) return { accepted: { ...accepted, files: now }, checked: true };

  const { git } = snapshots;
  const [edits, commits] = await Promise.all([git.diff(left.tree, now.tree), git.diff(left.head, now.head)]);
  // A file that a person has committed counts as theirs, even if it holds the agent's work.
  const theirs = new Set([...edits, ...commits].map(({ path }) => path));
  const taken = (await git.diff(accepted.files.tree, now.tree)).filter(({ path }) => theirs.has(path));
  const { nested } = await snapshots.nested.withEdits(accepted.files, left, now);
  const files = await snapshots.patch({ ...accepted.files, nested }, taken, snapshots.exact.differing(left, now));
  if (files.checkPrint === now.checkPrint) return { accepted: { ...accepted, files: now }, checked: true };

  const staged = left.index && now.index ? await git.diff(left.index, now.index) : [];
  const index = await snapshots.patchTree(files.index ?? files.head, staged);
  let head = left.head === files.head ? now.head : files.head;
  if (left.head !== files.head && commits.length > 0) {
    // Shelving will undo the agent's commits, and must keep the person's that came after them.
    const tree = await snapshots.patchTree(files.head, commits);
    head = await snapshots.keep(refs.tree(state.runId, `head-${tree}`), { tree, head: now.head }, "A person's commits");
  }
  const isEdited = files.checkPrint !== accepted.files.checkPrint;
  const checks = accepted.checks.map((check) => (isEdited ? { ...check, outdated: true as const } : check));
  return { accepted: { ...accepted, checks, files: { ...files, index, head } }, checked: false };
}
