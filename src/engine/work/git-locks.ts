// A run removes the git lock files that its own dead processes left, and waits for those of anyone else.

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../core/errors.ts";
import { runBranch } from "../../core/run-branch.ts";
import type { State } from "../../core/state.ts";
import { statFile } from "../../system/files/inspect.ts";
import type { Git } from "../../system/git/git.ts";
import { allLocks, blockingLocks, mayBeInUse } from "../../system/git/lock-files.ts";
import { Cancelled, type Run } from "../context.ts";

const POLL_MS = 250;
/** File times lag the clock by a tick. */
const CLOCK_SLACK_MS = 10;
/** A lock is stale after this long with no sign of an owner. The time depends on how the run's programs ended. */
const STALE_AFTER_MS = { killed: 1000, exited: 20_000 };
/** The run waits this long for a lock that is not its own, while no process can be seen to use it. */
const TIMEOUT_MS = 30_000;

/** During a period, the run's programs worked in the work tree. They have all ended by now. */
export interface Period {
  from: number;
  /** The end is null when it is not known, and when the period lasts until now. */
  to: number | null;
  /** A process was ended by force, and so may have had no time to clean up. */
  killed: boolean;
}

/** Removes the lock files that were made in the period, and that nothing uses. It does not wait for the others. */
export async function clearOwnLocks(run: Run, { from, to, killed }: Period): Promise<void> {
  const { git } = run.snapshots;
  const end = to ?? Date.now();
  const locks = await (killed ? allLocks(git) : locksInTheWay(run, git));
  const giveUpAt = performance.now() + STALE_AFTER_MS[killed ? "killed" : "exited"];
  const clear = async (lock: string): Promise<void> => {
    const first = statFile(lock);
    if (!first || first.mtimeMs < from - CLOCK_SLACK_MS || first.mtimeMs > end) return;
    const isUnchanged = (): boolean => statFile(lock)?.ctimeMs === first.ctimeMs;
    while (isUnchanged() && performance.now() < giveUpAt) {
      if (!killed && run.cancel.aborted) return;
      await sleep(POLL_MS);
    }
    if (!isUnchanged() || mayBeInUse(lock, git.root) || !isUnchanged()) return;
    rmSync(lock, { force: true });
    run.record({ type: "notice", text: `Removed ${lock}, which one of the run's processes left behind.` });
  };
  await Promise.all(locks.map(clear));
}

/** Clears locks after a crash. `lastSeen` is the state before it. A run that was waiting had no program running. */
export async function clearLocksOfDeadRun(run: Run, lastSeen: State): Promise<void> {
  const { phase, wait, awaitsPerson, current, lastEventAt } = lastSeen;
  if (phase !== "running" || wait || awaitsPerson) return;
  await clearOwnLocks(run, { from: current?.startedAt ?? lastEventAt, to: run.state.stoppedAt, killed: true });
}

/** Resolves once git can commit in the run's work tree. Pass `period` if the caller has had programs running. */
export async function awaitGitLocks(run: Run, period?: Period): Promise<void> {
  if (period) await clearOwnLocks(run, period);
  await awaitRelease(run, run.snapshots.git);
}

/** Waits until no lock is in the way in a work tree, and removes none. */
export async function awaitRelease(run: Run, git: Git): Promise<void> {
  let lastUsedAt = performance.now();
  for (let polls = 0; ; polls++) {
    const [lock] = await locksInTheWay(run, git);
    if (!lock) return;
    if (run.cancel.aborted) throw new Cancelled();
    // An editor's `git status` holds the index for a moment, which is not worth a notice.
    if (polls === 4) run.record({ type: "notice", text: `Waiting for another program to release ${lock}.` });
    if (polls % 8 === 7 && mayBeInUse(lock, git.root)) lastUsedAt = performance.now();
    if (performance.now() - lastUsedAt > TIMEOUT_MS)
      throw new UsageError(
        `Git is locked by ${lock}, which this run did not make.`,
        "If no git is running, remove it.",
      );
    await sleep(POLL_MS);
  }
}

function locksInTheWay({ state }: Run, git: Git): Promise<string[]> {
  const { input, runId } = state;
  // The user may be committing on their branch while the run works in a worktree.
  const users = git.root === input.root && input.branch !== null ? [input.branch] : [];
  return blockingLocks(git, [runBranch(runId), ...users]);
}
