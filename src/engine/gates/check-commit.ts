// The gate that runs the checks on a clean checkout, when the commit lacks something that the run wrote.
import { readFileSync, readlinkSync } from "node:fs";
import { join, posix, relative } from "node:path";
import { type CheckResult, failing } from "../../core/checks.ts";
import { type LeftOutFile, listLeftOut } from "../../core/left-out.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { gatingChecks, required } from "../../core/state.ts";
import { findGenerators } from "../../gates/checks/generators.ts";
import { type CleanCheckout, inCleanCheckout } from "../../system/git/clean-checkout.ts";
import { foldersAbove } from "../../system/git/git.ts";
import { statFile } from "../../system/git/left-out.ts";
import { fromRaw, onDisk, toRaw } from "../../system/git/raw-paths.ts";
import { looksLikeOutput } from "../../system/git/tool-folders.ts";
import type { Run } from "../context.ts";
import { describePaths, leftOutPaths, uncommittedPaths } from "../work/left-out.ts";
import { usersCopyOf } from "../work/users-copies.ts";
import { runCheckIn } from "./checking.ts";

const LARGEST_COMPARED = 16 * 1024 * 1024;
const UNFETCHABLE = "a submodule that a fresh clone cannot fetch, since its commit is on no remote of .gitmodules";

export async function checkCommit(run: Run): Promise<void> {
  const { projectChecks, tasks, input } = run.state;
  const { checks, lacking } = await withCheckout(run, async (checkout) => {
    const paths = (await leftOutPaths(run)).filter((path) => !isInCheckout(path, checkout));
    const isWhole = paths.length + checkout.unfetchable.length === 0 && !input.temporal;
    const results = isWhole ? [] : await checkThere(run, checkout, gatingChecks(projectChecks, tasks));
    return { checks: results, lacking: await describeLacking(run, checkout, paths, results) };
  });
  run.record({ type: "commit-checked", checks, lacking });
  if (lacking.length === 0) return;
  const list = listLeftOut(lacking);
  const text =
    failing(checks).length > 0
      ? `The checks fail on a clean checkout of the commit, which lacks ${list}.`
      : `The commit lacks ${list}.${checks.length > 0 ? " The checks pass on a clean checkout of it." : ""}`;
  const isLasting = failing(checks).length === 0 && (await hasUnnamedWork(run, lacking));
  run.record({ type: "notice", text, ...(isLasting && { lasting: true }) });
}

/** Whether a file may be work, and has no warning of its own as secrets, large files and new repositories have. */
async function hasUnnamedWork({ snapshots }: Run, lacking: LeftOutFile[]): Promise<boolean> {
  const named = new Set([...(await snapshots.unkept()), ...snapshots.heldBack.paths()]);
  return lacking.some(({ path, why }) => {
    const { kind, madeBy, by } = snapshots.writers.files.get(toRaw(path)) ?? {};
    if (path.endsWith("/")) return why === UNFETCHABLE;
    const isUsers = madeBy === "user" && !snapshots.writers.repositoryAbove(toRaw(path));
    return !named.has(path) && !looksLikeOutput(path) && by !== "checks" && kind !== "gone" && !isUsers;
  });
}

/** Runs some checks on a clean checkout of the accepted commit. */
export function checkInCheckout(run: Run, commands: string[]): Promise<CheckResult[]> {
  return withCheckout(run, (checkout) => checkThere(run, checkout, commands));
}

async function withCheckout<T>(run: Run, work: (checkout: CleanCheckout) => Promise<T>): Promise<T> {
  const { state, snapshots } = run;
  const { files } = required(state.accepted, "accepted state");
  await snapshots.writers.scan("user");
  const ours = new Set(await uncommittedPaths(run));
  const theirs = (await snapshots.git.changedPaths(files.head, files.tree)).filter((path) => !ours.has(path));
  const steering = snapshots.special.tunable.filter((path) => !path.startsWith("../"));
  const nested = Object.entries(files.nested ?? {});
  const request = {
    commit: files.head,
    origin: state.origin?.tree ?? null,
    usersPaths: [...theirs, ...steering],
    earlierCopy: (path: string) =>
      state.input.root === snapshots.git.root ? usersCopyOf(run, path) : join(state.input.root, path),
    repositories: hasWorktree(state) ? [] : nested.flatMap(([path, each]) => (each && !each.isSubmodule ? path : [])),
    env: run.supervisor.env,
    temporary: run.temporary,
  };
  return inCleanCheckout(snapshots, request, work);
}

/**
 * A check that fails gets a second chance. Where the user keeps generated files that the agent has generated anew, the
 * project's own generators run in between.
 */
async function checkThere(run: Run, checkout: CleanCheckout, commands: string[]): Promise<CheckResult[]> {
  const { input } = run.state;
  const cwd = join(checkout.relocation.to, relative(input.root, input.cwd));
  const attempt = (command: string, again: boolean): Promise<CheckResult> => {
    run.tell({ type: "check-started", command, again, onCommit: true });
    return runCheckIn(run, command, cwd, checkout);
  };
  const generators = (await changedUsersOutput(run)) ? findGenerators(cwd) : [];
  const results: CheckResult[] = [];
  for (const command of commands) {
    let result = await attempt(command, false);
    if (!result.passed && !result.timedOut) {
      const pending = generators.splice(0);
      for (const generator of pending) await attempt(generator, false);
      const second = await attempt(command, true);
      result = { ...second, flaky: second.passed && pending.length === 0 };
    }
    run.tell({ type: "check-finished", result });
    results.push(result);
  }
  return results;
}

async function changedUsersOutput(run: Run): Promise<boolean> {
  const { files } = run.snapshots.writers;
  const isUsers = (path: string): boolean => files.get(path)?.madeBy === "user";
  return (await leftOutPaths(run)).some((path) => [path, ...foldersAbove(path)].some(isUsers));
}

/** The agent may have committed the file by itself, or put it back as it was. */
function isInCheckout(path: string, { relocation }: CleanCheckout): boolean {
  const [here, there] = [onDisk(relocation.from, path), onDisk(relocation.to, path)];
  const [ours, theirs] = [statFile(here), statFile(there)];
  if (!ours || !theirs) return ours === theirs;
  const hasGit = (root: string): boolean => statFile(onDisk(root, `${path}/.git`)) !== undefined;
  if (ours.isDirectory()) return theirs.isDirectory() && hasGit(relocation.from) === hasGit(relocation.to);
  if (ours.isSymbolicLink()) return theirs.isSymbolicLink() && readlinkSync(here) === readlinkSync(there);
  const isComparable = theirs.isFile() && ours.size === theirs.size && ours.size <= LARGEST_COMPARED;
  return (
    isComparable && (ours.mode & 0o100) === (theirs.mode & 0o100) && readFileSync(here).equals(readFileSync(there))
  );
}

/** The files that a failure mentions come first, since only so many are named. */
async function describeLacking(
  run: Run,
  { unfetchable }: CleanCheckout,
  paths: string[],
  checks: CheckResult[],
): Promise<LeftOutFile[]> {
  const output = failing(checks).map(({ excerpt }) => excerpt);
  const isMentioned = (path: string): number =>
    Number(output.some((text) => text.includes(posix.parse(fromRaw(path)).name)));
  const files = await describePaths(
    run,
    paths.toSorted((a, b) => isMentioned(b) - isMentioned(a)),
  );
  return [...unfetchable.map((path) => ({ path: `${path}/`, why: UNFETCHABLE })), ...files];
}
