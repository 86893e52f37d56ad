// No snapshot holds ignored files or the latest prompt files, so the engine keeps copies of those that are protected.
import { join } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { changedProtected, protectedMatcher } from "../../gates/protected-paths.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { statFile } from "../../system/files/inspect.ts";
import { GENERATED_GLOBS } from "../../system/git/default-excludes.ts";
import { nulSplit } from "../../system/git/git.ts";
import { Copies, MOST_COPIED_BYTES } from "../../system/git/restore/copies.ts";
import type { Run } from "../context.ts";
import { gateContext } from "./checking.ts";

/** Makes the copies. Call it before each iteration. */
export async function copyProtected(run: Run): Promise<void> {
  const paths = [gateContext(run).settingsFile, ...promptFiles(run), ...(await ignoredProtected(run))];
  if (run.state.calls === 0) await noteUnmatchedGlobs(run, paths);
  Copies.make(run.snapshots.git.root, copiesFolder(run), paths, MOST_COPIED_BYTES);
}

/** Puts back the copied files that the agent changed, except those that git can put back. Resolves to their paths. */
export function restoreCopiesOutsideGit(run: Run, now: Snapshot): Promise<string[]> {
  return restoreCopies(run, async (changed) => {
    const inGit = changed.length > 0 ? await changedProtected(gateContext(run), now) : [];
    return changed.filter((path) => !inGit.includes(path));
  });
}

/** A person may edit the prompt files during a run, so only the agent's tool events can show that it changed one. */
async function restoreCopies(run: Run, choose: (changed: string[]) => Promise<string[]>): Promise<string[]> {
  const { wrote } = required(run.state.current, "iteration");
  const copies = Copies.open(copiesFolder(run)) ?? Copies.openNumbered(run.snapshots.git.root, copiesFolder(run));
  if (!copies) return [];
  const isAgents = (path: string): boolean => !promptFiles(run).includes(path) || wrote.includes(path);
  const paths = await choose(copies.changed(await ignoredProtected(run)).filter(isAgents));
  const aside = run.snapshots.safeWriter.nextFolder("replaced");
  const back = copies.bringBack(paths, aside);
  const lost = paths.filter((path) => !back.includes(path));
  Copies.discard(copiesFolder(run));
  if (back.length > 0) run.record({ type: "notice", text: `Put back: ${some(back)}. What was there is in ${aside}` });
  if (lost.length > 0) {
    run.record({ type: "notice", text: `Protected, changed, and not put back: ${some(lost)}.`, lasting: true });
  }
  return paths;
}

/** The settings file is left alone here, since a person may have edited it and then stopped the run. */
export async function restoreCopiesOnAbandon(run: Run): Promise<void> {
  const { current } = run.state;
  const { root } = run.snapshots.git;
  const since = run.snapshots.userEditsSince;
  const isLater = (path: string): boolean =>
    since === null ? current?.interrupted === true : (statFile(join(root, path))?.ctimeMs ?? 0) > since;
  const { settingsFile } = gateContext(run);
  const isAgents = (path: string): boolean =>
    !isLater(path) && (path !== settingsFile || Boolean(current?.reply?.failure));
  await restoreCopies(run, async (changed) => changed.filter(isAgents));
}

export function promptFiles({ snapshots: { special } }: Run): string[] {
  return special.tunable.filter((path) => !special.tasks.includes(path));
}

async function ignoredProtected(run: Run): Promise<string[]> {
  if (run.state.settings.protect.length === 0) return [];
  const paths = await run.snapshots.filesOutside(GENERATED_GLOBS);
  return paths.filter((path) => !path.endsWith("/")).filter(protectedMatcher(gateContext(run)));
}

/** A glob may be meant for files to come, so one that matches nothing is no error. */
async function noteUnmatchedGlobs(run: Run, ignored: string[]): Promise<void> {
  const { settings, input } = run.state;
  const { git, index } = run.snapshots;
  if (settings.protect.length === 0) return;
  const paths = [...ignored, ...nulSplit(await git.run(["ls-files", "-z"], { index }))];
  const unmatched = settings.protect.filter((glob) => !glob.startsWith("!") && !paths.some(pathMatcher([glob], input)));
  const text = `No file matches --protect ${some(unmatched)} yet. Give the flag once for each glob.`;
  if (unmatched.length > 0) run.record({ type: "notice", text, lasting: true });
}

function copiesFolder(run: Run): string {
  return join(run.own, "protected");
}
