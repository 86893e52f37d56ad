// Unfinished work, on its way to the remote.
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import type { Run } from "../../run/context.ts";
import { nulSplit } from "../../workspace/git.ts";
import { neverKept } from "../../workspace/never-kept.ts";
import { refs } from "../../workspace/refs.ts";

/** Puts what is not yet accepted on the ref where the workflow, or the next worker, will look if this one is lost. */
export async function keepAttempt({ state, snapshots }: Run): Promise<void> {
  const { runId, current, files, lane, lanes } = state;
  const base = lane === null ? null : lanes[lane]?.base;
  if (current?.reply) {
    const { tree, head } = await snapshots.take();
    const message = `Iteration ${current.number}, before it landed`;
    await snapshots.keep(refs.attempt(runId, current.number), { tree, head: base?.head ?? head }, message);
  } else if (base && files && files.checkPrint !== base.checkPrint) {
    await snapshots.keep(refs.attempt(runId, files.tree), { ...files, head: base.head }, "Unfinished work of a lane");
  }
}

/** Snapshots leave secrets out, but are pushed with the agent's commits and its index, which may not. */
export async function withholdSecrets(run: Run): Promise<void> {
  const { git } = run.snapshots;
  const since = required(run.state.files?.head, "commit");
  const added = ["-z", "--name-only", "--no-renames", "--diff-filter=A"];
  const lists = await Promise.all([
    git.ask(["log", "--format=", "--no-show-signature", "-m", ...added, `${since}..HEAD`, "--"]),
    git.run(["diff-index", "--cached", ...added, since, "--"]),
  ]);
  const secrets = await neverKept(git, nulSplit(lists.join("")), run.own);
  if (secrets.length === 0) return;
  await git.run(["reset", "--quiet", "--mixed", since]);
  const text = `The agent gave git ${some(secrets)}, which must not reach the remote. Its commits are undone, and its files stay.`;
  run.record({ type: "notice", text, lasting: true });
}
