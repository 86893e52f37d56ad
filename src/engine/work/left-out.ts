import { constants } from "node:fs";
import { join, posix } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import { isFinished } from "../../core/events.ts";
import type { Landing } from "../../core/evidence.ts";
import { fold } from "../../core/fold.ts";
import { failedOnCommit, type LeftOutFile } from "../../core/left-out.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { acceptedOf } from "../../core/state.ts";
import { readJournal } from "../../store/read.ts";
import { isLastingOutput, looksLikeOutput } from "../../system/files/generated.ts";
import { statFile } from "../../system/files/inspect.ts";
import { isNotesFile } from "../../system/files/notes-files.ts";
import { fromRaw, isUtf8Path, toRaw } from "../../system/files/raw-paths.ts";
import { secretsAmong } from "../../system/git/default-excludes.ts";
import { explainLeftOut } from "../../system/git/snapshots/file-authors.ts";
import { listRuns, projectOfRun, runFolder } from "../../system/home.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import type { Run } from "../context.ts";
import { withRepositories } from "./nested.ts";

/** The journal names at most this many files. */
const MOST_FILES = 20;
/** An agent CLI may make one of these folders in a project, and leave it empty. */
const AGENTS_FOLDER = /(?:^|\/)\.(?:claude|codex|gemini|opencode|agents|amp|qwen|kilo|cline|factory|pi)(?:\/|$)/;

/** Records who owns the files outside git, before the baseline. An unfinished run's leftovers stay the agent's. */
export async function noteUsersFiles({ state, snapshots, folder }: Run): Promise<void> {
  const earlier = state.origin || hasWorktree(state) ? null : unfinishedRunBefore(folder);
  if (earlier) for (const each of [snapshots.authors, snapshots.heldBack]) each.inherit(join(earlier, "git"));
  await snapshots.authors.scan("user");
}

/** Finds the folder of the last other run that worked in the user's own work tree, unless that run is complete. */
function unfinishedRunBefore(folder: string): string | null {
  const project = projectOfRun(folder);
  for (const id of listRuns(project).toReversed()) {
    const other = runFolder(project, id);
    // A run whose journal cannot be read is no obstacle to a new one.
    const state = other === folder ? null : ignoringErrors(() => fold(readJournal(other).events));
    if (state?.origin && !hasWorktree(state)) return isFinished(state.ending?.outcome) ? null : other;
  }
  return null;
}

/** Takes the snapshot after an agent's turn, and notes what the agent wrote outside it. Call it before any check. */
export async function takeAgentsFiles(run: Run): Promise<Snapshot> {
  const { snapshots } = run;
  const files = await snapshots.take();
  await snapshots.authors.scan("agent", snapshots.userEditsSince, { mayReuse: true });
  const admitted = await addedToGitByAgent(run, files);
  if (admitted.length === 0) return withRepositories(run, files);
  const added = admitted.map((path) => ({ path, isNew: true }));
  await snapshots.heldBack.addToIndex(added, snapshots.index);
  await snapshots.authors.scan("agent", snapshots.userEditsSince);
  return snapshots.take();
}

/**
 * Lists the agent's own new files that a snapshot would skip, but that the agent has let into git. It can do so with
 * `git add -f` or `git submodule add` or, once it has been told that the commit lacks them, by editing `.gitignore`.
 */
async function addedToGitByAgent({ state, snapshots: { git, authors } }: Run, now: Snapshot): Promise<string[]> {
  const isOwn = (path: string): boolean => {
    const { kind, madeBy } = authors.files.get(toRaw(path)) ?? {};
    const stats = statFile(join(git.root, path));
    if (madeBy !== "agent" || !stats) return false;
    if (kind === "repository") return statFile(join(git.root, path, ".git"))?.isFile() ?? false;
    // A file of the user's that the agent has moved keeps its modification time.
    return kind === "file" && stats.mtimeMs >= authors.since;
  };
  const before = acceptedOf(state).files.index;
  const staged = before && now.index ? await git.diff(before, now.index) : [];
  const forced = staged.flatMap(({ path, from }) => (!from && isOwn(path) ? path : []));
  const lacking = failedOnCommit(state).length > 0 ? agentsPaths(authors.files).filter(isUtf8Path).map(fromRaw) : [];
  const plain = lacking.filter((path) => isOwn(path) && !authors.repositoryAbove(toRaw(path)));
  const ignored = new Set(await git.ignored(plain));
  const paths = [...new Set([...forced, ...plain.filter((path) => !ignored.has(path))])];
  const secrets = new Set(secretsAmong(paths, git.root));
  return paths.filter((path) => !secrets.has(path));
}

/** Notes the accepted work that git left out of the commit. Call it before that work is recorded as landed. */
export async function noteUncommittedWork({ state, snapshots }: Run, { files }: Landing): Promise<void> {
  const { git, authors } = snapshots;
  const uncommitted = await git.changedPaths(files.head, files.tree);
  const before = acceptedOf(state).files;
  const changed = uncommitted.length > 0 ? await git.changedPaths(before.tree, files.tree) : [];
  // The agent may have taken a file out of git, and left it on the disk. A secret is then the user's own.
  const committed = uncommitted.length > 0 ? await git.diff(before.head, files.head) : [];
  const untracked = committed.flatMap(({ path, to }) => (to ? [] : path));
  const secrets = new Set(secretsAmong(untracked, git.root));
  const ours = new Set([...authors.uncommitted, ...changed, ...untracked.filter((path) => !secrets.has(path))]);
  authors.noteUncommitted(uncommitted.filter((path) => ours.has(path)));
}

/** Lists the accepted work that is in the snapshot and not in the commit. */
export async function uncommittedPaths({ state, snapshots }: Run): Promise<string[]> {
  const { files, deferred } = acceptedOf(state);
  const ours = new Set([...snapshots.authors.uncommitted, ...deferred]);
  if (ours.size === 0 || state.lane !== null) return [];
  return (await snapshots.git.changedPaths(files.head, files.tree)).filter((path) => ours.has(path));
}

/** Lists the raw paths that the run wrote and that the commit may lack, with likely build output last. */
export async function leftOutPaths(run: Run): Promise<string[]> {
  const { authors, special } = run.snapshots;
  const uncommitted = [...(await uncommittedPaths(run)), ...(await lostModes(run))].map(toRaw);
  const paths = new Set([...uncommitted, ...agentsPaths(authors.files), ...(await staleOutput(run))]);
  const steering = new Set(special.tunable.map(toRaw));
  const isInNewRepository = (path: string): boolean => {
    const above = authors.repositoryAbove(path);
    return above !== undefined && paths.has(above) && !authors.isSubmodule(above);
  };
  return [...paths]
    .filter((path) => !steering.has(path) && !isNotesFile(path) && !isInNewRepository(path))
    .toSorted((a, b) => Number(looksLikeOutput(a)) - Number(looksLikeOutput(b)));
}

/** Lists the paths outside the snapshots that the agent last wrote. A folder counts only while it is empty. */
function agentsPaths(files: Run["snapshots"]["authors"]["files"]): string[] {
  const filled = new Set([...files.keys()].map((path) => posix.dirname(path)));
  return [...files].flatMap(([path, { kind, by }]) => {
    if (by !== "agent" || kind === "dependency" || kind === "bulk") return [];
    return kind === "folder" && (filled.has(path) || AGENTS_FOLDER.test(path)) ? [] : path;
  });
}

/** Lists stale output. A build leaves `build/old.js` behind when `src/old.ts` is removed, and a test may use it. */
async function staleOutput({ state, snapshots: { git, authors } }: Run): Promise<string[]> {
  const stale = [...authors.files].flatMap(([path, { isStale }]) => (isStale ? path : []));
  if (stale.length === 0 || !state.origin || !state.accepted) return [];
  const stemOf = (path: string): string => posix.basename(path).split(".")[0] ?? "";
  const changes = await git.diff(state.origin.tree, state.accepted.files.tree);
  const removed = new Set(changes.flatMap(({ path, to }) => (to ? [] : stemOf(toRaw(path)) || [])));
  return changes.length === 0 ? [] : stale.filter((path) => !isLastingOutput(path) || removed.has(stemOf(path)));
}

/** Lists the files that the run made executable, where `core.fileMode` keeps git from noticing. */
async function lostModes({ state: { origin, accepted, lane }, snapshots: { git, exact } }: Run): Promise<string[]> {
  const paths = origin && accepted && lane === null ? exact.differing(origin, accepted.files) : [];
  const executable = paths.filter((path) => (statFile(join(git.root, path))?.mode ?? 0) & constants.S_IXUSR);
  if (!accepted || executable.length === 0) return [];
  const entries = await git.files(accepted.files.tree);
  return executable.filter((path) => entries.get(path)?.mode === "100644");
}

export function describePaths(run: Run, paths: string[]): Promise<LeftOutFile[]> {
  return explainLeftOut(run.snapshots, paths.slice(0, MOST_FILES));
}

/** Records what is left out, if that has changed. A lane's files go into its evidence instead: see `leftOutOfLane`. */
export async function recordLeftOut(run: Run): Promise<void> {
  const { lane, leftOut = [], input, accepted } = run.state;
  if (lane !== null || !accepted) return;
  const paths = (await leftOutPaths(run)).slice(0, MOST_FILES);
  const known = leftOut.map(({ path }) => path.replace(/\/$/, ""));
  // Another worker may have run the checks, beside files that this one never had.
  if (paths.map(fromRaw).join("\0") === known.join("\0") || (paths.length === 0 && input.temporal)) return;
  run.record({ type: "files-left-out", files: await describePaths(run, paths) });
}

/** Lists a lane's uncommitted files. The merge checks its work without them, so a failure must name them. */
export async function leftOutOfLane(run: Run): Promise<{ leftOut?: LeftOutFile[] }> {
  const paths = run.state.lane === null ? [] : await leftOutPaths(run);
  return paths.length > 0 ? { leftOut: await describePaths(run, paths) } : {};
}
