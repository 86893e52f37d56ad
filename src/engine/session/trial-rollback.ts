import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { INTEGRATION } from "../../core/lanes.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { hideVariables } from "../../services/notify/secrets.ts";
import { push } from "../../services/publish/push.ts";
import type { StoredRun } from "../../store/runs.ts";
import { refuseOldGit } from "../../system/git/repository.ts";
import { worktreeOf, worktreesFolder } from "../../system/home.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { inTemporaryFolder } from "../../system/process/scratch.ts";
import { Sync } from "../sync/sync.ts";
import { INSTALLED } from "../worktree/install.ts";
import { withWatchdog } from "./lock.ts";
import { openRuntime } from "./runtime.ts";
import type { Host } from "./session.ts";
import { planOrRefuse } from "./task-rollback.ts";
import { openWorkspace } from "./workspace.ts";

/**
 * Throws if a task's work could not come out. It needs no lock, so a paused run can go on holding that: the snapshot
 * is taken with a copy of the run's own records, and nothing is journaled.
 */
export function tryTaskRollback(host: Host, { folder, state }: StoredRun, id: string): Promise<void> {
  const { input, settings } = state;
  const mark = newOwnerMark();
  const inWorktree = hasWorktree(state);
  hideVariables(host.env, settings, settings);
  return inTemporaryFolder(join(folder, "trial-"), (own) =>
    withWatchdog(host, { mark, folder: own }, async () => {
      for (const name of ["git", INSTALLED].filter((each) => existsSync(join(folder, each))))
        cpSync(join(folder, name), join(own, name), { recursive: true, preserveTimestamps: true });
      const worktrees = inWorktree ? worktreesFolder(folder) : null;
      const runtime = await openRuntime(
        { input, env: host.env, mark, settings: () => settings, worktrees },
        { folder, stop: { cancel: host.cancel.signal, hurry: host.hurry } },
      );
      await refuseOldGit(runtime.users, "Taking one task out");
      const recorder = { folder, state, record() {}, showProgress() {} };
      const sync = new Sync(recorder, { users: runtime.users, stop: runtime.stop, push, outboxFolder: own });
      const root = inWorktree ? worktreeOf(folder) : input.root;
      const lane = input.parallel ? INTEGRATION : null;
      const run = await openWorkspace({ ...runtime, sync }, { ...recorder, root, own, lane, issues: null });
      await run.snapshots.open(null);
      await planOrRefuse(run, id, await run.snapshots.take());
    }),
  );
}
