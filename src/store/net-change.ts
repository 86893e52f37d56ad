import { relative, resolve } from "node:path";
import { type Contribution, contributionsOf } from "../core/contributions.ts";
import { groupBy } from "../core/lists.ts";
import { hasWorktree } from "../core/run-branch.ts";
import type { State } from "../core/state.ts";
import type { TrackedTask } from "../core/tasks.ts";
import { isWithin, realPath } from "../system/files/paths.ts";
import { commitsBetween } from "../system/git/commit-attribution.ts";
import { type Change, type Entry, Git, reversed } from "../system/git/git.ts";
import { type Version, withoutOwnEdits } from "../system/git/own-lines.ts";
import { patchedTree } from "../system/git/patched-tree.ts";
import { loadRun, pastRuns, type StoredRun } from "./runs.ts";

export interface TreePair {
  from: string;
  to: string;
}

/**
 * Gives what a run, or one of its tasks, has changed in all, as two trees to compare. `to` has the files as that work
 * left them, and `from` has the same without it. Neither shows a difference for what a person or another task did
 * meanwhile. The methods resolve to null if there is no change, and throw a `MachineError` if git has lost the snapshots.
 */
export class NetChanges {
  readonly contributions: Contribution[];
  readonly #state: State;
  readonly #git: Git;

  constructor({ events, state }: Pick<StoredRun, "events" | "state">, git = new Git(state.input.root, process.env)) {
    this.contributions = contributionsOf(events);
    this.#state = state;
    this.#git = git;
  }

  ofRun(): Promise<TreePair | null> {
    return this.#compose(this.contributions, []);
  }

  /** The change covers all of the task's attempts that reached the run's files, and leaves out the task list. */
  ofTask(id: string): Promise<TreePair | null> {
    const { root, cwd, tasksFile } = this.#state.input;
    const list = tasksFile === null ? [] : [relative(root, realPath(resolve(cwd, tasksFile)))];
    const own = this.contributions.filter(({ tasks }) => tasks.includes(id));
    return this.#compose(own, list);
  }

  async #compose(contributions: Contribution[], omitted: string[]): Promise<TreePair | null> {
    const git = this.#git;
    const parts = joined(contributions);
    const last = parts.at(-1);
    if (!last) return null;
    const edits: Change[][] = [];
    for (const part of parts) edits.push(await this.#editsIn(part));
    const nets: Change[] = [];
    for (const [path, own] of groupBy(edits.flat(), ({ path }) => (isWithin(path, omitted) ? null : path))) {
      const from = await withoutOwnEdits(git, own[0]?.from ?? null, versionsOf(own));
      const to = own.at(-1)?.to ?? null;
      if (!isSame(from, to)) nets.push({ path, from, to });
    }
    if (nets.length === 0) return null;
    const to = await patchedTree(git, last.after.tree, nets);
    return { from: await patchedTree(git, to, nets.map(reversed)), to };
  }

  /** Splits a file's change where a person committed it meanwhile. All that they commit counts as theirs. */
  async #editsIn({ before, after, isAttributable }: Contribution): Promise<Change[]> {
    const git = this.#git;
    const changes = await git.diff(before.tree, after.tree);
    // The reflog that is read here is that of the user's work tree.
    const isShared = isAttributable && !hasWorktree(this.#state) && changes.length > 0;
    const commits = isShared ? await commitsBetween(git, before.head, after.head) : [];
    const theirs: Change[] = [];
    for (const { id, parent, maker } of commits) {
      if (maker !== "person") continue;
      const earlier = new Set(await git.changedPaths(before.head, parent));
      for (const change of await git.diff(parent, id)) {
        const start = earlier.has(change.path) ? change : changes.find(({ path }) => path === change.path);
        if (start) theirs.push({ ...change, from: start.from });
      }
    }
    const byPath = groupBy(theirs, ({ path }) => path);
    return changes.flatMap(({ path, from, to }) => {
      const gaps = byPath.get(path) ?? [];
      const ends = [...gaps.map((gap) => gap.from), to];
      const edits = ends.map((end, at) => ({ path, from: at === 0 ? from : (gaps[at - 1]?.to ?? null), to: end }));
      return edits.filter((edit) => !isSame(edit.from, edit.to));
    });
  }
}

/** Returns the changes of the run that worked on a task. That is an earlier run if this one found the task done. */
export function changesWithTask(
  run: Pick<StoredRun, "events" | "state" | "project">,
  id: string,
  git?: Git,
): NetChanges {
  const title = run.state.tasks.find((task) => task.id === id)?.title;
  const taskIn = ({ tasks }: State): TrackedTask | undefined =>
    tasks.find((task) => task.id === id && task.title === title);
  const hasClosed = (state: State): boolean => Boolean(taskIn(state)?.closed) && !taskIn(state)?.closed?.runId;
  const isInherited = taskIn(run.state)?.status === "done" && !hasClosed(run.state);
  for (const state of isInherited ? pastRuns(run.project) : []) {
    if (state.runId >= run.state.runId) continue;
    if (hasClosed(state)) return new NetChanges(loadRun(run.project, state.runId), git);
    if (taskIn(state)?.status === "open") break;
  }
  return new NetChanges(run, git);
}

/** Joins the contributions that follow one another with nothing between, so that a long run needs few comparisons. */
function joined(contributions: Contribution[]): Contribution[] {
  const parts: Contribution[] = [];
  for (const next of contributions) {
    const last = parts.at(-1);
    const follows = last?.after.tree === next.before.tree && last.after.head === next.before.head;
    if (follows && last.isAttributable === next.isAttributable) last.after = next.after;
    else parts.push({ ...next });
  }
  return parts;
}

/** Where one edit of a file does not start from the last one's result, someone else has changed the file. */
function versionsOf(edits: Change[]): Version[] {
  return edits.flatMap(({ from, to }, at) => [
    ...(at > 0 && !isSame(from, edits[at - 1]?.to ?? null) ? [{ entry: from, isOwn: false }] : []),
    { entry: to, isOwn: true },
  ]);
}

function isSame(one: Entry | null, other: Entry | null): boolean {
  return one?.id === other?.id && one?.mode === other?.mode;
}
