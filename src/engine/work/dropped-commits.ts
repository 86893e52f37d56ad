import type { Snapshot } from "../../core/events.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import { oneLine, some } from "../../core/text.ts";
import { commitsLeftByAgent } from "../../system/git/commit-makers.ts";
import { refs } from "../../system/git/refs.ts";
import type { Run } from "../context.ts";

/** On the user's branch, history is not Ralph's to put back. It keeps what an agent took off, and says so. */
export async function keepDroppedCommits(run: Run, { head: before }: Snapshot, { head: now }: Snapshot): Promise<void> {
  const { state, snapshots } = run;
  if (hasWorktree(state)) return;
  if (before !== null && before !== now) await keepIfDropped(run, before, [now]);
  const during = state.current ? await commitsLeftByAgent(snapshots.git, state.current.startedAt) : [];
  for (const commit of during) if (commit !== before) await keepIfDropped(run, commit, [now, before]);
}

async function keepIfDropped(run: Run, tip: string, kept: (string | null)[]): Promise<void> {
  const { git } = run.snapshots;
  const range = [tip, "--not", ...kept.filter((commit) => commit !== null)];
  const dropped = await git.run(["log", "--no-show-signature", "--format=%h %s", ...range, "--"]);
  if (dropped === "") return;
  const ref = refs.dropped(run.state.runId, tip);
  await git.run(["update-ref", ref, tip]);
  const named = some(dropped.split("\n").map((commit) => oneLine(commit, 60)));
  const text = `Commits have left the branch, as by an agent's reset, amend or switch: ${named}. To get them back: git merge ${ref}`;
  run.record({ type: "notice", text, lasting: true });
}
