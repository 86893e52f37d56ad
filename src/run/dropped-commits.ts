import type { Snapshot } from "../core/events.ts";
import { hasWorktree } from "../core/run-branch.ts";
import { oneLine, some } from "../core/text.ts";
import { refs } from "../workspace/refs.ts";
import type { Run } from "./context.ts";

/** On the user's branch, history is not Ralph's to put back. It keeps what an agent took off, and says so. */
export async function keepDroppedCommits(run: Run, { head: before }: Snapshot, { head: now }: Snapshot): Promise<void> {
  const { state, snapshots } = run;
  if (hasWorktree(state) || before === null || before === now) return;
  const range = now === null ? before : `${now}..${before}`;
  const dropped = await snapshots.git.run(["log", "--no-show-signature", "--format=%h %s", range, "--"]);
  if (dropped === "") return;
  const ref = refs.dropped(state.runId, before);
  await snapshots.git.run(["update-ref", ref, before]);
  const named = some(dropped.split("\n").map((commit) => oneLine(commit, 60)));
  const text = `Commits have left the branch, as by an agent's reset, amend or switch: ${named}. To get them back: git merge ${ref}`;
  run.record({ type: "notice", text, lasting: true });
}
