// An inline gate is one that is no step of its own. It runs beside the checks, on an iteration's work or a merge's.
import { failing } from "../../core/checks.ts";
import { isNamed } from "../../core/confinement.ts";
import type { Dispute } from "../../core/disputes.ts";
import type { Snapshot } from "../../core/events.ts";
import type { Evidence } from "../../core/evidence.ts";
import type { Objection } from "../../core/objections.ts";
import { acceptedOf } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import type { CheckedWork, Work } from "../../gates/gate.ts";
import { GATES } from "../../gates/gates.ts";
import { remarksOn } from "../../gates/remarks.ts";
import { inspectTests } from "../../gates/test-guard.ts";
import type { Run } from "../context.ts";
import { differingPaths, undo, withPersonsCommits } from "../work/undo.ts";
import { checkFiles, gateContext } from "./checking.ts";
import { promptFiles, restoreCopiesOutsideGit } from "./protected-copies.ts";

interface Request {
  /** This snapshot must have just been taken. */
  files: Snapshot;
  commands: string[];
  subject: string | null;
  isMerge?: boolean;
  /** A gate or a person has cleared this dispute over the same work. */
  cleared?: Dispute | undefined;
  /** A later gate can rule on the objections that are `clearable`, so their changes stay in the files for now. */
  mayDispute?: boolean;
}

type Checked = Pick<Evidence, "files" | "checks">;

/**
 * What a gate objects to is undone before the checks run, so that they tell the truth about the rest of the work.
 * Nothing is undone in a merge, since a refused merge is put back whole.
 */
export async function runInlineGates(
  run: Run,
  request: Request,
): Promise<Checked & Pick<Evidence, "objections" | "dispute" | "onlyAddsTests" | "remarks">> {
  const { files, commands, subject, isMerge = false, mayDispute = false } = request;
  const context = gateContext(run);
  const check = async (now: Snapshot, refused: Objection[]): Promise<Checked> => {
    const left = refused.length > 0 && !isMerge ? await undoRefused(run, now, refused) : now;
    return checkFiles(run, { commands, files: left });
  };

  const restored = isMerge ? [] : await restoreCopiesOutsideGit(run, files);
  const freed = [...(request.cleared?.paths ?? [])];
  const work: Work = { files, subject, isMerge, restored, tests: await inspectTests(context, request, freed) };
  const dispute: Dispute = { objections: [], paths: [] };
  /** Sets the objections aside for a ruling, unless one of them refuses the work whatever that may be. */
  const setAside = async (found: Objection[], within: Work): Promise<boolean> => {
    const named = found.flatMap(({ paths }) => (paths.length > 0 ? paths : within.tests.testSide));
    const paths = [...new Set(named)].filter((path) => !freed.includes(path));
    if (!mayDispute || paths.length === 0 || !found.every(({ clearable }) => clearable)) return false;
    dispute.objections.push(...found);
    for (const list of [dispute.paths, freed]) list.push(...paths);
    within.tests = await inspectTests(context, request, freed);
    return true;
  };

  const raised: Objection[] = [];
  for (const gate of GATES) raised.push(...((await gate.beforeChecks?.(context, work)) ?? []));
  const { standing, waived } = await waiveForPerson(run, files, raised);
  freed.push(...waived);
  // The tests that a person took away must not be missed when the checks' results are compared.
  if (waived.length > 0) work.tests = await inspectTests(context, request, freed);
  const early = (await setAside(standing, work)) ? [] : standing;

  const checked: CheckedWork = { ...work, ...(await check(files, early)), objections: early };
  // A test can be lost to a change in another file, such as a fixture, so freeing that file does not lift the objection.
  const isNew = ({ reason }: Objection): boolean =>
    ![dispute, request.cleared].some((each) => each?.objections.some((known) => known.reason === reason));
  for (const gate of GATES) {
    const look = async (): Promise<Objection[]> => {
      const found = (await gate.afterChecks?.(context, checked)) ?? [];
      return (await waiveForPerson(run, checked.files, found.filter(isNew))).standing;
    };
    let found = await look();
    // A gate may stop at its first objection, so it looks again for any that lay behind that one.
    while (checked.objections.length === 0 && (await setAside(found, checked))) found = await look();
    // A prompt has room for few reasons. These objections go first, since what they name may still be in the files.
    checked.objections.unshift(...found);
    if (!isMerge && found.some(({ paths }) => paths.length > 0))
      Object.assign(checked, await check(checked.files, found));
  }
  const { checks, objections } = checked;
  return {
    files: checked.files,
    checks,
    objections,
    ...(dispute.paths.length > 0 && { dispute }),
    onlyAddsTests: await onlyAddsTests(run, checked),
    remarks: await remarksOn(context, checked),
  };
}

/** This matters only while a check fails, so other work is spared the comparison. */
async function onlyAddsTests({ snapshots }: Run, { tests, checks }: CheckedWork): Promise<true | undefined> {
  if (failing(checks).length === 0 || tests.addedTests <= 0 || tests.changedTests.length > 0) return undefined;
  const changed = await snapshots.git.changedPaths(tests.request.before, tests.request.after);
  return changed.every((path) => tests.testsOnly.includes(path) || !snapshots.isWork(path)) || undefined;
}

/**
 * Drops the objections to files that are as a person committed them during the iteration. A person may commit the
 * agent's edits, so the run is then not called verified.
 */
async function waiveForPerson(
  run: Run,
  now: Snapshot,
  objections: Objection[],
): Promise<{ standing: Objection[]; waived: string[] }> {
  if (objections.length === 0) return { standing: objections, waived: [] };
  const { target, paths: committed } = await allowedFiles(run, now);
  const changedAgain = committed.length > 0 ? await differingPaths(run, target, now) : [];
  const isPersons = (path: string): boolean => committed.includes(path) && !changedAgain.includes(path);
  const dropped = objections.filter(({ paths }) => paths.length > 0 && paths.every(isPersons));
  if (dropped.length > 0) {
    const reasons = some(dropped.map(({ reason }) => reason));
    const text = `A commit that seems to be yours stays, though the guard would refuse it from the agent: ${reasons}. Review it, since this run will not be called verified.`;
    run.record({ type: "notice", text, lasting: true, unverifies: true });
  }
  return {
    standing: objections.filter((each) => !dropped.includes(each)),
    waived: dropped.flatMap(({ paths }) => paths),
  };
}

/**
 * Returns the accepted files, with a person's commits on top. A command that commits from a container loses the variable
 * that marks an agent's commits, and must not get past the gates that way. So this holds only with named agents.
 */
async function allowedFiles(run: Run, now: Snapshot): Promise<{ target: Snapshot; paths: string[] }> {
  const { files } = acceptedOf(run.state);
  const { agent, fallback, escalate } = run.state.settings;
  const areNamed = [agent, fallback, escalate].every((each) => !each || isNamed(each));
  return areNamed ? withPersonsCommits(run, now, files) : { target: files, paths: [] };
}

async function undoRefused(run: Run, now: Snapshot, objections: Objection[]): Promise<Snapshot> {
  const { target } = await allowedFiles(run, now);
  const refused = new Set(objections.flatMap((objection) => objection.paths));
  const paths = (await differingPaths(run, target, now)).filter((path) => refused.has(path));
  if (paths.length === 0) return run.snapshots.take();
  // The prompt files are back already, as the user last edited them.
  const spared = promptFiles(run);
  const ref = await undo(run, { now, target, paths, spared, subject: "Undo changes that were refused" });
  run.record({ type: "notice", text: `The guard undid the changes to ${some(paths)}. They are kept on ${ref}.` });
  return run.snapshots.take();
}
