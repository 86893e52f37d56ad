// Tells what the checks write from the agent's work, and keeps it out of the snapshots.

import { mixedFolder, outputFolder } from "../../files/generated.ts";
import type { Change } from "../git.ts";
import type { PrivateIndex } from "./private-index.ts";

interface CheckRun {
  /** The changes that the agent made before the checks ran. */
  work: readonly Change[];
  /** The files that a person may edit while the checks run. They never count as output. */
  tunable: string[];
}

/**
 * Runs the checks, right after a snapshot, and keeps what they write out of later snapshots. Resolves to whether the
 * next snapshot will differ, because a check may reformat the agent's work, or show it to be output.
 */
export async function watchChecks(
  index: PrivateIndex,
  run: CheckRun,
  runChecks: () => Promise<void>,
): Promise<boolean> {
  const { exclusions, git } = index;
  const mayBeOutput = ({ path, to }: Change): boolean =>
    to !== null &&
    Boolean(exclusions.createdByChecks(path) || outputFolder(git.root, path) || mixedFolder(git.root, path));
  const suspects = run.work
    .filter(mayBeOutput)
    .map((change) => ({ change, before: exclusions.signatureOf(change.path) }));
  const rewritten = (): Change[] =>
    suspects.flatMap(({ change, before }) => (exclusions.signatureOf(change.path) === before ? [] : change));
  exclusions.save(true);
  await runChecks().catch(async (error: unknown) => {
    await excludeOutput(index, run, rewritten());
    throw error;
  });
  return excludeOutput(index, run, rewritten());
}

/**
 * Excludes what has changed since the last snapshot. `rewritten` is the agent's work that the checks wrote again. A file
 * in doubt counts as work, because output in a commit does less harm than source that is missing from it.
 */
export async function excludeOutput(index: PrivateIndex, run: CheckRun, rewritten: Change[]): Promise<boolean> {
  const { exclusions, git } = index;
  const isTracked = async (folder: string): Promise<boolean> =>
    Boolean(await git.ask(["ls-tree", "HEAD", "--", `:(literal)${folder}`]));
  const worked = new Set(run.work.map(({ path }) => path));
  const written = (await index.differences()).filter(({ path }) => !run.tunable.includes(path));
  const outputFolders = new Set<string | null>();
  for (const folder of new Set([...written, ...rewritten].flatMap(({ path }) => outputFolder(git.root, path) ?? []))) {
    if (await isTracked(folder)) continue;
    outputFolders.add(folder);
    exclusions.exclude(folder);
  }
  for (const difference of written) {
    const inExcludedFolder = difference.isNew && outputFolders.has(outputFolder(git.root, difference.path));
    if (!worked.has(difference.path) && !inExcludedFolder) exclusions.addOutput(difference);
  }
  for (const folder of new Set(rewritten.flatMap(({ path }) => mixedFolder(git.root, path) ?? []))) {
    if (exclusions.holdsCreated(folder) && !(await isTracked(folder))) outputFolders.add(folder);
  }

  // The agent ran the build itself, so its snapshot has files that the checks have now shown to be their output.
  const output = rewritten.filter(
    ({ path }) =>
      exclusions.createdByChecks(path) ||
      outputFolders.has(outputFolder(git.root, path) ?? mixedFolder(git.root, path)),
  );
  await index.excludeAsOutput(output);
  return output.length > 0 || written.some(({ path }) => worked.has(path));
}
