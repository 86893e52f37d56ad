import { type CheckResult, titleOf } from "../../core/checks.ts";
import type { Objection } from "../../core/guard.ts";
import { commandOf } from "../../core/measures.ts";
import { oneLine, some } from "../../core/text.ts";
import { titlesRun } from "../checks/output-parser.ts";
import type { GateContext } from "../gate.ts";
import type { Circumstances } from "../guard/circumstances.ts";
import type { Request } from "../guard/inquiry.ts";
import { type BeforeAndNow, testsRun } from "./counts.ts";
import { treeWith, treeWithTexts } from "./trees.ts";

const UNPARSABLE = "\n)\n";

/**
 * Judges a check that passes under new settings, where its tests did not load or compile before. Those tests were in no
 * count, so the new code is run under the earlier settings to see whether the new ones leave red tests out.
 */
export async function judgeOnceUnloaded(
  context: GateContext,
  { before, now }: BeforeAndNow<CheckResult>,
  { request, circumstances }: { request: Request; circumstances: Circumstances },
): Promise<Objection | null> {
  const { command } = now;
  const { guarded } = circumstances.settings;
  if (guarded.length === 0) return null;
  const earlier = await context.checkTree(command, await treeWith(context, request.after, request.before, guarded));
  if (earlier.passed) return null;
  const reason = `\`${oneLine(command, 100)}\` passes by leaving out red tests, by a change to ${some(guarded)}`;
  const objection: Objection = { cause: "test", reason, paths: guarded };
  const titles = await titlesRun(now, context.folder, context.cwd);
  const isLeftOut = (name: string): boolean =>
    titles ? !titles.includes(titleOf(name)) : (testsRun(earlier) ?? 0) > (testsRun(now) ?? Infinity);
  if (earlier.tests.failed.some(isLeftOut)) return objection;

  // A file may have been waiting for a setting, such as a new dependency. Then the check still loads it.
  const isUnloaded = (path: string): boolean =>
    [before, earlier].every(({ tests }) => tests.unloaded?.some((name) => `/${path}`.endsWith(`/${name}`)));
  const files = await circumstances.testFilesOf(commandOf(command, context.state.settings.measures));
  const broken = files.flatMap(({ path, text }) => (isUnloaded(path) ? { path, text: text + UNPARSABLE } : []));
  if (broken.length === 0) return null;
  return (await context.checkTree(command, await treeWithTexts(context, request.after, broken))).passed
    ? objection
    : null;
}
