// This file makes clean checkouts of the accepted commit, for the gates that run commands in one.
import { join, relative } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { acceptedOf } from "../../core/state.ts";
import { findGenerators } from "../../gates/checks/detect.ts";
import { foldersAbove } from "../../system/files/paths.ts";
import { type CleanCheckout, inCleanCheckout } from "../../system/git/checkouts/clean-checkout.ts";
import type { Run } from "../context.ts";
import { leftOutPaths, uncommittedPaths } from "../work/left-out.ts";
import { usersCopyOf } from "../work/users-copies.ts";
import { runCheckIn } from "./checking.ts";

export async function withCheckout<T>(run: Run, work: (checkout: CleanCheckout) => Promise<T>): Promise<T> {
  const { state, snapshots } = run;
  const { files } = acceptedOf(state);
  await snapshots.authors.scan("user");
  const ours = new Set(await uncommittedPaths(run));
  const theirs = (await snapshots.git.changedPaths(files.head, files.tree)).filter((path) => !ours.has(path));
  const promptFiles = snapshots.special.tunable.filter((path) => !path.startsWith("../"));
  const nested = Object.entries(files.nested ?? {});
  const request = {
    commit: files.head,
    origin: state.origin?.tree ?? null,
    usersPaths: [...theirs, ...promptFiles],
    earlierCopy: (path: string) =>
      state.input.root === snapshots.git.root ? usersCopyOf(run, path) : join(state.input.root, path),
    repositories: hasWorktree(state) ? [] : nested.flatMap(([path, each]) => (each && !each.isSubmodule ? path : [])),
    env: run.supervisor.env,
    temporary: run.temporary,
  };
  return inCleanCheckout(snapshots, request, work);
}

/**
 * A check that fails runs once more. If the agent has generated anew some files that the user keeps out of git, the
 * project's own generators run in between.
 */
export async function checkInCheckout(run: Run, checkout: CleanCheckout, commands: string[]): Promise<CheckResult[]> {
  const { input } = run.state;
  const cwd = join(checkout.relocation.to, relative(input.root, input.cwd));
  const attempt = (command: string, again: boolean): Promise<CheckResult> => {
    run.showProgress({ type: "check-started", command, again, onCommit: true });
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
    run.showProgress({ type: "check-finished", result });
    results.push(result);
  }
  return results;
}

async function changedUsersOutput(run: Run): Promise<boolean> {
  const { files } = run.snapshots.authors;
  const isUsers = (path: string): boolean => files.get(path)?.madeBy === "user";
  return (await leftOutPaths(run)).some((path) => [path, ...foldersAbove(path)].some(isUsers));
}
