import { type BranchMove, type FollowedPull, newPull } from "../../core/pull-requests.ts";
import type { Recorder, State } from "../../core/state.ts";

/** What a step changes on a pull request's record. The `note` is shown to the user. */
export type PullChange = Partial<FollowedPull> & { move?: BranchMove; note?: string };

export function pullOf({ pulls }: State, branch: string): FollowedPull {
  return pulls?.find((pull) => pull.branch === branch) ?? newPull(branch);
}

export function recordPull(run: Recorder, branch: string, { move, note, ...changes }: PullChange): void {
  run.record({ type: "pull-request-changed", branch, changes, ...(move && { move }), ...(note && { note }) });
}
