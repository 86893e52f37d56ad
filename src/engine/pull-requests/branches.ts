// These functions move the run's branch, and under `--pr-per-task` go from one branch to another.

import { UsageError } from "../../core/errors.ts";
import type { BranchMove, FollowedPull } from "../../core/pull-requests.ts";
import { RUN_BRANCH, runBranch } from "../../core/run-branch.ts";
import { hasPendingWork, required, type State } from "../../core/state.ts";
import type { StepOf } from "../../core/step.ts";
import { some } from "../../core/text.ts";
import type { Forge } from "../../services/forge.ts";
import { baseKey } from "../../services/publish/destination.ts";
import { pastRuns } from "../../store/runs.ts";
import { fastForward, readCheckout } from "../../system/git/fast-forward.ts";
import { isAncestor } from "../../system/git/history.ts";
import { SafeWriter } from "../../system/git/restore/safe-writer.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import type { Run } from "../context.ts";
import { awaitGitLocks } from "../work/git-locks.ts";
import { shelvePendingWork } from "../work/shelving.ts";
import { merged } from "./merging.ts";
import { pullOf, recordPull } from "./record.ts";

/** Carries out the move that the journal announces, if there is one. It overwrites no uncommitted work. */
export async function moveBranch(run: Run): Promise<void> {
  const { branchMove: move, settings } = run.state;
  if (!move) return;
  const { git, special } = run.snapshots;
  await awaitGitLocks(run);
  const ref = `refs/heads/${move.branch}`;
  const [from, tip] = await Promise.all([readCheckout(git), git.resolve(ref)]);
  const to = tip === null || tip === move.from ? move.to : tip;
  const isSwitch = from.branch !== move.branch;
  // HEAD leaves its branch first, so that only the files move, and that branch stays where it is.
  if (isSwitch) await git.run(["update-ref", "--no-deref", "HEAD", required(from.head, "commit")]);
  const inTheWay = await fastForward(git, {
    from,
    to,
    spared: settings.prPerTask ? special.tasks : [],
    scratch: run.own,
    safeWriter: new SafeWriter(git, run.folder),
    onKept: ({ paths, folder }) =>
      run.record({ type: "notice", text: `Your copies of ${some(paths)} are in ${folder}`, lasting: true }),
  });
  const branch = inTheWay.length > 0 ? from.branch : move.branch;
  if (isSwitch && inTheWay.length === 0) await git.run(["update-ref", ref, to]);
  if (isSwitch && branch) await git.run(["symbolic-ref", "-m", "ralph: switch branch", "HEAD", `refs/heads/${branch}`]);
  if (inTheWay.length > 0)
    throw new UsageError(`Uncommitted work in ${some(inTheWay)} is in the way.`, "Commit, stash or move it.");
}

/** Returns the move to a branch that the run has made before. Unaccepted work stays behind, on a ref. */
export async function returnTo(run: Run, branch: string): Promise<BranchMove> {
  if (hasPendingWork(run.state)) await shelvePendingWork(run);
  const tip = await tipOfPull(run, pullOf(run.state, branch));
  return { branch, from: tip, to: tip };
}

export async function tipOfPull(
  { state, snapshots }: Run,
  { branch, published, start }: FollowedPull,
): Promise<string> {
  const tip =
    branch === state.pullBranch ? state.accepted?.files.head : await snapshots.git.resolve(`refs/heads/${branch}`);
  return required(tip ?? published?.head ?? start, "commit");
}

/** Returns the branches that a pull request is stacked on, and that are not merged yet. */
export function unmergedParents(state: State, { parents }: Pick<FollowedPull, "parents">): string[] {
  return parents.filter((branch) => pullOf(state, branch).standing?.status !== "merged");
}

/** Makes a task's branch from the tip of the base, or from the branches of the tasks that it depends on. */
export async function startBranch(run: Run, { task }: StepOf<"start-branch">): Promise<void> {
  const { state, snapshots } = run;
  const { pulls = [], runId, input, origin } = state;
  const earlier = pulls.findLast(({ tasks, standing }) => tasks.includes(task) && standing?.status !== "merged");
  if (earlier) return recordPull(run, earlier.branch, { move: await returnTo(run, earlier.branch) });
  if (hasPendingWork(state)) await shelvePendingWork(run);

  const remote = await run.sync.publisher.connect(run);
  const parents = [...new Set(await branchesBelow(run, remote.forge, task))];
  const unmerged = unmergedParents(state, { parents });
  const tips: string[] = [];
  for (const branch of unmerged) {
    const own = pulls.find((pull) => pull.branch === branch);
    tips.push(await (own ? tipOfPull(run, own) : remote.fetchBase(branch)));
  }
  const base = await remote.baseBranch();
  // The user's unpushed commits are in every pull request, as with `--pr`. Those of an earlier run's branch are not.
  const users = input.branch?.startsWith(RUN_BRANCH) ? [] : [required(origin?.head, "commit")];
  const isStacked = parents.length > 0 && unmerged.length === parents.length;
  const [first, ...others] = isStacked ? tips : [await remote.fetchBase(base), ...users, ...tips];
  let start = required(first, "commit");
  for (const other of others) {
    if (await isAncestor(snapshots.git, other, start)) continue;
    const { commit, conflicts } = await merged(run, start, other, `Merge the work that ${task} builds on`);
    if (conflicts.length > 0)
      throw new UsageError(
        `The work that ${task} builds on conflicts in ${some(conflicts)}.`,
        "Merge its pull requests first, or start a new run from an up-to-date branch.",
      );
    start = commit;
  }

  const slug = task
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 40)
    .replace(/^-|-$/g, "");
  const branch = [runBranch(runId), pulls.length + 1, slug].filter(Boolean).join("-");
  await snapshots.git.run(["config", baseKey(branch), base]);
  const move = { branch, from: null, to: start };
  recordPull(run, branch, { tasks: [task], parents, start, move, note: `The next task gets the branch ${branch}.` });
}

/** Finds the branches of the tasks that a task depends on. One that changed nothing stands for its own parents. */
async function branchesBelow(run: Run, forge: Forge, task: string): Promise<string[]> {
  const { tasks, pulls = [] } = run.state;
  const branches: string[] = [];
  for (const id of tasks.find((each) => each.id === task)?.dependsOn ?? []) {
    const pull = pulls.findLast((each) => each.tasks.includes(id)) ?? (await earlierOpenPull(run, forge, id));
    if (pull) branches.push(...(pull.standing?.status === "empty" ? pull.parents : [pull.branch]));
  }
  return branches;
}

/** An earlier run may have done a task, and left its pull request open. */
async function earlierOpenPull({ state, snapshots }: Run, forge: Forge, id: string): Promise<FollowedPull | null> {
  for (const { input, pulls } of pastRuns(projectFolder(ralphHome(snapshots.git.env), state.input.root))) {
    const pull = pulls?.findLast(({ tasks }) => tasks.includes(id));
    if (pull?.opened && input.tasksFile === state.input.tasksFile)
      return (await forge.pullRequest(pull.opened.number)).state === "open" ? pull : null;
  }
  return null;
}
