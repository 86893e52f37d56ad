// Leftovers are unaccepted work that a stopped run left in the user's work tree. The next run judges them.
import { copyFileSync, cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { UsageError } from "../../core/errors.ts";
import type { Snapshot } from "../../core/events.ts";
import type { Accepted } from "../../core/evidence.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { hasPendingWork, type State } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import type { StoredRun } from "../../store/runs.ts";
import { statFile } from "../../system/files/inspect.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import { Git, reversed } from "../../system/git/git.ts";
import { makePrivateFolder, projectFolder, projectOfRun, ralphHome } from "../../system/home.ts";
import type { Run } from "../context.ts";
import { projectChecks } from "../gates/checking.ts";
import { CONFIG_FILE } from "../settings/config-file.ts";

type Chosen = Pick<State, "input" | "settings">;

export interface Leftovers {
  runId: string;
  /** `ralph clean` may have removed that run's folder since. */
  folder: string;
  stoppedAt: number;
  files: Snapshot;
  accepted: Accepted;
  /** The run had detected these checks, which the leftovers may have removed. They are null if the user named them. */
  detectedChecks: string[] | null;
}

/** Records the latest run's leftovers, once it has no iteration open. The record outlasts runs in worktrees. */
export function noteLeftovers(project: string, { state, folder }: StoredRun): void {
  const { runId, files, accepted, settings } = state;
  if (hasWorktree(state) || !files || !accepted) return;
  if (!hasPendingWork(state)) {
    forgetLeftovers(project);
    return;
  }
  const stoppedAt = state.stoppedAt ?? state.lastEventAt;
  const detectedChecks = settings.checks || settings.measures.length > 0 ? null : state.projectChecks;
  const leftovers: Leftovers = { runId, folder, stoppedAt, files, accepted, detectedChecks };
  makePrivateFolder(project);
  replaceFile(recordFile(project), JSON.stringify(leftovers));
}

export function forgetLeftovers(project: string): void {
  rmSync(recordFile(project), { force: true });
}

/** Resolves to null if there are no leftovers, or if git no longer has their snapshots, as in a new clone. */
async function readLeftovers(project: string, git: Git): Promise<Leftovers | null> {
  const leftovers = readRecord<Leftovers>(recordFile(project));
  if (!leftovers) return null;
  const ids = [leftovers.files, leftovers.accepted.files].flatMap(({ tree, head, index }) => [tree, head, index]);
  const found = await git.run(["cat-file", "--batch-check"], { input: `${ids.filter(Boolean).join("\n")}\n` });
  return / missing$/m.test(found) ? null : leftovers;
}

/** Refuses a new run that would build on leftovers, and could not judge them. */
export async function refuseUnjudgedLeftovers(chosen: Chosen, env: NodeJS.ProcessEnv): Promise<void> {
  const git = new Git(chosen.input.root, env);
  const leftovers = await readLeftovers(projectFolder(ralphHome(env), git.root), git);
  if (!leftovers) return;
  const { runId, files, accepted, stoppedAt } = leftovers;
  const committedSince = new Set(await git.changedPaths(files.head, await git.head()));
  const changed = (await git.changedPaths(accepted.files.tree, files.tree)).filter((path) => !committedSince.has(path));

  const config = configPath(chosen);
  if (changed.includes(config) && (statFile(join(git.root, config))?.ctimeMs ?? Infinity) <= stoppedAt) {
    throw new UsageError(
      `${CONFIG_FILE} changed during an unfinished iteration of run ${runId}, so an agent may have chosen these settings.`,
      `If the change is yours, \`touch ${CONFIG_FILE}\` and start again. If not, \`ralph resume ${runId}\` undoes it.`,
    );
  }
  const inCommits = new Set(await git.changedPaths(accepted.files.head, files.head));
  const committed = changed.filter((path) => inCommits.has(path));
  if (hasWorktree(chosen) && committed.length > 0) {
    throw new UsageError(
      `This run would start from commits that the agent of run ${runId} made and no verdict has accepted, in ${some(committed)}.`,
      `\`ralph resume ${runId}\` has them judged, and \`ralph rollback ${runId} 0\` undoes that run. \`ralph clean --all --force\` makes them yours.`,
    );
  }
}

/** Loads the leftovers for a run's first baseline. The caller must still tell a person's later edits from them. */
export async function findLeftovers(run: Run): Promise<(Leftovers & { projectChecks: string[] }) | null> {
  const { state, snapshots, folder } = run;
  const leftovers = hasWorktree(state) ? null : await readLeftovers(projectOfRun(folder), snapshots.git);
  if (!leftovers) return null;
  const { accepted, detectedChecks } = leftovers;
  const isDetecting = !state.settings.checks && state.settings.measures.length === 0;
  const commands = (isDetecting && detectedChecks) || projectChecks(run);
  const checks = accepted.checks
    .filter(({ command }) => commands.includes(command))
    .map((result, at) => withOwnLog(run, leftovers, result, at));

  // The accepted snapshot names a record of the files' exact bytes, which shelving needs.
  const exact = join(leftovers.folder, "exact");
  if (existsSync(exact)) cpSync(exact, join(folder, "exact"), { recursive: true, force: false });

  // This run has its settings from that file, and starts only if the file is the user's.
  const changes = await snapshots.git.diff(accepted.files.tree, leftovers.files.tree);
  const config = changes.filter(({ path }) => path === configPath(state)).map(reversed);
  const files = { ...leftovers.files, tree: await snapshots.patchTree(leftovers.files.tree, config) };
  return {
    ...leftovers,
    files,
    accepted: { files: accepted.files, deferred: accepted.deferred, checks },
    projectChecks: commands,
  };
}

/** Copies a check's log into this run's folder, because a result names its log relative to that. */
function withOwnLog({ folder }: Run, leftovers: Leftovers, result: CheckResult, at: number): CheckResult {
  const log = `surveys/earlier-check-${at + 1}.log`;
  const [source, target] = [join(leftovers.folder, result.log), join(folder, log)];
  mkdirSync(dirname(target), { recursive: true });
  if (existsSync(source)) copyFileSync(source, target);
  else writeFileSync(target, result.excerpt);
  return { ...result, log };
}

function configPath({ input }: Chosen): string {
  return relative(input.root, join(input.cwd, CONFIG_FILE));
}

function recordFile(project: string): string {
  return join(project, "leftovers.json");
}
