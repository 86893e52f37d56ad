import { type CheckResult, resultOf } from "../../core/checks.ts";
import type { Objection } from "../../core/objections.ts";
import { acceptedOf } from "../../core/state.ts";
import { titlesRun } from "../checks/output-parser.ts";
import { hadTests, leastRun, type Pair, rarerTitles, testsRun, totalRun } from "./compare-runs.ts";
import { judgeLoss } from "./fewer-tests.ts";
import { judgeOnceUnloaded, judgeSilentCheck } from "./passing-checks.ts";
import { startsRunner, type Trial } from "./trial.ts";

const MOST_OTHER_CHECKS = 3;

/** Tests that ran at the accepted state and no longer run need a reason, whatever made them vanish. */
export async function findLostTests(trial: Trial, checks: CheckResult[]): Promise<Objection | null> {
  const { addedTests, testSide, freed } = trial.tests;
  const pairs: Pair[] = [];
  for (const now of [...checks, ...(await runOtherTasksChecks(trial, checks))].filter(({ timedOut }) => !timedOut)) {
    const before = await earlierResult(trial, now);
    if (before) pairs.push({ before, now });
  }
  for (const pair of pairs.filter(({ now }) => now.passed)) {
    const objection = (await judgeSilentCheck(trial, pair)) ?? (await judgeOnceUnloaded(trial, pair));
    if (objection) return objection;
  }

  const counted = pairs.filter(({ before, now }) => now.counts && leastRun(before) > 0);
  const isSuccessor = ({ command }: CheckResult): boolean =>
    !trial.state.projectChecks.includes(command) && !isTasksCheck(trial, command);
  const results = [...counted.map(({ now }) => now), ...checks.filter(isSuccessor)];
  const total = { before: counted.reduce((sum, { before }) => sum + leastRun(before), 0), now: totalRun(results) };
  const hasTestEdits = addedTests + testSide.length + freed.length > 0;
  if (counted.length === 0 || (total.now >= total.before && !hasTestEdits)) return null;

  const earlier = counted.map((pair) => pair.before);
  const [before, now] = await Promise.all([allTitles(trial, earlier), allTitles(trial, results)]);
  const titles = before && now && { before, now };
  // New tests can make up the number of those that have gone.
  const mayHaveLost = titles ? rarerTitles(titles).length > 0 : total.now < total.before + addedTests;
  if (!mayHaveLost) return null;
  return judgeLoss(trial, { pairs: counted, total, titles });
}

/** Where no check of the project counts tests, only the other tasks' checks can show what new settings do to theirs. */
async function runOtherTasksChecks(trial: Trial, checks: CheckResult[]): Promise<CheckResult[]> {
  const { tasks, projectChecks, lane } = trial.state;
  const commands = new Set(tasks.flatMap(({ check }) => (check && !resultOf(checks, check) ? check : [])));
  const isCovered = checks.some(({ command, counts }) => counts && projectChecks.includes(command));
  // A lane leaves these checks to the merge.
  if (isCovered || lane !== null || trial.settings.guarded.length === 0) return [];
  const results: CheckResult[] = [];
  for (const command of commands) {
    if (results.length < MOST_OTHER_CHECKS && (await startsRunner(trial, command)))
      results.push(await trial.checkTree(command, trial.tests.request.after));
  }
  return results;
}

/**
 * Resolves to a check's result on the accepted files, and runs it there if that result is outdated. A task's own check
 * has no result, and is run there only if the work gives cause for doubt.
 */
async function earlierResult(trial: Trial, now: CheckResult): Promise<CheckResult | undefined> {
  const known = resultOf(acceptedOf(trial.state).checks, now.command);
  if (known && !(known.outdated && hadTests(known))) return known;
  const mayRunOtherTests = async (): Promise<boolean> =>
    trial.settings.guarded.length > 0 && (now.counts !== undefined || startsRunner(trial, now.command));
  const isDoubtful =
    known || (now.passed && isTasksCheck(trial, now.command) && (testsRun(now) === 0 || (await mayRunOtherTests())));
  return isDoubtful ? trial.checkTree(now.command, trial.tests.request.before) : undefined;
}

async function allTitles({ folder, cwd }: Trial, results: CheckResult[]): Promise<string[] | null> {
  const lists = await Promise.all(results.filter(({ counts }) => counts).map((each) => titlesRun(each, folder, cwd)));
  return lists.every((list) => list !== null) ? lists.flat() : null;
}

function isTasksCheck({ state }: Trial, command: string): boolean {
  return state.tasks.some(({ check }) => check === command);
}
