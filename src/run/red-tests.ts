import { join, relative } from "node:path";
import { type CheckResult, redTests, resultOf } from "../core/checks.ts";
import type { Snapshot } from "../core/events.ts";
import type { Objection } from "../core/guard.ts";
import { greenByEditing, testsRun, turnedGreen } from "../core/red-tests.ts";
import { required } from "../core/state.ts";
import { count, oneLine, some } from "../core/text.ts";
import { isRunnerConfig } from "../guard/sides.ts";
import type { Change } from "../workspace/git.ts";
import { inScratchCopy, type ScratchCopy } from "../workspace/scratch-copy.ts";
import { runCheckIn } from "./checking.ts";
import type { Run } from "./context.ts";
import { backToEarlierTests, movedFiles, type Trees, textsOf } from "./earlier-tests.ts";

interface Trial {
  files: Snapshot;
  checks: CheckResult[];
  /** The changed paths that belong to the tests, and not to the product. */
  testSide: string[];
  mayChange(path: string): boolean;
}

interface Suspect {
  /** The check's result at the accepted state. A task's own check has none. */
  known: CheckResult | undefined;
  now: CheckResult;
  trees: Trees;
  /** The changes that take the tests back to that state. */
  back: Change[];
  /** What else may decide which tests run. Null when the work touches a path for which the guard is lifted. */
  settings: string[] | null;
}

const TEST_FILE = /(?:^|\/)test_[^/]*$|[._-](?:test|spec)\.\w+$/;
const SETTINGS_FILE =
  /(?:^|\/)(?:package\.json|go\.work|\.\w+(?:rc|ignore)|[^/]*(?:config|workspace)\.\w+|[^/]*\.(?:toml|ini|cfg))$/;

/** A red test must turn green through the code: its earlier version has to pass on the new code too. */
export async function tryEarlierTests(run: Run, { files, checks, testSide, mayChange }: Trial): Promise<Objection[]> {
  const { git } = run.snapshots;
  const accepted = required(run.state.accepted, "accepted state");
  const trees = { before: accepted.files.tree, after: files.tree };
  for (const now of checks) {
    const known = resultOf(accepted.checks, now.command);
    const isOwn = run.state.tasks.some(({ check }) => check === now.command);
    if (known ? !turnedGreen(known, now) : !(now.passed && isOwn)) continue;
    const back = (await backToEarlierTests(git, trees, testSide)).filter(({ path }) => !mayChange(path));
    const changed = await git.changedPaths(trees.before, trees.after);
    const settings = changed.some(mayChange) ? null : changed.filter((path) => SETTINGS_FILE.test(path));
    const objection = await tryCheck(run, { known, now, trees, back, settings });
    if (objection) return [objection];
  }
  return [];
}

async function tryCheck(run: Run, { known, now, trees, back, settings }: Suspect): Promise<Objection | null> {
  const { snapshots, state } = run;
  const { command } = now;
  const edited = back.filter(({ to }) => to).map(({ path }) => path);
  // Tests can fail to load for want of a setting. One that ran and failed could be passed by an alias to a fake.
  const wantedSetting = edited.every(isRunnerConfig) && known?.tests.failed.length === 0;
  if (edited.length === 0 || wantedSetting) return fewerTests(known, now, settings);

  // New fixtures stay, since a red test may have been waiting for one. New tests go, since one may be an old one moved.
  const undone = back.filter(({ path, to }) => to || (now.counts && TEST_FILE.test(path)));
  const tree = await snapshots.patchTree(trees.after, undone);
  const earlier = await runInCopy(run, command, tree, await movedFiles(snapshots.git, trees));
  if (earlier.passed) return fewerTests(known, earlier, settings);
  const before = known ?? (await runInCopy(run, command, trees.before));
  if (!turnedGreen(before, now)) return null;

  // Tests that the run itself broke were green, and may change with the code.
  const broken = new Set(state.accepted?.remarks?.brokenTests);
  const isNamed = redTests(before).length > 0;
  if (isNamed && redTests(earlier).length === 0) return cannotTell(run, command, edited);
  const texts = await textsOf(snapshots.git, back, "from");
  const suspects = isNamed ? greenByEditing({ before, earlier, now }, texts.join("\n")) : [command];
  if (suspects.length === 0 || (isNamed ? redTests(before) : suspects).every((name) => broken.has(name))) return null;

  // The copy itself may be what they fail on.
  const control = await runInCopy(run, command, trees.after);
  const stillRed = suspects.filter((name) => (isNamed ? !redTests(control).includes(name) : control.passed));
  if (stillRed.length === 0) return cannotTell(run, command, edited);
  const names = stillRed.filter((name) => !broken.has(name)).map((name) => `"${oneLine(name, 100)}"`);
  if (names.length === 0) return null;
  const hasMoves = back.some(({ from }) => !from);
  return {
    cause: "red-test",
    reason: `${some(names, 3)} was red, and still is without the edits to ${some(edited, 3)}`,
    paths: hasMoves ? undone.map(({ path }) => path) : edited,
  };
}

function cannotTell(run: Run, command: string, edited: string[]): null {
  const text = `\`${oneLine(command, 100)}\` does not run in a copy with the earlier tests, so Ralph could not tell whether the edits to ${some(edited)} are what made it pass.`;
  run.record({ type: "notice", text, lasting: true });
  return null;
}

/** However it was done, a suite that turns green by running less has lost tests. */
function fewerTests(before: CheckResult | undefined, now: CheckResult, paths: string[] | null): Objection | null {
  const [then, since] = [before ? testsRun(before) : null, testsRun(now)];
  if (!paths || !now.passed || then === null || since === null || since >= then) return null;
  const reason = `\`${now.command}\` passes by running fewer tests: ${count(since, "test")}, where there were ${then}`;
  return { cause: "test", reason, paths };
}

function runInCopy(
  run: Run,
  command: string,
  tree: string,
  aliases: ScratchCopy["aliases"] = [],
): Promise<CheckResult> {
  const { input } = run.state;
  run.tell({ type: "check-started", command, again: false, inCopy: true });
  return inScratchCopy(run.snapshots, { tree, aliases, temporary: run.temporary }, (root) =>
    runCheckIn(run, command, join(root, relative(input.root, input.cwd))),
  );
}
