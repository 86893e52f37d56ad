import { MachineError } from "../../core/errors.ts";
import { groupBy } from "../../core/lists.ts";
import { type Span, spanOf, timeline } from "../../core/timeline.ts";
import { NetChanges, type TreePair } from "../../store/net-change.ts";
import type { StoredRun } from "../../store/runs.ts";
import { type Change, Git, reversed } from "../../system/git/git.ts";
import { patchedTree } from "../../system/git/patched-tree.ts";
import { readDiffs, type Window } from "./diffs.ts";
import type { AttemptRecord } from "./history.ts";
import type { Diff, Subject } from "./model.ts";

/** A task's net change takes several git commands, so a few tasks are worked out side by side. */
const AT_ONCE = 4;

/** Reads the diffs that the pages show. */
export class DiffReader {
  readonly #run: StoredRun;
  readonly #records: AttemptRecord[];
  readonly #net: NetChanges;
  #spans: Span[] | undefined;

  constructor(run: StoredRun, records: AttemptRecord[]) {
    this.#run = run;
    this.#records = records;
    this.#net = new NetChanges(run);
  }

  async read(subjects: Subject[], window: Window): Promise<Diff[]> {
    const pairs: (TreePair | "lost" | null)[] = [];
    for (let at = 0; at < subjects.length; at += AT_ONCE) {
      const batch = subjects.slice(at, at + AT_ONCE);
      pairs.push(...(await Promise.all(batch.map((subject) => this.#treesOf(subject).catch(asLost)))));
    }
    return readDiffs(this.#run.state.input.root, pairs, window);
  }

  async #treesOf(subject: Subject): Promise<TreePair | null> {
    const [, kind, name = ""] = /^(\w+) ?(.*)$/s.exec(subject) ?? [];
    if (kind === "attempt") return this.#treesOfAttempt(this.#records[Number(name)]);
    if (kind === "shelf") return this.#treesOfShelf(name);
    if (kind === "task") return this.#net.ofTask(name);
    return this.#run.state.settings.prPerTask ? this.#treesOfBranches() : this.#net.ofRun();
  }

  /** Puts every branch's change in one diff. A file that several branches change is listed for each, as `BRANCH:PATH`. */
  async #treesOfBranches(): Promise<TreePair> {
    const git = new Git(this.#run.state.input.root, process.env);
    const found: (Change & { branch: string })[] = [];
    for (const { branch = "HEAD", trees } of await this.#net.ofBranches())
      for (const change of trees ? await git.diff(trees.from, trees.to) : []) found.push({ ...change, branch });
    const changes = [...groupBy(found, ({ path }) => path).values()].flatMap((same) =>
      same.length === 1 ? same : same.map((change) => ({ ...change, path: `${change.branch}:${change.path}` })),
    );
    const empty = await git.treeOf(null);
    return { from: await patchedTree(git, empty, changes.map(reversed)), to: await patchedTree(git, empty, changes) };
  }

  async #treesOfAttempt(record: AttemptRecord | undefined): Promise<TreePair | null> {
    this.#spans ??= timeline(this.#run.events);
    if (!record?.hasSnapshot) return null;
    return treesOfSpan(this.#run.state.input.root, spanOf(this.#spans, record.iteration));
  }

  async #treesOfShelf(task: string): Promise<TreePair | null> {
    const shelf = this.#run.state.tasks.find(({ id }) => id === task)?.block?.shelf;
    return shelf ? this.#net.ofShelf(shelf) : null;
  }
}

/**
 * Returns the trees that show an iteration's work. An approval also keeps what was committed with no change to a file,
 * as by `git rm --cached`, so for held work those paths are shown as the commits have them.
 */
export async function treesOfSpan(root: string, { before, work, approval }: Span): Promise<TreePair> {
  const files = { from: before.tree, to: work.tree };
  if (!approval) return files;
  const git = new Git(root, process.env);
  try {
    const edited = new Set(await git.changedPaths(before.tree, work.tree));
    const unseen = (await git.diff(before.head, work.head)).filter(({ path }) => !edited.has(path));
    if (unseen.length === 0) return files;
    const from = await patchedTree(git, before.tree, unseen.map(reversed));
    return { from, to: await patchedTree(git, work.tree, unseen) };
  } catch (error) {
    // Git no longer has the snapshots, which the caller finds out and explains.
    if (MachineError.describe(error) === null) throw error;
    return files;
  }
}

function asLost(error: unknown): "lost" {
  if (MachineError.describe(error) === null) throw error;
  return "lost";
}

/** Lists the files that the run has changed, without their lines. */
export async function changesOf(run: StoredRun): Promise<Diff> {
  const [diff = "lost"] = await new DiffReader(run, []).read(["run"], { size: 0 });
  return diff;
}
