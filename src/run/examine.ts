import { relative } from "node:path";
import type { CheckResult } from "../core/checks.ts";
import type { Evidence, Snapshot } from "../core/events.ts";
import type { Objection } from "../core/guard.ts";
import { commandOf } from "../core/measures.ts";
import { required } from "../core/state.ts";
import { some } from "../core/text.ts";
import { type Inspection, inspect } from "../guard/inspect.ts";
import { findPlaceholders } from "../guard/placeholders.ts";
import { pathMatcher } from "../settings/globs.ts";
import { checkFiles } from "./checking.ts";
import type { Run } from "./context.ts";
import { changedProtected, promptFiles, protectedObjection, restoreCopied } from "./protection.ts";
import { tryEarlierTests } from "./red-tests.ts";
import { undo } from "./undo.ts";

interface Examining {
  /** The snapshot that was just taken. */
  files: Snapshot;
  commands: string[];
  /** The task that the work is for. */
  subject: string | null;
  /** The checks that have already passed on some files. */
  passesOn(files: Snapshot): Promise<CheckResult[]>;
}

type Examined = Pick<Evidence, "files" | "checks" | "objections" | "remarks">;

/** Guards the work and checks it. What the guard objects to is undone first, so that the checks tell the truth. */
export async function examine(run: Run, { files: left, commands, subject, passesOn }: Examining): Promise<Examined> {
  const { files: before, remarks } = required(run.state.accepted, "accepted state");
  const checked = async (files: Snapshot): Promise<Pick<Examined, "files" | "checks">> =>
    checkFiles(run, { commands, files, known: await passesOn(files) });

  const touched = new Set([...(await changedProtected(run, left)), ...(await restoreCopied(run))]);
  const findings = await guardTests(run, left, { commands, subject });
  const objections = [...[...touched].map(protectedObjection), ...findings.objections];
  let result = await checked(objections.length > 0 ? await takeBack(run, left, objections) : left);
  if (objections.length === 0 && findings.applies) {
    objections.push(...(await tryEarlierTests(run, { ...result, ...findings })));
    if (objections.some(({ paths }) => paths.length > 0))
      result = await checked(await takeBack(run, result.files, objections));
  }

  const changedTests = [...new Set([...(remarks?.changedTests ?? []), ...findings.changedTests])];
  const known = remarks?.placeholders ?? [];
  const placeholders = await findPlaceholders(run.snapshots.git, {
    before: before.tree,
    after: result.files.tree,
    known,
  });
  return { ...result, objections, remarks: { changedTests, placeholders } };
}

/** Where the guard is lifted it still looks, for the list of changed tests. */
async function guardTests(
  { state, snapshots }: Run,
  now: Snapshot,
  { commands, subject }: Pick<Examining, "commands" | "subject">,
): Promise<Inspection & { applies: boolean; lifted: boolean }> {
  const { settings, input, tasks, accepted } = state;
  const applies = settings.testGuard !== "off" && !tasks.find(({ id }) => id === subject)?.testsMayChange;
  const mayChange = applies ? pathMatcher(settings.testsMayChange, input) : () => true;
  const before = required(accepted, "accepted state").files.tree;
  const findings = await inspect(snapshots.git, {
    before,
    after: now.tree,
    folder: relative(input.root, input.cwd),
    checks: [...new Set([...commands, ...state.projectChecks, ...tasks.flatMap(({ check }) => check ?? [])])].map(
      (key) => commandOf(key, settings.measures),
    ),
    strict: settings.testGuard === "strict",
    mayChange,
  });
  const lifted = (await snapshots.git.diff(before, now.tree)).some(({ path }) => mayChange(path));
  return { ...findings, applies, lifted };
}

async function takeBack(run: Run, now: Snapshot, objections: Objection[]): Promise<Snapshot> {
  const paths = [...new Set(objections.flatMap((objection) => objection.paths))];
  if (paths.length === 0) return now;
  const target = required(run.state.accepted, "accepted state").files;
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
