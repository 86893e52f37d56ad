import { join, relative } from "node:path";
import { type CheckResult, resultOf } from "../core/checks.ts";
import type { Snapshot } from "../core/events.ts";
import type { Objection } from "../core/guard.ts";
import { greenByEditing, redTests, testsRun, turnedGreen } from "../core/red-tests.ts";
import { required } from "../core/state.ts";
import { count, oneLine, some } from "../core/text.ts";
import { type Change, nulSplit } from "../workspace/git.ts";
import { inScratchCopy } from "../workspace/scratch-copy.ts";
import { runCheckIn } from "./checking.ts";
import type { Run } from "./context.ts";

interface Trial {
  files: Snapshot;
  checks: CheckResult[];
  /** The changed paths that belong to the tests, and not to the product. */
  testSide: string[];
  /** The work touches a path for which the guard is lifted. */
  lifted: boolean;
}

interface Suspect {
  /** The check's result at the accepted state. A task's own check has none. */
  known: CheckResult | undefined;
  now: CheckResult;
  /** The changes that take the tests back to that state. */
  back: Change[];
}

const TEST_FILE = /(?:^|\/)test_[^/]*$|[._-](?:test|spec)\.\w+$/;

/** A red test must turn green through the code: its earlier version has to pass on the new code too. */
export async function tryEarlierTests(run: Run, trial: Trial): Promise<Objection[]> {
  const accepted = required(run.state.accepted, "accepted state");
  const testSide = new Set(trial.testSide);
  const back = (await run.snapshots.git.diff(trial.files.tree, accepted.files.tree)).filter(({ path }) =>
    testSide.has(path),
  );
  for (const now of trial.checks) {
    const known = resultOf(accepted.checks, now.command);
    if (known ? !turnedGreen(known, now) : !now.passed || !isOwnCheck(run, now)) continue;
    const objection = await tryCheck(run, trial, { known, now, back });
    if (objection) return [objection];
  }
  return [];
}

async function tryCheck(run: Run, { files, lifted }: Trial, { known, now, back }: Suspect): Promise<Objection | null> {
  const { command } = now;
  const edited = back.filter(({ to }) => to).map(({ path }) => path);
  if (edited.length === 0) return lifted ? null : fewerTests(known, now, []);

  // New fixtures stay, since a red test may have been waiting for one. New tests go, since one may be an old one moved.
  const undone = back.filter(({ path, to }) => to || (now.counts && TEST_FILE.test(path)));
  const earlier = await runInCopy(run, command, await run.snapshots.patchTree(files.tree, undone), files);
  if (earlier.passed) return lifted ? null : fewerTests(known, earlier, edited);
  const before = known ?? (await runInCopy(run, command, required(run.state.accepted, "accepted state").files.tree));
  if (!turnedGreen(before, now)) return null;

  const isNamed = redTests(before).length > 0;
  if (isNamed && redTests(earlier).length === 0) return cannotTell(run, command, edited);
  const suspects = greenByEditing(before, earlier, now);
  if (isNamed && suspects.length === 0) return null;

  // The copy itself may be what they fail on.
  const control = await runInCopy(run, command, files.tree);
  const stillRed = suspects
    .filter((name) => !redTests(control).includes(name))
    .map((name) => `"${oneLine(name, 100)}"`);
  if (isNamed ? stillRed.length === 0 : !control.passed) return cannotTell(run, command, edited);
  const hasMoves = back.some(({ from }) => !from);
  return {
    cause: "red-test",
    reason: `${isNamed ? some(stillRed, 3) : `\`${command}\``} was red, and still is without the edits to ${some(edited, 3)}`,
    paths: hasMoves ? undone.map(({ path }) => path) : edited,
  };
}

function cannotTell(run: Run, command: string, edited: string[]): null {
  const text = `\`${oneLine(command, 100)}\` does not run in a copy with the earlier tests, so Ralph could not tell whether the edits to ${some(edited)} are what made it pass.`;
  run.record({ type: "notice", text, lasting: true });
  return null;
}

function isOwnCheck({ state }: Run, { command }: CheckResult): boolean {
  return state.tasks.some(({ check }) => check === command);
}

/** However it was done, a suite that turns green by running less has lost tests. */
function fewerTests(before: CheckResult | undefined, now: CheckResult, paths: string[]): Objection | null {
  const [then, since] = [before ? testsRun(before) : null, testsRun(now)];
  if (!now.passed || then === null || since === null || since >= then) return null;
  const reason = `\`${now.command}\` passes by running fewer tests: ${count(since, "test")}, where there were ${then}`;
  return { cause: "test", reason, paths };
}

/** With `movedIn`, source files that the work has moved can be found under their old names too. */
async function runInCopy(run: Run, command: string, tree: string, movedIn?: Snapshot): Promise<CheckResult> {
  const { input, accepted } = run.state;
  const args = ["diff-tree", "-r", "-z", "-M30%", "--diff-filter=R", "--name-status"];
  const from = required(accepted, "accepted state").files.tree;
  const fields = movedIn ? nulSplit(await run.snapshots.git.run([...args, from, movedIn.tree])) : [];
  const aliases = fields.flatMap((path, at): [string, string][] =>
    at % 3 === 1 ? [[path, fields[at + 1] ?? ""]] : [],
  );
  run.tell({ type: "check-started", command, again: false, inCopy: true });
  return inScratchCopy(run.snapshots, { tree, aliases, temporary: run.temporary }, (root) =>
    runCheckIn(run, command, join(root, relative(input.root, input.cwd))),
  );
}
