import type { CheckResult } from "../../core/checks.ts";
import type { Objection } from "../../core/guard.ts";
import { commandOf } from "../../core/measures.ts";
import { oneLine } from "../../core/text.ts";
import type { GateContext } from "../gate.ts";
import type { Circumstances } from "../guard/circumstances.ts";
import { withFailingTest } from "../guard/failing-test.ts";
import type { Request } from "../guard/inquiry.ts";
import { type BeforeAndNow, hadTests } from "./counts.ts";
import { treeWith, treeWithTexts } from "./trees.ts";

const MOST_FAILING_TESTS = 10;

/**
 * Judges a check that passes and shows no test running. It may only have another reporter, so it is given failing tests
 * in a copy. If it still passes, it runs none.
 */
export async function judgeSilentCheck(
  context: GateContext,
  { before, now }: BeforeAndNow<CheckResult>,
  { request, circumstances }: { request: Request; circumstances: Circumstances },
): Promise<Objection | null> {
  const { command } = now;
  const { guarded, freed } = circumstances.settings;
  const text = commandOf(command, context.state.settings.measures);
  const wentSilent = hadTests(before) && !(before.goTest === "quiet" && now.goTest === "quiet");
  if (circumstances.isLiftedEverywhere || !(wentSilent || (guarded.length > 0 && circumstances.startsRunner(text))))
    return null;
  const files = await circumstances.testFilesOf(text);
  if (files.length === 0) return null;

  const passesOn = async (tree: string): Promise<boolean> => (await context.checkTree(command, tree)).passed;
  const objection: Objection = {
    cause: "test",
    reason: `\`${oneLine(command, 100)}\` passes, but no longer runs its tests`,
    paths: guarded,
  };
  const withFailures = files.slice(0, MOST_FAILING_TESTS).flatMap(({ path, text }, serial) => {
    const longer = withFailingTest(path, text, serial);
    return longer === null ? [] : { path, text: longer };
  });
  const needsProof = wentSilent && freed.length === 0;
  if (withFailures.length === 0) return needsProof ? objection : null;
  // What a freed setting does is allowed, so it is left out of the trial.
  const failing = await treeWithTexts(
    context,
    await treeWith(context, request.after, request.before, freed),
    withFailures,
  );
  if (!(await passesOn(failing))) {
    // The check may fail only because it ran in a copy.
    return needsProof && !(await passesOn(request.after)) ? objection : null;
  }
  if (wentSilent) return objection;

  // A check that never showed its tests may always have left these out, so they must fail under its earlier settings.
  const withOldSettings = (tree: string): Promise<string> => treeWith(context, tree, request.before, guarded);
  const earlier = await context.checkTree(command, await withOldSettings(failing));
  if (earlier.passed) return null;
  return earlier.tests.failed.length > 0 || (await passesOn(await withOldSettings(request.after))) ? objection : null;
}
