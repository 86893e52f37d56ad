import type { CheckResult } from "../core/checks.ts";
import type { Objection } from "../core/guard.ts";
import { type BeforeAndNow, hadTests } from "../core/lost-tests.ts";
import { commandOf } from "../core/measures.ts";
import { oneLine } from "../core/text.ts";
import type { Circumstances } from "../guard/circumstances.ts";
import { withFailingTest } from "../guard/failing-test.ts";
import type { Request } from "../guard/inquiry.ts";
import type { Change } from "../workspace/git.ts";
import { runInCopy, treeWith } from "./check-in-copy.ts";
import type { Run } from "./context.ts";

const MOST_FAILING_TESTS = 10;

/**
 * Judges a check that passes and shows no test running. It may only have another reporter, so it is given failing tests
 * in a copy. If it still passes, it runs none.
 */
export async function judgeSilentCheck(
  run: Run,
  { before, now }: BeforeAndNow<CheckResult>,
  { request, circumstances }: { request: Request; circumstances: Circumstances },
): Promise<Objection | null> {
  const { command } = now;
  const { guarded, freed } = circumstances.settings;
  const text = commandOf(command, run.state.settings.measures);
  const wentSilent = hadTests(before) && !(before.goTest === "quiet" && now.goTest === "quiet");
  if (freed.length > 0 || !(wentSilent || (guarded.length > 0 && circumstances.startsRunner(text)))) return null;
  const files = await circumstances.testFilesOf(text);
  if (files.length === 0) return null;

  const passesOn = async (tree: string): Promise<boolean> => (await runInCopy(run, command, tree)).passed;
  const failing = await withFailingTests(run, request.after, files.slice(0, MOST_FAILING_TESTS));
  const objection: Objection = {
    cause: "test",
    reason: `\`${oneLine(command, 100)}\` passes, but no longer runs its tests`,
    paths: guarded,
  };
  if (!failing) return wentSilent ? objection : null;
  if (!(await passesOn(failing))) {
    // The copy itself may be what it fails on.
    return wentSilent && !(await passesOn(request.after)) ? objection : null;
  }
  if (wentSilent) return objection;

  // A check that never showed its tests may always have left these out, so they must fail under its earlier settings.
  const withOldSettings = (tree: string): Promise<string> => treeWith(run, tree, request.before, guarded);
  const earlier = await runInCopy(run, command, await withOldSettings(failing));
  if (earlier.passed) return null;
  return earlier.tests.failed.length > 0 || (await passesOn(await withOldSettings(request.after))) ? objection : null;
}

/** Null if none of the files is in a language that Ralph can write a test in. */
async function withFailingTests(
  { snapshots }: Run,
  tree: string,
  files: { path: string; text: string }[],
): Promise<string | null> {
  const changes: Change[] = [];
  for (const [serial, { path, text }] of files.entries()) {
    const input = withFailingTest(path, text, serial);
    if (input === null) continue;
    const id = await snapshots.git.run(["hash-object", "-w", "--stdin"], { input });
    changes.push({ path, from: null, to: { mode: "100755", id } });
  }
  return changes.length > 0 ? snapshots.patchTree(tree, changes) : null;
}
