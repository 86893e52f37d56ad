// In a worktree, the run's work is found by its branch, and a lane's is merged as a change to its base.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Objection } from "../core/guard.ts";
import { hasWorktree, runBranch } from "../core/run-branch.ts";
import { required } from "../core/state.ts";
import { some } from "../core/text.ts";
import { isAncestor } from "../workspace/history.ts";
import type { Run } from "./context.ts";
import { forgetInstall } from "./provision.ts";
import { differingPaths, undo } from "./undo.ts";

const REWOUND =
  "it took commits off the branch, so all of it was undone. Do not reset, amend or rebase what was there, or switch branch";

/** After an agent's turn, puts HEAD back where it belongs. Resolves to objections to what cannot be carried from here. */
export async function stayOnBranch(run: Run): Promise<Objection[]> {
  const { state, snapshots } = run;
  if (!hasWorktree(state)) return [];
  const { git } = snapshots;
  const target = required(state.accepted, "accepted state").files;
  const base = required(target.head, "commit");
  const wanted = state.lane === null ? `refs/heads/${runBranch(state.runId)}` : "HEAD";
  const [head, name] = (await git.ask(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]))?.split("\n") ?? [];
  const isOnTop = head !== undefined && (head === base || (await isAncestor(git, base, head)));
  if (isOnTop && name === wanted) return submodulesChanged(run, base);

  // Only HEAD moves. The files stay, and so does any branch that the agent went to.
  await git.run(["update-ref", "--no-deref", wanted, isOnTop ? head : base]);
  if (wanted !== "HEAD") await git.run(["symbolic-ref", "HEAD", wanted]);
  if (isOnTop) return submodulesChanged(run, base);
  const now = await snapshots.take();
  const paths = await differingPaths(run, target, now);
  const ref = await undo(run, { now, target, paths, subject: "Undo work on an earlier commit" });
  await run.taskList.putBack();
  run.record({ type: "notice", text: `The agent left the run's commits behind. Its files are kept on ${ref}.` });
  return [{ cause: "protected", reason: REWOUND, paths: [] }];
}

/** A lane's copy of a submodule goes with the lane, with any commits that only it has. */
async function submodulesChanged(run: Run, base: string): Promise<Objection[]> {
  const { git } = run.snapshots;
  if (!run.state.input.parallel || !existsSync(join(git.root, ".gitmodules"))) return [];
  const raw = await git.run(["diff", "--raw", "-z", "--no-renames", "--ignore-submodules=untracked", base, "--"]);
  const paths = Array.from(raw.matchAll(/:\d+ 160000 [^\0]*\0([^\0]+)\0/g), ([, path = ""]) => path);
  if (paths.length === 0) return [];
  forgetInstall(run);
  return [
    { cause: "protected", reason: `it changes the submodule ${some(paths)}, which lanes cannot merge`, paths: [] },
  ];
}
