import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Objection } from "../../core/objections.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { describeViolations, secretObjection, violationsIn } from "../../gates/secrets.ts";
import { changedAt, readIfAble } from "../../system/files/inspect.ts";
import { toRaw } from "../../system/files/raw-paths.ts";
import { excludedAmong } from "../../system/git/default-excludes.ts";
import { describeViolation } from "../../system/git/secrets/commit-rules.ts";
import { blanked } from "../../system/git/secrets/scanner.ts";
import type { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import type { Run } from "../context.ts";
import { sanitizeCommits } from "./sanitize-commits.ts";

/** Rereads the user's secret and ignored files before the baseline, since a person may have added or committed some. */
export async function noteUsersSecrets({ state, snapshots }: Run): Promise<void> {
  const { git, heldBack, rules, authors } = snapshots;
  const isAgents = (path: string): boolean => (authors.files.get(toRaw(path))?.madeBy ?? "user") !== "user";
  // Opening the run has just read the same files, unless an earlier run's agent has left some.
  if (!state.files && [...authors.files.values()].every(({ madeBy }) => madeBy === "user")) return;
  if (state.files) heldBack.reconsider(await git.changedPaths(state.files.head, await git.head()));
  const isInUsersFolder = git.root === state.input.root;
  await Promise.all([
    rules.policy.readFiles((path) => isInUsersFolder && isAgents(path)),
    heldBack.noteIgnoredFiles(isAgents),
  ]);
}

/**
 * Drops from the snapshots the secret or ignored files that git no longer tracks and that a person has edited since,
 * such as a real `.env` in place of a sample. Call it before a snapshot of a person's edits.
 */
export async function dropUntrackedSecrets({ git, index }: Snapshots, scratch: string): Promise<void> {
  const candidates = await excludedAmong(git, await git.lsFiles(["--modified"], index), scratch);
  if (candidates.length === 0) return;
  const tracked = new Set(await git.lsFiles([]));
  const untracked = candidates.filter((path) => !tracked.has(path));
  await git.remove(untracked, index);
}

/**
 * Removes secrets from the agent's commits and from the instruction files. Call it first after an agent's turn.
 * Resolves to an objection if the agent committed the user's secret or ignored files.
 */
export async function sanitizeTurn(run: Run): Promise<Objection[]> {
  const { heldBack, rules } = run.snapshots;
  const usersSecrets = heldBack.paths("users-secret");
  const removed = await sanitizeCommits(run);
  await blankInstructions(run);
  const usersFiles = removed.filter(
    ({ path, cause }) => cause === "ignored" || rules.isUsersIgnored(path) || usersSecrets.includes(path),
  );
  // A lane's own commits never land.
  if (usersFiles.length === 0 || run.state.lane !== null) return [];
  const fix = "add those files to .gitignore, so that the agent leaves them out; then ralph resume";
  return [secretObjection(`it committed ${describeViolations(usersFiles)}`, fix)];
}

/** Names the files that the iteration's snapshots have held back for their size, or as the user's. */
export function noteHeldBack(run: Run): void {
  const { git, heldBack } = run.snapshots;
  const { startedAt } = required(run.state.current, "iteration");
  const isNew = (path: string): boolean => changedAt(join(git.root, path)) >= startedAt;
  const large = heldBack.paths("large").filter(isNew);
  const moved = heldBack.takeNewlyMoved();
  const texts = [
    large.length > 0 &&
      `Not committed: ${describeViolations(large.map((path) => ({ path, cause: "size", secrets: [] })))}.`,
    moved.length > 0 &&
      `Not committed, because you keep these files out of git and the agent has moved, copied or exposed them: ${some(moved)}. Git no longer ignores them.`,
  ];
  for (const text of texts) if (text) run.record({ type: "notice", text, lasting: true });
}

/** Returns those of the paths that Ralph may commit, and names the others in a notice. */
export async function committable(run: Run, paths: string[]): Promise<string[]> {
  const violations = await violationsIn(run.snapshots, paths);
  if (violations.length === 0) return paths;
  run.record({ type: "notice", text: `Not committed: ${describeViolations(violations)}.`, lasting: true });
  return paths.filter((path) => !violations.some((each) => each.path === path));
}

/** Blanks secrets in the task list, prompts and signs, which reach the journal and are never shelved. */
async function blankInstructions(run: Run): Promise<void> {
  const { state, snapshots, taskList } = run;
  const { git, rules, special } = snapshots;
  const { folder, startedAt } = required(state.current, "iteration");
  for (const path of special.tunable.filter((each) => !each.startsWith("../") && !snapshots.isUserEdit(each))) {
    const file = join(git.root, path);
    if (changedAt(file) < startedAt || rules.policy.allows(path)) continue;
    const bytes = readIfAble(file);
    const listed = special.tasks.includes(path) ? (taskList.backup() ?? "") : null;
    const found = (await rules.scanner.find(bytes, path)).filter(({ value }) => !listed?.includes(value));
    // Nothing shows what an ignored prompt file held before, and it is never committed.
    if (found.length === 0 || (listed === null && (await git.ignored([path])).length > 0)) continue;
    const secrets = await rules.scanner.newSince(required(state.files, "snapshot").tree, found, path);
    if (secrets.length === 0) continue;
    const copy = join(run.folder, "with-secrets", folder, path);
    cpSync(file, copy);
    writeFileSync(file, blanked(bytes, secrets));
    const text = `Ralph blanked a secret in ${describeViolation({ path, cause: "content", secrets })}. The file as it was is ${copy}`;
    run.record({ type: "notice", text, lasting: true });
  }
}
