// These functions find out whether a task's work can come out of the files, and change nothing.

import { type CheckResult, redTests, regressed } from "../../core/checks.ts";
import { type Contribution, relativesOf, workOn } from "../../core/contributions.ts";
import { provingTests } from "../../core/describe.ts";
import type { Snapshot } from "../../core/events.ts";
import { code } from "../../core/markdown.ts";
import { commandOf } from "../../core/measures.ts";
import { proofsOf } from "../../core/proof.ts";
import { reopenedBy } from "../../core/reopening.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { acceptedOf, hasPendingWork } from "../../core/state.ts";
import { oneLine, some } from "../../core/text.ts";
import type { NetChanges, TreePair } from "../../store/net-change.ts";
import { isNotesFile } from "../../system/files/notes-files.ts";
import type { Run } from "../context.ts";
import { gateContext } from "../gates/checking.ts";
import { mergeChange } from "../work/merge-change.ts";
import { install } from "../worktree/install.ts";

export interface Removal {
  /** The work is the task's net change. */
  work: TreePair;
  /** The target has the files, HEAD and the index without that work. Its `head` is a tree. */
  target: Snapshot;
  /** These checks fail with the work too, so they say nothing of its removal. */
  failingAnyway: string[];
}

/** The obstacle says why the work cannot come out, and fits after the word "because". */
export type Obstacle = { obstacle: string };

/** Resolves to null if the files have nothing of its work. */
export async function planRemoval(
  run: Run,
  { task, changes, now }: { task: string; changes: NetChanges; now: Snapshot },
): Promise<Removal | Obstacle | null> {
  const { git, exact } = run.snapshots;
  const history = changes.historyOf(task);
  const own = workOn(history, task);
  const reopened = reopenedBy({ task, ...relativesOf(history, task) });
  const nested = own.flatMap(changedRepositories);
  if (nested.length > 0) return { obstacle: `it changed another repository, in ${some([...new Set(nested)])}` };
  const work = await changes.ofTask(task);
  if (!work) return null;
  const partners = otherTasks(own, reopened);
  if (partners.length > 0) return { obstacle: `one iteration did it together with ${some(partners)}` };

  const reverse = { from: work.to, to: work.from };
  const [inFiles, inHead, inIndex] = [
    await mergeChange(run, reverse, now.tree),
    await mergeChange(run, reverse, await git.treeOf(now.head)),
    await mergeChange(run, reverse, now.index ?? (await git.treeOf(now.head))),
  ];
  const paths = await git.changedPaths(now.tree, inFiles.tree);
  const pending = await othersPendingPaths(run, history.standing, own);
  const clashes = [inFiles, inHead, inIndex].flatMap((merged) => merged.conflicts);
  // Where the task began the agents' notes and others went on with them, the merge keeps the file as it is.
  const conflicts = new Set(
    [...clashes, ...pending.filter((path) => paths.includes(path))].filter((path) => !isNotesFile(path)),
  );
  const later = history.standing.slice(history.standing.findIndex((each) => own.includes(each)));
  if (conflicts.size > 0) {
    const authors = otherTasks(await touching(run, later, conflicts), [task, ...(history.parts.get(task) ?? [])]);
    const cause = authors.length > 0 ? `the later work of ${some(authors, 10)}` : "later edits or commits";
    return { obstacle: `that conflicts with ${cause}, in ${some([...conflicts])}` };
  }
  if (paths.length === 0 && inHead.tree === (await git.treeOf(now.head))) return null;

  // Unaccepted work may fail the checks by itself, and so hide what the removal breaks.
  const from = pending.length > 0 ? acceptedOf(run.state).files.tree : now.tree;
  const to = await run.snapshots.patchTree(from, await git.diff(now.tree, inFiles.tree));
  const { broken, failingAnyway } = await tryChecks(run, reopened, { from, to });
  if (broken.length > 0) return { obstacle: describeBroken(run, broken, task, otherTasks(later, reopened)) };
  const trees = { tree: inFiles.tree, head: inHead.tree, index: inIndex.tree };
  return { work, target: { ...now, ...trees, exact: exact.patch(now, [], paths) }, failingAnyway };
}

function changedRepositories({ before, after }: Contribution): string[] {
  const paths = Object.keys({ ...before.nested, ...after.nested });
  return paths.filter((path) => before.nested?.[path]?.print !== after.nested?.[path]?.print);
}

function otherTasks(contributions: Contribution[], except: string[]): string[] {
  return [...new Set(contributions.flatMap(({ tasks }) => tasks))].filter((id) => !except.includes(id));
}

async function touching({ snapshots: { git } }: Run, all: Contribution[], paths: Set<string>): Promise<Contribution[]> {
  const found: Contribution[] = [];
  for (const each of all) {
    const changed = await git.changedPaths(each.before.tree, each.after.tree);
    if (changed.some((path) => paths.has(path))) found.push(each);
  }
  return found;
}

/** A rollback that rewrote a file with another task's unaccepted work would make that work pass for accepted. */
async function othersPendingPaths(
  { state, snapshots }: Run,
  all: Contribution[],
  own: Contribution[],
): Promise<string[]> {
  const last = all.findLast(({ tasks }) => tasks.length > 0);
  if (!hasPendingWork(state) || (last && own.includes(last))) return [];
  const paths = await snapshots.git.changedPaths(acceptedOf(state).files.tree, state.files?.tree ?? null);
  return paths.filter((path) => snapshots.isWork(path));
}

/** Runs the project's checks, its final ones and those of the tasks that stay closed, in copies of the files. */
async function tryChecks(
  run: Run,
  reopened: string[],
  { from, to }: TreePair,
): Promise<{ broken: CheckResult[]; failingAnyway: string[] }> {
  const { state } = run;
  const ofTasks = state.tasks.flatMap(
    ({ id, status, check }) => (!reopened.includes(id) && status === "done" && check) || [],
  );
  const commands = new Set([...state.projectChecks, ...ofTasks, ...state.settings.finalChecks]);
  if (commands.size > 0 && hasWorktree(state)) await install(run);
  const found = { broken: [] as CheckResult[], failingAnyway: [] as string[] };
  for (const command of commands) {
    const without = await gateContext(run).checkTree(command, to);
    if (without.passed) continue;
    if (regressed(await gateContext(run).checkTree(command, from), without)) found.broken.push(without);
    else found.failingAnyway.push(commandOf(command, state.settings.measures));
  }
  return found;
}

/** Names the tasks whose own checks or proving tests would fail, or else all the later ones. */
function describeBroken({ state }: Run, broken: CheckResult[], task: string, later: string[]): string {
  const [commands, tests] = [broken.map(({ command }) => command), broken.flatMap(redTests)];
  const proven = proofsOf(state).filter((proof) => provingTests(proof).some((name) => tests.includes(name)));
  const hit = state.tasks.filter(
    (each) => each.id !== task && (commands.includes(each.check ?? "") || proven.some((proof) => proof.task === each)),
  );
  const names = commands.map((command) => code(oneLine(commandOf(command, state.settings.measures), 100)));
  const red = tests.length > 0 ? ` (${oneLine(some(tests, 3), 300)})` : "";
  const failure = `${some(names)} would then fail${red}`;
  if (hit.length > 0)
    return `${failure}, which would break ${some(
      hit.map(({ id }) => id),
      10,
    )}`;
  return later.length > 0 ? `${failure}. The later work of ${some(later, 10)} may rely on it` : failure;
}
