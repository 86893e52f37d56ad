import { type CheckResult, failing, redTests, resultOf } from "../../core/checks.ts";
import type { Evidence, Remarks, Snapshot } from "../../core/events.ts";
import type { Objection } from "../../core/guard.ts";
import { newlyRed } from "../../core/red-tests.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { findPlaceholders } from "../../gates/guard/placeholders.ts";
import type { Run } from "../context.ts";
import { unmergeableWork } from "../work/nested.ts";
import { findSecrets } from "../work/secrets.ts";
import { findConflictMarkers } from "../work/stay-on-branch.ts";
import { differingPaths, undo } from "../work/undo.ts";
import { checkFiles } from "./checking.ts";
import { type Findings, guardResults, guardTests } from "./guarding.ts";
import { changedProtected, promptFiles, protectedObjection, restoreCopied } from "./protection.ts";

interface Examining {
  /** The snapshot that was just taken. */
  files: Snapshot;
  commands: string[];
  /** The task that the work is for. */
  subject: string | null;
  /** The checks that have already passed on some files. */
  passesOn(files: Snapshot): Promise<CheckResult[]>;
}

type Checked = Pick<Evidence, "files" | "checks">;
type Examined = Checked & Pick<Evidence, "objections" | "remarks">;

/** Guards the work and checks it. What the guard objects to is undone first, so that the checks tell the truth. */
export async function examine(run: Run, { files: left, commands, subject, passesOn }: Examining): Promise<Examined> {
  const checked = async (files: Snapshot): Promise<Checked> =>
    checkFiles(run, { commands, files, known: await passesOn(files) });

  const inGit = await changedProtected(run, left);
  const touched = [...inGit, ...(await restoreCopied(run, (path) => !inGit.includes(path)))];
  const findings = await guardTests(run, left, { commands, subject });
  const objections = [
    ...touched.map(protectedObjection),
    ...(await unmergeableWork(run, left)),
    ...findings.objections,
  ];
  let result = await checked(objections.length > 0 ? await takeBack(run, left, objections) : left);
  if (objections.length === 0) {
    objections.push(...(await guardResults(run, result, findings)));
    if (objections.some(({ paths }) => paths.length > 0))
      result = await checked(await takeBack(run, result.files, objections));
  }

  objections.unshift(...(await findSecrets(run, result.files)), ...(await findConflictMarkers(run, result.files)));
  return { ...result, objections, remarks: await remarksOn(run, result, findings) };
}

/** The same for merged work. Its lanes have seen to the protected paths, and what is refused is put back whole. */
export async function examineMerge(
  run: Run,
  { files, commands, subject }: Omit<Examining, "passesOn">,
): Promise<Examined> {
  const findings = await guardTests(run, files, { commands, subject });
  const result = await checkFiles(run, { commands, files, known: [] });
  const objections = findings.objections.length > 0 ? findings.objections : await guardResults(run, result, findings);
  objections.unshift(...(await findSecrets(run, result.files)));
  return { ...result, objections, remarks: await remarksOn(run, result, findings) };
}

/** The accepted state's remarks, brought up to date with this work. */
async function remarksOn({ state, snapshots }: Run, { files, checks }: Checked, findings: Findings): Promise<Remarks> {
  const accepted = required(state.accepted, "accepted state");
  const { changedTests = [], placeholders: known = [], brokenTests = [] } = accepted.remarks ?? {};
  // With the tests untouched, only the code can have turned them red.
  const mayBreak = state.settings.onFail === "continue" && findings.testSide.length + findings.freed.length === 0;
  const broken = (now: CheckResult): string[] => [
    ...(mayBreak ? newlyRed(resultOf(accepted.checks, now.command), now) : []),
    ...brokenTests.filter((name) => name === now.command || redTests(now).includes(name)),
  ];
  return {
    changedTests: [...new Set([...changedTests, ...findings.changedTests])],
    placeholders: await findPlaceholders(snapshots.git, { before: accepted.files.tree, after: files.tree, known }),
    brokenTests: failing(checks).flatMap(broken),
  };
}

async function takeBack(run: Run, now: Snapshot, objections: Objection[]): Promise<Snapshot> {
  const target = required(run.state.accepted, "accepted state").files;
  const refused = new Set(objections.flatMap((objection) => objection.paths));
  const paths = (await differingPaths(run, target, now)).filter((path) => refused.has(path));
  if (paths.length === 0) return run.snapshots.take();
  // The prompt files are back already, as the user last tuned them.
  const ref = await undo(run, {
    now,
    target,
    paths,
    spared: promptFiles(run),
    subject: "Undo changes that were refused",
  });
  run.record({ type: "notice", text: `The guard undid the changes to ${some(paths)}. They are kept on ${ref}.` });
  return run.snapshots.take();
}
