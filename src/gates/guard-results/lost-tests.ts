import { type CheckResult, resultOf } from "../../core/checks.ts";
import type { Objection } from "../../core/guard.ts";
import { commandOf } from "../../core/measures.ts";
import { required } from "../../core/state.ts";
import { titlesRun } from "../checks/output-parser.ts";
import type { GateContext } from "../gate.ts";
import { Circumstances } from "../guard/circumstances.ts";
import type { TestChanges } from "../test-guard.ts";
import { type BeforeAndNow, hadTests, leastRun, rarerTitles, testsRun, totalRun } from "./counts.ts";
import { judgeLoss } from "./fewer-tests.ts";
import { judgeSilentCheck } from "./silent-check.ts";
import { judgeOnceUnloaded } from "./unloaded-tests.ts";

type Pair = BeforeAndNow<CheckResult>;

const MOST_OTHER_CHECKS = 3;

/** Tests that ran at the accepted state and no longer run need a reason, whatever made them vanish. */
export async function findLostTests(
  context: GateContext,
  checks: CheckResult[],
  tests: TestChanges,
): Promise<Objection | null> {
  const { request, addedTests } = tests;
  const { git, special } = context.snapshots;
  const settings = tests.settings.filter((path) => path !== special.tasks && !special.tunable.includes(path));
  const hasSettings = settings.length > 0;
  // The trees are read only when needed, since most work needs no second look at them.
  let opened: Promise<Circumstances> | undefined;
  const open = (): Promise<Circumstances> => (opened ??= Circumstances.open(git, request, settings));

  const others = hasSettings ? await runOtherTasksChecks(context, checks, request.after, open) : [];
  const pairs: Pair[] = [];
  for (const now of [...checks, ...others].filter(({ timedOut }) => !timedOut)) {
    const before = await earlierResult(context, now, { tests, hasSettings, open });
    if (before) pairs.push({ before, now });
  }
  for (const pair of pairs) {
    const { before, now } = pair;
    const isSilent = !testsRun(now) && !(now.counts && leastRun(before) > 0);
    const mayHaveStopped = isSilent && (hasSettings || (hadTests(before) && now.goTest !== "quiet"));
    const mayHaveDropped = hasSettings && before.tests.unloaded !== undefined;
    if (!now.passed || !(mayHaveStopped || mayHaveDropped)) continue;
    const change = { request, circumstances: await open() };
    const objection =
      (mayHaveStopped && (await judgeSilentCheck(context, pair, change))) ||
      (mayHaveDropped && (await judgeOnceUnloaded(context, pair, change)));
    if (objection) return objection;
  }

  const counted = pairs.filter(({ before, now }) => now.counts && leastRun(before) > 0);
  const isSuccessor = ({ command }: CheckResult): boolean =>
    !context.state.projectChecks.includes(command) && !isTasksCheck(context, command);
  const results = [...counted.map(({ now }) => now), ...checks.filter(isSuccessor)];
  const total = { before: counted.reduce((sum, { before }) => sum + leastRun(before), 0), now: totalRun(results) };
  const hasTestEdits = addedTests + tests.testSide.length + tests.freed.length > 0;
  if (counted.length === 0 || (total.now >= total.before && !hasTestEdits)) return null;

  const earlier = counted.map((pair) => pair.before);
  const [before, now] = await Promise.all([allTitles(context, earlier), allTitles(context, results)]);
  const titles = before && now && { before, now };
  // New tests can make up the number of those that have gone.
  const mayHaveLost = titles ? rarerTitles(titles).length > 0 : total.now < total.before + addedTests;
  if (!mayHaveLost) return null;
  return judgeLoss(context, { pairs: counted, total, titles }, tests, await open());
}

/** Where no check of the project counts tests, only the other tasks' checks can show what new settings do to theirs. */
async function runOtherTasksChecks(
  context: GateContext,
  checks: CheckResult[],
  tree: string,
  open: () => Promise<Circumstances>,
): Promise<CheckResult[]> {
  const { tasks, projectChecks, lane } = context.state;
  const commands = new Set(tasks.flatMap(({ check }) => (check && !resultOf(checks, check) ? check : [])));
  const isCovered = checks.some(({ command, counts }) => counts && projectChecks.includes(command));
  // A lane leaves this to the merge.
  if (commands.size === 0 || isCovered || lane !== null) return [];
  const circumstances = await open();
  if (circumstances.settings.guarded.length === 0) return [];
  const results: CheckResult[] = [];
  for (const command of [...commands].filter((each) => circumstances.startsRunner(each)).slice(0, MOST_OTHER_CHECKS))
    results.push(await context.checkTree(command, tree));
  return results;
}

/**
 * Resolves to a check's result on the accepted files, and runs it there if that result is outdated. A task's own check
 * has no result, and is run there only if the work gives cause for doubt.
 */
async function earlierResult(
  context: GateContext,
  now: CheckResult,
  { tests, hasSettings, open }: { tests: TestChanges; hasSettings: boolean; open(): Promise<Circumstances> },
): Promise<CheckResult | undefined> {
  const { accepted, settings } = context.state;
  const known = resultOf(required(accepted, "accepted state").checks, now.command);
  if (known && !(known.outdated && hadTests(known))) return known;
  const runsTests = async (circumstances: Circumstances): Promise<boolean> =>
    circumstances.settings.guarded.length > 0 &&
    (now.counts !== undefined || circumstances.startsRunner(commandOf(now.command, settings.measures)));
  const isDoubtful =
    known ||
    (now.passed &&
      isTasksCheck(context, now.command) &&
      (testsRun(now) === 0 || (hasSettings && (await runsTests(await open())))));
  return isDoubtful ? context.checkTree(now.command, tests.request.before) : undefined;
}

async function allTitles({ folder, cwd }: GateContext, results: CheckResult[]): Promise<string[] | null> {
  const lists = await Promise.all(results.filter(({ counts }) => counts).map((each) => titlesRun(each, folder, cwd)));
  return lists.every((list) => list !== null) ? lists.flat() : null;
}

function isTasksCheck({ state }: GateContext, command: string): boolean {
  return state.tasks.some(({ check }) => check === command);
}
