// Queued work becomes a chain of commits on the integration branch's tip, one for each iteration. No branch moves, and
// the only file that is written is the task list.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import type { Refusal } from "../../core/evidence.ts";
import type { Queued } from "../../core/lanes.ts";
import { tasksWith } from "../../core/merge-queue.ts";
import { required } from "../../core/state.ts";
import { byId, isOpen } from "../../core/tasks.ts";
import { some } from "../../core/text.ts";
import { commitTree } from "../../system/git/commit.ts";
import { type Change, type Git, nulSplit, reversed } from "../../system/git/git.ts";
import { mergeCommits } from "../../system/git/merge.ts";
import type { Run } from "../context.ts";
import { messagesFor, withOwnTrailers } from "../work/commit-message.ts";
import { tipOf } from "../work/persons-commits.ts";

export interface Stack {
  /** Each entry that merged is a step. An entry that does not merge ends the chain, and waits for the next batch. */
  steps: { entry: Queued; commit: string | null }[];
  head: string;
  /** The obstacle says why the first entry could not be merged, if it could not. */
  obstacle: { refusal: Refusal; paths: string[] } | null;
}

export async function stackCommits(run: Run, entries: Queued[]): Promise<Stack> {
  const { git, special } = run.snapshots;
  const stack: Stack = { steps: [], head: tipOf(run), obstacle: null };
  const stopAt = (cause: Refusal["cause"], reason: string, paths: string[] = []): Stack =>
    stack.steps.length > 0 ? stack : { ...stack, obstacle: { refusal: { cause, command: null, reason }, paths } };

  const prepare = async (entry: Queued): Promise<[Queued, string | null, string]> => [
    entry,
    entry.work && (await run.snapshots.store(await squashed(run, entry.work), "Queued work")),
    await messageOf(run, entry),
  ];
  for (const [entry, change, message] of await Promise.all(entries.map(prepare))) {
    const task = run.state.input.objective ? entry.task : required(byId(run.state.tasks).get(entry.task.id), "task");
    if (entry.work && !isOpen(task)) return stopAt("person", `${task.id} is now ${task.status}`);
    const { tree: merged, conflicts } =
      change === null || entry.work?.base.head === stack.head
        ? { tree: `${change ?? stack.head}^{tree}`, conflicts: [] }
        : await mergeCommits(git, [stack.head, change], { list: special.tasks, scratch: run.own });
    if (conflicts.length > 0)
      return stopAt("conflict", `it conflicts with work that landed meanwhile, in ${some(conflicts)}`, conflicts);

    const landing = [...stack.steps.map((step) => step.entry), entry];
    await run.taskList.mark(tasksWith(run.state.tasks, landing), listOf(run, entry));
    const tree = (await run.snapshots.holdsList()) ? await run.snapshots.withList(merged) : merged;
    const isEmpty = !entry.work && (await git.diff(stack.head, tree)).length === 0;
    const made = isEmpty ? null : await commitTree(git, tree, { parents: [stack.head], message });
    stack.steps.push({ entry, commit: made });
    stack.head = made ?? stack.head;
  }
  return stack;
}

/**
 * Returns a lane's work as one change to the tip that it started from, whatever the agent did to the history there.
 * The tree has what the lane committed, and what it left for the merge to commit.
 */
export async function squashed(
  { snapshots }: Run,
  { base, files, deferred }: NonNullable<Queued["work"]>,
): Promise<Pick<Snapshot, "tree" | "head">> {
  const ours = new Set([...deferred, ...snapshots.special.tasks]);
  const uncommitted = await snapshots.git.diff(files.head, files.tree);
  const work = uncommitted.filter(({ path }) => ours.has(path));
  const accidental = files.head === base.head ? [] : await committedByAccident(snapshots.git, base, files);
  if (work.length === uncommitted.length && accidental.length === 0) return { tree: files.tree, head: base.head };
  return { tree: await snapshots.patchTree(files.head, [...work, ...accidental.map(reversed)]), head: base.head };
}

/** Finds what an agent's `git add -A` committed that is not its work: copies of the user's uncommitted files, and secrets. */
async function committedByAccident(git: Git, base: Snapshot, files: Snapshot): Promise<Change[]> {
  const committed = await git.diff(base.head, files.head);
  const copies = new Map((await git.diff(base.head, base.tree)).map(({ path, to }) => [path, to?.id]));
  const unkept = (await git.diff(files.tree, files.head)).flatMap(({ path, from }) => (from ? [] : path));
  const forced = await git.ignored(unkept);
  const isSecret = ({ path, from }: Change): boolean => !from && unkept.includes(path) && !forced.includes(path);
  return committed.filter((change) => isSecret(change) || (change.to && copies.get(change.path) === change.to.id));
}

/**
 * If a lane has committed all its work, the message is that of its last commit, which the hooks have seen. The messages
 * of the agent's other commits go in the body.
 */
async function messageOf(run: Run, { work, iteration }: Queued): Promise<string> {
  const { git } = run.snapshots;
  const { base, files, deferred = [] } = work ?? {};
  const args = ["log", "-z", "-20", "--no-show-signature", "--format=%B", `${base?.head}..${files?.head}`, "--"];
  const committed = base?.head === files?.head ? [] : nulSplit(await git.run(args));
  const isWhole = committed.length > 0 && deferred.length === 0;
  const own = isWhole ? [] : await messagesFor(run, iteration, await git.diff(base?.tree ?? null, files?.tree ?? null));
  const [last = "", ...earlier] = [...own.slice(0, 1), ...committed].map((message) => message.trim());
  const [subject = "", ...body] = last.split("\n\n");
  return withOwnTrailers(run, iteration, [subject, ...earlier.reverse(), ...body].join("\n\n"));
}

/** Returns the path of the file that holds the text of the tasks that an iteration added. */
export function listFile(run: Run, iteration: number): string {
  return join(run.folder, "lanes", `tasks-after-${iteration}`);
}

function listOf(run: Run, { iteration }: Queued): string | undefined {
  const file = listFile(run, iteration.number);
  return existsSync(file) ? readFileSync(file, "utf8") : undefined;
}
