import { type CheckResult, redTests, titleOf } from "../../core/checks.ts";
import type { Objection } from "../../core/objections.ts";
import { required } from "../../core/state.ts";
import { count, oneLine, some } from "../../core/text.ts";
import { looksLikeOutput } from "../../system/files/generated.ts";
import { titlesRun } from "../checks/output-parser.ts";
import { isCode, languageOf, looksLikeTest } from "../guard/paths.ts";
import {
  type BeforeAndNow,
  declaredButNotRun,
  hasVanishedTitle,
  leastRun,
  type Pair,
  rarerTitles,
  testsRun,
  totalRun,
} from "./compare-runs.ts";
import { declaredTests, isLiftedEverywhere, type Side, startsRunner, type Trial, treeWith } from "./trial.ts";

/** The checks that count their tests are taken together, since one may take over another's tests. */
interface Counted {
  pairs: Pair[];
  total: BeforeAndNow<number>;
  /** The titles are null unless every check names every test. */
  titles: BeforeAndNow<string[]> | null;
}

const LEAVES_OUT = "leaves out tests that it ran before";

/** Looks for the reason why tests seem to have gone. Changed settings are put back only if they are the cause. */
export async function judgeLoss(trial: Trial, counted: Counted): Promise<Objection | null> {
  const { pairs, total, titles } = counted;
  const { guarded, freed } = trial.settings;
  if (await isLiftedEverywhere(trial)) return null;
  const dropped = await droppedBySettings(trial, counted);
  if (dropped) return dropped;
  const runsMoreWithout = async (paths: string[]): Promise<boolean | null> => {
    const amount = paths.length > 0 ? await countWith(trial, counted, "before", paths) : total.now;
    return amount === null ? null : amount > total.now;
  };
  const found = pairs.every(isComparable) ? await unexplainedLoss(trial, counted) : null;
  const loss = found && (await runsMoreWithout(freed)) === false ? found : null;
  const fallsShort = total.now < total.before + trial.tests.addedTests && (!titles || hasVanishedTitle(titles));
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
  if (!isBySettings || (total.now < total.before && (await variesByItself(trial, counted)))) return null;
  // The new settings may leave out only tests that are new.
  const ofOldTests = await countWith(trial, counted, "after", guarded);
  return (ofOldTests ?? 0) < total.before ? objection(LEAVES_OUT, guarded) : null;
}

/**
 * Ralph cannot read a build file such as `CMakeLists.txt`, which may be all that declares a test. A test that has gone,
 * and that runs again once those files are put back, was dropped by them, however many new tests have come.
 */
async function droppedBySettings(trial: Trial, { pairs, titles }: Counted): Promise<Objection | null> {
  const { guarded } = trial.settings;
  const gone = titles && guarded.length > 0 && pairs.every(isComparable) ? rarerTitles(titles) : [];
  for (const { now } of gone.length > 0 ? pairs : []) {
    if (await startsRunner(trial, now.command)) continue;
    const tree = await treeWith(trial, trial.tests.request.after, "before", guarded);
    const run = await titlesRun(await trial.checkTree(now.command, tree), trial.folder, trial.cwd);
    const running = await titlesRun(now, trial.folder, trial.cwd);
    const back =
      run && running ? rarerTitles({ before: run, now: running }).filter((title) => gone.includes(title)) : [];
    if (back.length === 0) continue;
    const reason = `\`${oneLine(now.command, 100)}\` ${noLongerRuns(back)}, by a change to ${some(guarded)}`;
    return { cause: "test", reason, paths: guarded };
  }
  return null;
}

function noLongerRuns(titles: string[]): string {
  const quoted = titles.map((title) => `"${oneLine(title, 80)}"`);
  return `no longer runs ${some(quoted, 3)}`;
}

/** A suite may stop at its first failure, so a count is not comparable after a new failure. */
function isComparable({ before, now }: Pair): boolean {
  const [were, are] = [redTests(before), redTests(now)];
  return now.passed || (are.length > 0 && are.every((name) => were.includes(name)));
}

/** Describes what the checks have lost for no reason, in words that follow a command. Resolves to null if nothing. */
async function unexplainedLoss(trial: Trial, counted: Counted): Promise<string | null> {
  const { pairs, total, titles } = counted;
  const { request, changedTests, testSide, freed } = trial.tests;
  const commands = pairs.map(({ now }) => now.command);
  const guardedTitles = async (side: Side): Promise<string[]> =>
    (await declaredTests(trial, side, commands, (path) => !request.mayChange(path))).flatMap((file) => file.titles);
  const declared = { before: await guardedTitles("before"), now: await guardedTitles("after") };
  const hidden = titles ? declaredButNotRun(rarerTitles(titles), titles, declared) : [];
  if (hidden.length > 0) return noLongerRuns(hidden);
  if (titles && !hasVanishedTitle(titles)) return null;

  const lagsSource = !titles && declared.now.length - total.now > Math.max(0, declared.before.length - total.before);
  if (total.now >= total.before) {
    // New tests may make up the number, so the earlier test files are counted by themselves.
    const files = [...testSide, ...freed].filter(looksLikeTest);
    const ofOldTests = lagsSource ? await countWith(trial, counted, "before", files) : null;
    return ofOldTests !== null && ofOldTests < total.before ? LEAVES_OUT : null;
  }
  // A red test that now fails sooner runs fewer subtests.
  if (pairs.some(({ now }) => !now.passed)) return lagsSource ? LEAVES_OUT : null;
  const fewer = `passes by running fewer tests: ${count(total.now, "test")}, where there were ${total.before}`;
  if (lagsSource) return fewer;
  // The guard has already accepted these edits, which may join two tests or remove those of a feature.
  // Without a parser it sees only whole tests go, and not a row of a table, or a test in a form that it does not know.
  if (changedTests.some(languageOf) || declared.now.length < declared.before.length) return null;
  const isOnlyRemoval = ({ before, now }: Pair): boolean =>
    (now.counts?.skipped ?? 0) <= (before.counts?.skipped ?? 0) &&
    before.tests.failed.every((name) => titles?.now.includes(titleOf(name)));
  if (!pairs.every(isOnlyRemoval) || total.now === 0) return fewer;
  return (await hasProductShrunk(trial)) || (await variesByItself(trial, counted)) ? null : fewer;
}

/** A suite may make its tests by chance or by the date. Then the two trees, run once more, do not show the same loss. */
async function variesByItself(trial: Trial, { pairs }: Counted): Promise<boolean> {
  // The copies share the ignored files, so they cannot show a loss that the agent caused there.
  const ignored = [...trial.snapshots.authors.files];
  if (ignored.some(([path, { by, kind }]) => by === "agent" && kind !== "dependency" && !looksLikeOutput(path)))
    return false;
  for (const { before, now } of pairs) {
    const loss = totalRun([before]) - totalRun([now]);
    if (loss <= 0) continue;
    const earlier = await trial.checkTree(now.command, trial.tests.request.before);
    const later = await trial.checkTree(now.command, trial.tests.request.after);
    if (!earlier.counts || !later.passed || totalRun([earlier]) - totalRun([later]) === loss) return false;
  }
  return true;
}

/** Doc tests and rows of tables can come from the product's code, and may then be removed along with that code. */
async function hasProductShrunk({ settings: { guarded, freed }, read }: Trial): Promise<boolean> {
  const { trees, groups, product } = await read();
  const paths = groups.product.filter((path) => !guarded.includes(path) && !freed.includes(path));
  const hasShrunk = async (path: string): Promise<boolean> =>
    (await trees.after.text(path)).length < (await trees.before.text(path)).length &&
    (!isCode(path) || !trees.after.has(path) || product.gone.size > 0);
  return (await Promise.all(paths.map(hasShrunk))).includes(true);
}

/** Counts the tests with `paths` from one side and the rest from the other. Returns null if a check gives no count. */
async function countWith(trial: Trial, { pairs }: Counted, side: Side, paths: string[]): Promise<number | null> {
  const tree = await treeWith(trial, trial.tests.request[side === "before" ? "after" : "before"], side, paths);
  const results: CheckResult[] = [];
  for (const { now } of pairs) results.push(await trial.checkTree(now.command, tree));
  return results.every(({ counts }) => counts) ? totalRun(results) : null;
}
