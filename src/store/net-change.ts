import { relative, resolve } from "node:path";
import { type Contribution, type WorkHistory, workHistoryOf, workOn } from "../core/contributions.ts";
import type { JournalEvent } from "../core/events.ts";
import { fold } from "../core/fold.ts";
import { sourceOf } from "../core/left-to-do.ts";
import { groupBy } from "../core/lists.ts";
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

type Source = Pick<StoredRun, "events" | "state" | "project">;

/**
 * Gives what a run, or one of its tasks, has changed in all, as two trees to compare. `to` has the files as that work
 * left them, and `from` has the same without it. Neither shows a difference for what a person or another task did
 * meanwhile. The methods resolve to null if there is no change, and throw a `MachineError` if git has lost the snapshots.
 */
export class NetChanges {
  readonly #run: Source;
  readonly #git: Git;
  readonly #journals = new Map<string, JournalEvent[]>();
  readonly #histories = new Map<string, WorkHistory>();
  #others: State[] | undefined;
  /** Maps each commit that Ralph made in the run to its parent. */
  #parents: Promise<Map<string, string | null>> | undefined;

  constructor(run: Source, git = new Git(run.state.input.root, process.env)) {
    this.#run = run;
    this.#git = git;
  }

  ofRun(): Promise<TreePair | null> {
    return this.#compose(this.#historyWith([]).standing, []);
  }

  /** Under `--pr-per-task` no one tree has all of the work, so each branch has a change of its own. */
  ofBranches(): Promise<{ branch: string | undefined; trees: TreePair | null }[]> {
    const branches = [...groupBy(this.#historyWith([]).standing, ({ branch }) => branch)];
    return Promise.all(
      branches.map(async ([branch, work]) => ({ branch, trees: await this.#compose(work, this.#listPaths()) })),
    );
  }

  /** The change covers all of the task's attempts that reached the files, and leaves out the task list. */
  ofTask(id: string): Promise<TreePair | null> {
    return this.#compose(workOn(this.historyOf(id), id), this.#listPaths());
  }

  /** The change is the work that a ref has set aside, without the task list. */
  async ofShelf(shelf: string): Promise<TreePair> {
    const treeOf = (commit: string): Promise<string> => this.#git.run(["rev-parse", "--verify", `${commit}^{tree}`]);
    const [from, to] = [await treeOf(`${shelf}^`), await treeOf(shelf)];
    const marks = (await this.#git.diff(from, to)).filter(({ path }) => isWithin(path, this.#listPaths()));
    return { from, to: await patchedTree(this.#git, to, marks.map(reversed)) };
  }

  /** The history includes the earlier runs that had the task, back to where a person last reopened it in the list. */
  historyOf(id: string): WorkHistory {
    return this.#historyWith(this.#earlierRuns(id).map(({ runId }) => runId));
  }

  /** If a done task was closed by a run that its history leaves out, such as a later one, returns that run's id. */
  closedElsewhere(id: string): string | undefined {
    const { state } = this.#run;
    const hasClosed = ({ tasks }: State): boolean => {
      const { status, closed } = this.#find(id, tasks) ?? {};
      return status === "done" && Boolean(closed && !closed.runId);
    };
    if (this.#find(id, state.tasks)?.status !== "done" || [state, ...this.#earlierRuns(id)].some(hasClosed)) return;
    return this.#otherRuns().find(hasClosed)?.runId;
  }

  /** The oldest run is first. */
  #earlierRuns(id: string): State[] {
    const runs: State[] = [];
    let later = this.#run.events;
    for (const other of this.#otherRuns().filter(({ startedAt }) => startedAt < this.#run.state.startedAt)) {
      const [left, found] = [this.#find(id, other.tasks)?.status, this.#find(id, firstListed(later))?.status];
      if (!left || (left === "done" && found !== "done")) break;
      later = this.#journalOf(other.runId);
      runs.unshift(other);
    }
    return runs;
  }

  /** Returns the other runs on the same list, with the newest first. */
  #otherRuns(): State[] {
    const { project, state } = this.#run;
    this.#others ??= [...pastRuns(project)].filter(
      ({ runId, input }) => runId !== state.runId && sourceOf(input) === sourceOf(state.input),
    );
    return this.#others;
  }

  /** A list may have given the id to another task since, so the title must match too. */
  #find(id: string, tasks: TrackedTask[]): TrackedTask | undefined {
    const title = this.#run.state.tasks.find((each) => each.id === id)?.title;
    return tasks.find((each) => each.id === id && each.title === title);
  }

  #listPaths(): string[] {
    const { root, cwd, tasksFile } = this.#run.state.input;
    return tasksFile === null ? [] : [relative(root, realPath(resolve(cwd, tasksFile)))];
  }

  #historyWith(earlierRuns: string[]): WorkHistory {
    return cached(this.#histories, earlierRuns.join(), () =>
      workHistoryOf([...earlierRuns.flatMap((runId) => this.#journalOf(runId)), ...this.#run.events]),
    );
  }

  #journalOf(runId: string): JournalEvent[] {
    return cached(this.#journals, runId, () => loadRun(this.#run.project, runId).events);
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
    const left = new Map((await git.diff(last.before.tree, last.after.tree)).map(({ path, to }) => [path, to]));
    const areInTree = nets.every(({ path, to }) => left.has(path) && isSame(left.get(path) ?? null, to));
    const to = areInTree ? await git.treeOf(last.after.tree) : await patchedTree(git, last.after.tree, nets);
    return { from: await patchedTree(git, to, nets.map(reversed)), to };
  }

  /** One listing of the whole run's commits spares most tasks a listing of their own. */
  async #hasOnlyRalphs(base: string | null, tip: string | null): Promise<boolean> {
    const { standing } = this.#historyWith([]);
    this.#parents ??= commitsBetween(this.#git, standing[0]?.before.head ?? null, standing.at(-1)?.after.head ?? null)
      // Git may have lost another task's commits, and still have this one's.
      .catch(() => [])
      .then(
        (commits) => new Map(commits.flatMap(({ id, parent, maker }) => (maker === "ralph" ? [[id, parent]] : []))),
      );
    const parents = await this.#parents;
    let commit: string | null | undefined = tip;
    while (commit && commit !== base) commit = parents.get(commit);
    return commit === base;
  }

  /** Splits a file's change where a person committed it meanwhile. All that they commit counts as theirs. */
  async #editsIn({ before, after, isAttributable }: Contribution): Promise<Change[]> {
    const git = this.#git;
    const changes = await git.diff(before.tree, after.tree);
    const mayHaveTheirs = isAttributable && changes.length > 0 && !(await this.#hasOnlyRalphs(before.head, after.head));
    const commits = mayHaveTheirs ? await commitsBetween(git, before.head, after.head) : [];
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

/** Returns the tasks as a run found them at its start. */
function firstListed(events: JournalEvent[]): TrackedTask[] {
  const start = events.findIndex(({ type }) => type === "surveyed");
  return fold(start < 0 ? events : events.slice(0, start + 1)).tasks;
}

function cached<T>(values: Map<string, T>, key: string, make: () => T): T {
  const value = values.get(key) ?? make();
  values.set(key, value);
  return value;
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
