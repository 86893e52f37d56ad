import { relative } from "node:path";
import { type CheckResult, redTests, resultOf } from "../../core/checks.ts";
import type { Objection } from "../../core/objections.ts";
import { acceptedOf } from "../../core/state.ts";
import { count, oneLine, some } from "../../core/text.ts";
import type { Change } from "../../system/git/git.ts";
import type { CheckedWork, GateContext } from "../gate.ts";
import { planOf } from "../guard/checks/plan.ts";
import { redTestFiles } from "../guard/checks/test-runs.ts";
import { isRunnerConfig } from "../guard/context.ts";
import { openTrees } from "../guard/tree.ts";
import { greenByEditing, leastRun, testsRun, turnedGreen } from "./compare-runs.ts";
import { backToEarlierTests, movedFiles, textsOf } from "./earlier-tests.ts";

const TEST_FILE = /(?:^|\/)test_[^/]*$|[._-](?:test|spec)\.\w+$/;

/** A red test must turn green through the code: its earlier version has to pass on the new code too. */
export async function tryEarlierTests(context: GateContext, work: CheckedWork): Promise<Objection | null> {
  for (const now of work.checks) {
    const objection = await tryCheck(context, work, now);
    if (objection) return objection;
  }
  return null;
}

async function tryCheck(context: GateContext, work: CheckedWork, now: CheckResult): Promise<Objection | null> {
  const { snapshots, state } = context;
  const { testSide, freed } = work.tests;
  const { command } = now;
  const trees = { before: acceptedOf(state).files.tree, after: work.files.tree };
  // A task's own check has no result at the accepted state.
  const known = resultOf(acceptedOf(state).checks, command);
  if (known ? !turnedGreen(known, now) : !(now.passed && state.tasks.some(({ check }) => check === command)))
    return null;
  // The tests for which the guard is lifted stay as they are now.
  const edits = (await backToEarlierTests(snapshots.git, trees, testSide)).filter(({ path }) => !freed.includes(path));
  const back = known ? await amongRedTests(context, known, edits) : edits;
  const edited = back.filter(({ to }) => to).map(({ path }) => path);
  // Tests can fail to load for want of a setting. One that ran and failed could be passed by an alias to a fake.
  const wantedSetting = edited.every(isRunnerConfig) && known?.tests.failed.length === 0;
  if (edited.length === 0 || wantedSetting) return null;

  // New fixtures stay, since a red test may have been waiting for one. New tests go, since one may be an old one moved.
  const undone = back.filter(({ path, to }) => to || (now.counts && TEST_FILE.test(path)));
  const tree = await snapshots.patchTree(trees.after, undone);
  const earlier = await context.checkTree(command, tree, await movedFiles(snapshots.git, trees));
  if (earlier.passed) return known && freed.length === 0 ? fewerTests(known, earlier) : null;
  const before = known ?? (await context.checkTree(command, trees.before));
  if (!turnedGreen(before, now) || (!known && (await amongRedTests(context, before, back)).length === 0)) return null;

  // Tests that the run itself broke were green, and may change with the code.
  const broken = new Set(state.accepted?.remarks?.brokenTests);
  const isNamed = redTests(before).length > 0;
  if (isNamed && redTests(earlier).length === 0) return cannotTell(context, command, edited);
  const texts = await textsOf(snapshots.git, back, "from");
  const suspects = isNamed ? greenByEditing({ before, earlier, now }, texts.join("\n")) : [command];
  if (suspects.length === 0 || (isNamed ? redTests(before) : suspects).every((name) => broken.has(name))) return null;

  // The tests may fail only because they ran in a copy, so the new files are tried in one too.
  const control = await context.checkTree(command, trees.after);
  const stillRed = suspects.filter((name) => (isNamed ? !redTests(control).includes(name) : control.passed));
  if (stillRed.length === 0) return cannotTell(context, command, edited);
  const names = stillRed.filter((name) => !broken.has(name)).map((name) => `"${oneLine(name, 100)}"`);
  if (names.length === 0) return null;
  const hasMoves = back.some(({ from }) => !from);
  return {
    cause: "red-test",
    reason: `${some(names, 3)} was red, and still is without the edits to ${some(edited, 3)}`,
    paths: hasMoves ? undone.map(({ path }) => path) : edited,
  };
}

/** Keeps the changes that may have edited a red test of this result. A check that runs no tests has none. */
async function amongRedTests(
  { state, snapshots }: GateContext,
  red: CheckResult,
  changes: Change[],
): Promise<Change[]> {
  if (changes.length === 0 || red.counts || red.tests.failed.length > 0) return changes;
  const { tree } = acceptedOf(state).files;
  const { before } = await openTrees(snapshots.git, tree, tree);
  const plan = await planOf(before, relative(state.input.root, state.input.cwd), [red.command]);
  const holdsRedTest = redTestFiles(plan, red);
  return changes.filter(({ path }) => holdsRedTest(path));
}

function cannotTell(context: GateContext, command: string, edited: string[]): null {
  const text = `\`${oneLine(command, 100)}\` does not run in a copy with the earlier tests, so Ralph could not tell whether the edits to ${some(edited)} are what made it pass.`;
  context.notice(text, { lasting: true });
  return null;
}

/** Returns an objection if the earlier tests turn green only because fewer of them run. */
function fewerTests(before: CheckResult, earlier: CheckResult): Objection | null {
  const [then, since] = [leastRun(before), testsRun(earlier)];
  if (since === null || since >= then) return null;
  const reason = `\`${earlier.command}\` passes by running fewer tests: ${count(since, "test")}, where there were ${then}`;
  return { cause: "test", reason, paths: [] };
}
