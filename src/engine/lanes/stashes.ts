import { LaneGit } from "../../system/git/checkouts/lane-repository.ts";
import { refs } from "../../system/git/refs.ts";
import type { Run } from "../context.ts";

/** A lane's stash is cleared after each task, so what an agent left there is kept on a ref of the project's. */
export async function keepStashes(run: Run): Promise<void> {
  const { git } = run.snapshots;
  for (const stash of git instanceof LaneGit ? git.stashes() : []) {
    const ref = refs.setAside(run.state.runId, stash);
    if ((await git.resolve(ref)) !== null) continue;
    await git.setRef(ref, stash);
    run.record({
      type: "notice",
      text: `The agent left work in its lane's stash. To see it: git stash show -p -u ${ref}`,
    });
  }
}
