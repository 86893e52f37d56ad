import { join, relative } from "node:path";
import type { NestedSnapshot, Snapshot } from "../../core/events.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { shellQuote, some } from "../../core/text.ts";
import { looksLikeOutput } from "../../system/files/generated.ts";
import { statFile } from "../../system/files/inspect.ts";
import { isWithin } from "../../system/files/paths.ts";
import { fromRaw, toRaw } from "../../system/files/raw-paths.ts";
import { pinsOf } from "../../system/git/checkouts/clean-checkout.ts";
import { untrackedPaths } from "../../system/git/default-excludes.ts";
import { Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { describeMoves } from "../../system/git/restore/obstacles.ts";
import { type RestoreRequest, restore, sparePersonsCommits } from "../../system/git/restore/restore.ts";
import type { Replaced } from "../../system/git/restore/safe-writer.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import type { Run } from "../context.ts";
import { canAttributeCommits } from "./before-call.ts";

/** Returns the last snapshot, with the repositories that a scan has found since. */
export async function withRepositories({ snapshots }: Run, last: Snapshot): Promise<Snapshot> {
  const isNew = (path: string): boolean => last.nested?.[fromRaw(path)] === undefined;
  return snapshots.authors.repositories.some(isNew) ? snapshots.takeAfterCommit(last) : last;
}

/** Works like `restore`, and also restores nested repositories. Each of them keeps what it had on a ref of its own. */
export async function restoreWithNested(run: Run, request: RestoreRequest): Promise<Replaced> {
  const { now, target, chosen } = request;
  const { nested, authors } = run.snapshots;
  const changed = (await nested.changedPaths(now, target)).filter(chosen);
  const paths = Object.keys({ ...now.nested, ...target.nested }).filter((path) =>
    changed.some((each) => isWithin(each, [path])),
  );
  for (const path of paths.sort()) {
    const wanted = target.nested?.[path] === undefined ? await asPinned(run, target, path) : target.nested[path];
    if (wanted === undefined) removeRepository(run, path);
    else if (wanted !== null) await restoreRepository(run, { ...request, path, wanted });
  }
  const replaced = await restore(run.snapshots, request);
  if (paths.length > 0) await authors.scan("user");
  return replaced;
}

/** Returns the state to restore for a submodule that the agent has checked out, which is its pinned commit. */
async function asPinned({ snapshots }: Run, target: Snapshot, path: string): Promise<NestedSnapshot | undefined> {
  if (snapshots.authors.files.get(toRaw(path))?.madeBy !== "agent") return undefined;
  const head = (await pinsOf(snapshots.git, target.tree)).find((pin) => pin.path === path)?.commit;
  if (!head) return undefined;
  const tree = (await (await snapshots.nested.open(path))?.git.resolve(`${head}^{tree}`)) ?? head;
  const files = { tree, head, index: tree, checkPrint: "", workPrint: "" };
  return { files, branch: null, isSubmodule: true, print: "" };
}

/** Moves away a repository that the agent made. If it holds files of the user's, only its `.git` is moved. */
function removeRepository({ snapshots: { git, authors, safeWriter }, record }: Run, path: string): void {
  const raw = toRaw(path);
  if (authors.files.get(raw)?.madeBy !== "agent" || !statFile(join(git.root, path, ".git"))) return;
  const hasUsers = [...authors.files].some(([each, { madeBy }]) => madeBy === "user" && each.startsWith(`${raw}/`));
  const place = safeWriter.moveAway("repository", hasUsers ? `${path}/.git` : path);
  record({ type: "notice", text: `The repository that the agent made in ${path} is moved to ${place}`, lasting: true });
}

async function restoreRepository(
  run: Run,
  { path, wanted, ...request }: RestoreRequest & { path: string; wanted: NestedSnapshot },
): Promise<void> {
  const { nested } = run.snapshots;
  const say = (text: string): void => run.record({ type: "notice", text, lasting: true });
  const isGone = request.now.nested?.[path] === undefined;
  if (isGone) nested.reconnect(path);
  const snapshots = await nested.open(path);
  if (!snapshots || (await snapshots.git.resolve(`${wanted.files.tree}^{tree}`)) === null) {
    if (run.state.lane === null)
      say(`The changes in ${path} are not undone: its git folder or its filters have changed.`);
    return;
  }

  const before = await snapshots.take();
  const kept = await snapshots.store(before, "The files before Ralph undid changes to them");
  const ref = refs.undone(run.state.runId, kept);
  await snapshots.git.setRef(ref, kept);
  const comparison = { now: before, target: wanted.files, isAttributable: canAttributeCommits(run.state) };
  const { target: spared, commits } = await sparePersonsCommits(snapshots, comparison);
  if (request.chosen(path) && commits.length === 0) await putHeadBack(snapshots, wanted);
  const chosen = (each: string): boolean =>
    (isGone || request.chosen(`${path}/${each}`)) && !snapshots.isUserEdit(each);
  const now = await snapshots.takeAfterCommit(before);
  // A submodule's history belongs to its remote, so Ralph adds no commit there to undo another.
  const target = wanted.isSubmodule ? { ...spared, head: now.head } : spared;
  const replaced = await restore(snapshots, { now, target, chosen, spared: [], message: request.message });
  for (const text of describeMoves(replaced.moved)) say(`In ${path}: ${text}`);
  // A lane's submodule is removed with the lane, so only the copies of its files remain.
  const place = shellQuote(relative(run.state.input.cwd, snapshots.git.root) || ".");
  const where = run.state.input.parallel ? replaced.copies?.folder : `its git: git -C ${place} show ${ref}`;
  say(`The changes in ${path} are undone too.${where ? ` They are kept in ${where}` : ""}`);
}

/** Restores HEAD, and moves no branch. A submodule whose branch has moved on is detached at its commit. */
async function putHeadBack({ git }: Snapshots, { files, branch, isSubmodule }: NestedSnapshot): Promise<void> {
  const tip = branch === null ? null : await git.resolve(branch);
  if (branch !== null && tip !== null && (tip === files.head || !isSubmodule))
    await git.run(["symbolic-ref", "HEAD", branch]);
  else if (files.head !== null) await git.run(["update-ref", "--no-deref", "HEAD", files.head]);
}

/** At the start of a run that has a worktree, names the user's nested repositories, which the worktree lacks. */
export async function noteAbsentRepositories({ state, snapshots, record }: Run): Promise<void> {
  if (state.origin || !hasWorktree(state) || state.input.temporal) return;
  const listed = await untrackedPaths(new Git(state.input.root, snapshots.git.env));
  const isOwn = (path: string): boolean => statFile(join(state.input.root, path, ".git"))?.isDirectory() ?? false;
  const paths = listed.filter((path) => path.endsWith("/") && !looksLikeOutput(path) && isOwn(path));
  const text = `Work in ${some(paths)} cannot count: the run works in a worktree, and brings back nothing from other repositories. For such work, run Ralph in that repository, or without --worktree and --parallel.`;
  if (paths.length > 0) record({ type: "notice", text });
}
