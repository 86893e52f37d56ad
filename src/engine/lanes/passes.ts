// A merge often comes out as the very files that a lane has just checked. It then takes the lane's passes, provided
// that the files outside git are as good as the same in both places.
import { join, posix } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import type { Snapshot } from "../../core/events.ts";
import type { Queued } from "../../core/lanes.ts";
import { tasksWith } from "../../core/merge-queue.ts";
import { isAccepted } from "../../core/state.ts";
import { isRequired } from "../../core/tasks.ts";
import { toolKindOf } from "../../system/files/generated.ts";
import { changedAt, rawNamesIn, statFile } from "../../system/files/inspect.ts";
import { fromRaw, onDisk } from "../../system/files/raw-paths.ts";
import { PACKAGE_CACHE } from "../../system/git/checkouts/scratch-copy.ts";
import type { Run } from "../context.ts";
import { INSTALLED, installedPrint } from "../worktree/install.ts";
import { READY } from "../worktree/worktree.ts";

interface Checked {
  iteration: number;
  files: Snapshot;
  checks: CheckResult[];
  /** The lane's dependencies were installed from the files with this fingerprint. */
  installed: string | undefined;
}

/** The passes are kept in memory, so none outlasts the process or reaches another machine. */
export class LanePasses {
  readonly #integration: Run;
  readonly #byLane = new Map<number, Checked>();

  constructor(integration: Run) {
    this.#integration = integration;
  }

  /** Call this before a lane's iteration lands, while the lane still has its files. */
  note(run: Run): void {
    const { lane, lanes, current } = run.state;
    if (lane === null || !current?.assessment) return;
    const { evidence, verdict } = current.assessment;
    const { files, checks, leftOut } = evidence;
    const isOnTip = lanes[lane]?.base.checkPrint === this.#integration.state.accepted?.files.checkPrint;
    const mayServe = isOnTip && isAccepted(verdict) && checks.length > 0 && !leftOut && !lanes[lane]?.interrupted;
    if (mayServe && isAsSetUp(run))
      this.#byLane.set(lane, { iteration: current.number, files, checks, installed: installedPrint(run) });
    else this.#byLane.delete(lane);
  }

  /**
   * Returns the passes that hold for the merged files, once those have their dependencies. The merge of the last task
   * gets none, since a run is verified only by checks in its own work tree.
   */
  on(merged: Snapshot, entries: Queued[]): CheckResult[] {
    const { state, snapshots } = this.#integration;
    const lane = [...this.#byLane.values()].find(({ iteration }) => iteration === entries[0]?.iteration.number);
    const isSame =
      lane?.files.checkPrint === merged.checkPrint &&
      lane.installed === installedPrint(this.#integration) &&
      snapshots.exact.differing(lane.files, merged).every((path) => snapshots.special.tasks.includes(path));
    if (!isSame || !tasksWith(state.tasks, entries).some(isRequired)) return [];
    return lane.checks
      .filter(({ passed, flaky, command }) => passed && !flaky && !state.flakyChecks.includes(command))
      .map((check) => ({ ...check, fromLane: true }));
  }
}

/**
 * Says whether the lane's dependencies and the user's files are as the set-up left them, and the checks' output is
 * fresh. The other files that an agent wrote outside git are in the evidence, as left out.
 */
function isAsSetUp({ snapshots: { authors, git, special }, own }: Run): boolean {
  const setUpAt = Math.max(changedAt(join(own, READY)), changedAt(join(own, INSTALLED)));
  const isCache = (path: string): boolean =>
    PACKAGE_CACHE.test(posix.basename(path)) || toolKindOf(git.root, path, false) === "cache";
  const isUntouched = (path: string): boolean => {
    const stats = statFile(onDisk(git.root, path));
    if (!stats?.isDirectory()) return stats !== undefined && stats.ctimeMs <= setUpAt;
    const entries = rawNamesIn(onDisk(git.root, path)).map((name) => `${path}/${name}`);
    const kept = entries.filter((entry) => !isCache(entry));
    // A folder's time also changes when a tool makes its cache there.
    return (stats.ctimeMs <= setUpAt || kept.length < entries.length) && kept.every(isUntouched);
  };
  return [...authors.files].every(([path, { kind, by, isStale }]) => {
    if (kind === "dependency" || kind === "bulk") return isUntouched(path);
    if (by !== "user") return !isStale;
    return kind === "folder" || special.tunable.includes(fromRaw(path)) || isUntouched(path);
  });
}
