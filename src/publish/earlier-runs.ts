import type { State } from "../core/state.ts";
import { listRuns, projectFolder, ralphHome, runFolder } from "../journal/home.ts";
import { tryLoadRun } from "../journal/runs.ts";
import { findInHistory } from "../workspace/history.ts";
import { readRecord } from "../workspace/record.ts";
import { type Publication, publicationFile } from "./destination.ts";
import type { PublishedRun } from "./published-run.ts";

/** The other runs whose work is on a branch up to the commit `pushed`, as they are now. The oldest is first. */
export async function earlierRuns(
  { state, snapshots: { git } }: PublishedRun,
  branch: string,
  pushed: string,
): Promise<State[]> {
  const project = projectFolder(ralphHome(git.env), state.input.root);
  const found: State[] = [];
  for (const runId of listRuns(project)
    .filter((id) => id !== state.runId)
    .sort()) {
    const publication = readRecord<Publication>(publicationFile(runFolder(project, runId)));
    const other = publication?.branch === branch && publication.tip ? tryLoadRun(project, runId)?.state : null;
    const head = other?.accepted?.files.head;
    if (other && head && (await findInHistory(git, head, pushed))) found.push(other);
  }
  return found;
}
