import type { State } from "../../core/state.ts";
import { tryLoadRun } from "../../store/runs.ts";
import { findInHistory } from "../../system/git/history.ts";
import { readRecord } from "../../system/git/record.ts";
import { listRuns, projectFolder, ralphHome, runFolder } from "../../system/home.ts";
import { type Publication, publicationFile } from "./destination.ts";
import type { PublishedRun } from "./published-run.ts";

/** Resolves to the states of the other runs whose work is on a branch up to the commit `pushed`, oldest first. */
export async function earlierRuns(run: PublishedRun, branch: string, pushed: string): Promise<State[]> {
  const found: State[] = [];
  for (const { project, runId } of otherPublications(run, branch)) {
    const other = tryLoadRun(project, runId)?.state;
    const head = other?.accepted?.files.head;
    if (other && head && (await findInHistory(run.snapshots.git, head, pushed))) found.push(other);
  }
  return found;
}

/** Whether the last run that had work for this branch failed to push it, and `head` still has that work. */
export async function leftUnpushed(run: PublishedRun, branch: string, head: string): Promise<boolean> {
  const { tip, pushed } = otherPublications(run, branch).at(-1) ?? {};
  return Boolean(tip && tip !== pushed && (await findInHistory(run.snapshots.git, tip, head)));
}

/** Returns the records of the project's other runs that had a commit to push to this branch, oldest first. */
function otherPublications(
  { state, snapshots }: PublishedRun,
  branch: string,
): (Publication & { project: string; runId: string })[] {
  const project = projectFolder(ralphHome(snapshots.git.env), state.input.root);
  const others = listRuns(project).filter((runId) => runId !== state.runId);
  return others.sort().flatMap((runId) => {
    const publication = readRecord<Publication>(publicationFile(runFolder(project, runId)));
    return publication?.branch === branch && publication.tip ? { ...publication, project, runId } : [];
  });
}
