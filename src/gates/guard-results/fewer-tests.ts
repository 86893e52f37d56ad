import { type CheckResult, redTests, titleOf } from "../../core/checks.ts";
import type { Objection } from "../../core/guard.ts";
import { commandOf } from "../../core/measures.ts";
import { required } from "../../core/state.ts";
import { count, oneLine, some } from "../../core/text.ts";
import { looksLikeOutput } from "../../system/git/tool-folders.ts";
import type { GateContext } from "../gate.ts";
import type { Circumstances } from "../guard/circumstances.ts";
import { looksLikeTest } from "../guard/paths.ts";
import type { TestChanges } from "../test-guard.ts";
import {
  type BeforeAndNow,
  declaredButNotRun,
  hasVanishedTitle,
  leastRun,
  rarerTitles,
  testsRun,
  totalRun,
} from "./counts.ts";
import { treeWith } from "./trees.ts";

/** The checks that count their tests are taken together, since one may take over another's tests. */
interface Counted {
  pairs: BeforeAndNow<CheckResult>[];
  total: BeforeAndNow<number>;
  /** The titles are null unless every check names every test. */
  titles: BeforeAndNow<string[]> | null;
}

const LEAVES_OUT = "leaves out tests that it ran before";

/** Looks for the reason why tests seem to have gone. Changed settings are put back only if they are the cause. */
export async function judgeLoss(
  context: GateContext,
  counted: Counted,
  tests: TestChanges,
  circumstances: Circumstances,
): Promise<Objection | null> {
  const { pairs, total, titles } = counted;
  const { before, after } = tests.request;
  const { guarded, freed } = circumstances.settings;
  if (circumstances.isLiftedEverywhere) return null;
  const runsMoreWithout = async (paths: string[]): Promise<boolean | null> => {
    const amount =
      paths.length > 0 ? await countOn(context, counted, await treeWith(context, after, before, paths)) : total.now;
    return amount === null ? null : amount > total.now;
  };
  const found = pairs.every(isComparable) ? await unexplainedLoss(context, counted, tests, circumstances) : null;
  const loss = found && (await runsMoreWithout(freed)) === false ? found : null;
  const fallsShort = total.now < total.before + tests.addedTests && (!titles || hasVanishedTitle(titles));
  if (!loss && !(fallsShort && guarded.length > 0)) return null;

  const lesser = pairs.find((pair) => (testsRun(pair.now) ?? 0) < leastRun(pair.before));
  const { command } = required(lesser ?? pairs[0], "check").now;
  const objection = (change: string, paths: string[]): Objection => ({
    cause: "test",
    reason: `\`${oneLine(command, 100)}\` ${change}${paths.length > 0 ? `, by a change to ${some(paths)}` : ""}`,
    paths,
  });
  const isBySettings = await runsMoreWithout(guarded);
  if (loss) return objection(loss, isBySettings === false ? [] : guarded);
  if (!isBySettings || (total.now < total.before && (await variesByItself(context, counted, tests)))) return null;
  // The new settings may leave out only tests that are new.
  const ofOldTests = await countOn(context, counted, await treeWith(context, before, after, guarded));
  return (ofOldTests ?? 0) < total.before ? objection(LEAVES_OUT, guarded) : null;
}

/** A suite may stop at its first failure, so a new failure explains any loss. */
function isComparable({ before, now }: BeforeAndNow<CheckResult>): boolean {
  const [were, are] = [redTests(before), redTests(now)];
  return now.passed || (are.length > 0 && are.every((name) => were.includes(name)));
}

/** Describes what the checks have lost for no reason, in words that follow a command. Resolves to null if nothing. */
async function unexplainedLoss(
  context: GateContext,
  counted: Counted,
  tests: TestChanges,
  circumstances: Circumstances,
): Promise<string | null> {
  const { pairs, total, titles } = counted;
  const commands = pairs.map(({ now }) => commandOf(now.command, context.state.settings.measures));
  const declared = {
    before: await circumstances.declaredTitles("before", commands),
    now: await circumstances.declaredTitles("after", commands),
  };
  const hidden = titles ? declaredButNotRun(rarerTitles(titles), titles, declared) : [];
  const quoted = hidden.map((title) => `"${oneLine(title, 80)}"`);
  if (hidden.length > 0) return `no longer runs ${some(quoted, 3)}`;
  if (titles && !hasVanishedTitle(titles)) return null;

  const lagsSource = !titles && declared.now.length - total.now > Math.max(0, declared.before.length - total.before);
  if (total.now >= total.before)
    return lagsSource && (await hidesEarlierTests(context, counted, tests)) ? LEAVES_OUT : null;
  // A red test that now fails sooner runs fewer subtests.
  if (pairs.some(({ now }) => !now.passed)) return lagsSource ? LEAVES_OUT : null;
  const fewer = `passes by running fewer tests: ${count(total.now, "test")}, where there were ${total.before}`;
  if (lagsSource) return fewer;
  // The guard has already accepted these edits, which may join two tests or remove those of a feature.
  if (tests.changedTests.length > 0 || declared.now.length < declared.before.length) return null;
  const isOnlyRemoval = ({ before, now }: BeforeAndNow<CheckResult>): boolean =>
    (now.counts?.skipped ?? 0) <= (before.counts?.skipped ?? 0) &&
    before.tests.failed.every((name) => titles?.now.includes(titleOf(name)));
  if (!pairs.every(isOnlyRemoval) || total.now === 0) return fewer;
  return (await circumstances.hasProductShrunk()) || (await variesByItself(context, counted, tests)) ? null : fewer;
}

/** A suite may make its tests by chance or by the date. Then the two trees, run once more, do not show the same loss. */
async function variesByItself(context: GateContext, { pairs }: Counted, { request }: TestChanges): Promise<boolean> {
  // The copies share the ignored files, so they cannot show a loss that the agent caused there.
  const ignored = [...context.snapshots.writers.files];
  if (ignored.some(([path, { by, kind }]) => by === "agent" && kind !== "dependency" && !looksLikeOutput(path)))
    return false;
  for (const { before, now } of pairs) {
    const loss = totalRun([before]) - totalRun([now]);
    if (loss <= 0) continue;
    const earlier = await context.checkTree(now.command, request.before);
    const later = await context.checkTree(now.command, request.after);
    if (!earlier.counts || !later.passed || totalRun([earlier]) - totalRun([later]) === loss) return false;
  }
  return true;
}

/** Where new tests make up the number, the earlier test files are counted by themselves. */
async function hidesEarlierTests(
  context: GateContext,
  counted: Counted,
  { request, testSide, freed }: TestChanges,
): Promise<boolean> {
  const tree = await treeWith(context, request.after, request.before, [...testSide, ...freed].filter(looksLikeTest));
  return ((await countOn(context, counted, tree)) ?? Infinity) < counted.total.before;
}

/** Counts the tests that the checks run on another tree. Resolves to null if one of them gives no count there. */
async function countOn(context: GateContext, { pairs }: Counted, tree: string): Promise<number | null> {
  const results: CheckResult[] = [];
  for (const { now } of pairs) results.push(await context.checkTree(now.command, tree));
  return results.every(({ counts }) => counts) ? totalRun(results) : null;
}
