import type { Accepted, Snapshot } from "../core/events.ts";
import { gatingChecks, hasPendingWork } from "../core/state.ts";
import { refs } from "../workspace/refs.ts";
import { idlePrint } from "../workspace/snapshots.ts";
import { checkFiles, projectChecks } from "./checking.ts";
import type { Run } from "./context.ts";

/** Takes in the project as a person left it: at the start, and after any time in which no agent ran. */
export async function survey(run: Run): Promise<void> {
  const { snapshots } = run;
  snapshots.admitHeld();
  const plan = await run.taskList.takePersonsEdits();
  const files = await snapshots.take();
  const { state } = run;
  if (!state.origin) await snapshots.keep(refs.iteration(state.runId, 0), files, "The files at the start");

  const { accepted, checked } = await withPersonsEdits(run, files);
  const kept = new Set([
    state.files?.tree,
    state.files?.index,
    state.accepted?.files.tree,
    state.accepted?.files.index,
  ]);
  for (const tree of new Set([files.tree, files.index, accepted.files.tree, accepted.files.index])) {
    if (!tree || kept.has(tree) || (!state.origin && tree === files.tree)) continue;
    await snapshots.keep(refs.tree(state.runId, tree), { tree, head: files.head }, "A person's edits");
  }

  const commands = checked ? projectChecks(run) : state.projectChecks;
  const holds = state.stale !== "stopped" && files.checkPrint === state.accepted?.files.checkPrint;
  const { checks } = checked
    ? await checkFiles(run, {
        commands: gatingChecks(commands, state.tasks),
        files,
        known: holds ? accepted.checks : [],
      })
    : accepted;
  run.record({
    type: "surveyed",
    files,
    idlePrint: idlePrint(files, plan.content),
    accepted: { ...accepted, checks },
    projectChecks: commands,
  });
}

/** The accepted state with a person's edits. It cannot be `checked` while an agent's unaccepted work lies on top. */
async function withPersonsEdits(run: Run, now: Snapshot): Promise<{ accepted: Accepted; checked: boolean }> {
  const { state, snapshots } = run;
  const { accepted, files: left } = state;
  if (!accepted || !left) return { accepted: { files: now, checks: [], deferred: [] }, checked: true };
  if (!hasPendingWork(state)) return { accepted: { ...accepted, files: now }, checked: true };

  const { git } = snapshots;
  if (now.head !== left.head) {
    // A person has committed on top of that work, so there is no going back behind it.
    const pending = (await git.diff(accepted.files.tree, left.tree)).map(({ path }) => path);
    return { accepted: { ...accepted, files: now, deferred: [...accepted.deferred, ...pending] }, checked: true };
  }
  const files = await snapshots.patch(accepted.files, await git.diff(left.tree, now.tree));
  if (files.checkPrint === now.checkPrint) return { accepted: { ...accepted, files: now }, checked: true };
  const staged = left.index && now.index ? await git.diff(left.index, now.index) : [];
  const index = await snapshots.patchTree(files.index ?? files.head, staged);
  return { accepted: { ...accepted, files: { ...files, index } }, checked: false };
}
