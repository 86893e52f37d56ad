import { join, relative } from "node:path";
import type { Snapshot } from "../../core/events.ts";
import type { Objection } from "../../core/guard.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { Copies, MOST_COPIED_BYTES } from "../../system/git/copies.ts";
import { nulSplit } from "../../system/git/git.ts";
import { pathMatcher } from "../../system/git/globs.ts";
import { statFile } from "../../system/git/left-out.ts";
import { BY_PRODUCTS } from "../../system/git/never-kept.ts";
import type { Run } from "../context.ts";
import { CONFIG_FILE } from "../settings/config-file.ts";

/** Copies what must not change and no accepted snapshot has as it is now: ignored files, and the prompt files. */
export async function copyProtected(run: Run): Promise<void> {
  const paths = [configPath(run), ...promptFiles(run), ...(await ignoredProtected(run))];
  if (run.state.calls === 0) await noteIdleGlobs(run, paths);
  Copies.make(run.snapshots.git.root, store(run), paths, MOST_COPIED_BYTES);
}

/**
 * Brings back what the agent changed of the copied files, and returns their paths. A person may tune the prompt files,
 * so only the agent's own tool events can show that a change to one is the agent's.
 */
export async function restoreCopied(run: Run, wanted: (path: string) => boolean = () => true): Promise<string[]> {
  const { current } = run.state;
  const { wrote } = required(current, "iteration");
  const copies = Copies.open(store(run));
  if (!copies) return [];
  const isAgents = (path: string): boolean => !promptFiles(run).includes(path) || wrote.includes(path);
  const paths = copies.changed(await ignoredProtected(run)).filter((path) => isAgents(path) && wanted(path));
  const aside = run.snapshots.keeper.nextFolder("replaced");
  const back = copies.bringBack(paths, aside);
  const lost = paths.filter((path) => !back.includes(path));
  Copies.discard(store(run));
  if (back.length > 0) run.record({ type: "notice", text: `Put back: ${some(back)}. What was there is in ${aside}` });
  if (lost.length > 0) {
    run.record({ type: "notice", text: `Protected, changed, and not put back: ${some(lost)}.`, lasting: true });
  }
  return paths;
}

/** For an iteration that gets no verdict. It spares the settings: a person may have edited them, and then stopped the run. */
export async function restoreCopiedUnjudged(run: Run): Promise<void> {
  const { current } = run.state;
  const { root } = run.snapshots.git;
  const since = run.snapshots.heldSince;
  const isLater = (path: string): boolean =>
    since === null ? current?.interrupted === true : (statFile(join(root, path))?.ctimeMs ?? 0) > since;
  await restoreCopied(run, (path) => !isLater(path) && (path !== configPath(run) || Boolean(current?.reply?.failure)));
}

/** The protected paths that differ from the last accepted state, in the files or in a commit. */
export async function changedProtected(run: Run, now: Snapshot): Promise<string[]> {
  const { git } = run.snapshots;
  const { files } = required(run.state.accepted, "accepted state");
  const [changed, committed] = await Promise.all([git.diff(files.tree, now.tree), git.diff(files.head, now.head)]);
  const matches = isProtected(run);
  const touched = committed.filter(({ path }) => matches(path));
  // To commit what the user had left uncommitted changes nothing in it.
  const unlike = new Set(touched.length > 0 ? await git.changedPaths(files.tree, now.head) : []);
  const paths = [...changed, ...touched.filter(({ path }) => unlike.has(path))].map(({ path }) => path);
  return [...new Set([...paths, ...(await run.snapshots.nested.changedPaths(files, now))])].filter(matches);
}

export function protectedObjection(path: string): Objection {
  return { cause: "protected", reason: `${path} is protected, and was changed`, paths: [path] };
}

export function promptFiles({ snapshots: { special } }: Run): string[] {
  return special.tunable.filter((path) => path !== special.tasks);
}

/** The task list has rules of its own, and so have the prompt files. */
function isProtected(run: Run): (path: string) => boolean {
  const matches = pathMatcher(run.state.settings.protect, run.state.input);
  return (path) => path === configPath(run) || (matches(path) && !run.snapshots.special.tunable.includes(path));
}

async function ignoredProtected(run: Run): Promise<string[]> {
  if (run.state.settings.protect.length === 0) return [];
  const paths = await run.snapshots.unseenFiles(BY_PRODUCTS);
  return paths.filter((path) => !path.endsWith("/")).filter(isProtected(run));
}

/** A glob may be meant for files to come, so one that matches nothing is no error. */
async function noteIdleGlobs(run: Run, ignored: string[]): Promise<void> {
  const { settings, input } = run.state;
  const { git, index } = run.snapshots;
  if (settings.protect.length === 0) return;
  const paths = [...ignored, ...nulSplit(await git.run(["ls-files", "-z"], { index }))];
  const idle = settings.protect.filter((glob) => !glob.startsWith("!") && !paths.some(pathMatcher([glob], input)));
  const text = `No file matches --protect ${some(idle)} yet. Give the flag once for each glob.`;
  if (idle.length > 0) run.record({ type: "notice", text, lasting: true });
}

function configPath({ state: { input } }: Run): string {
  return relative(input.root, join(input.cwd, CONFIG_FILE));
}

function store(run: Run): string {
  return join(run.own, "protected");
}
