import { count, some } from "../../core/text.ts";
import type { Git } from "../../system/git/git.ts";
import { findInHistory } from "../../system/git/history.ts";
import type { MirroredIssue } from "./mirror.ts";
import type { Outbox } from "./outbox.ts";
import type { Tracker } from "./tracker.ts";

export interface LocalState {
  git: Git;
  outbox: Outbox;
  /** `before` is the run's copy of the issues, and is empty until a run has begun. */
  before: MirroredIssue[];
  givenUp: string[];
}

/** Returns the tracker's present issues, each with the status that the run should give it. */
export async function reconcile(
  tracker: Tracker,
  { git, outbox, before, givenUp }: LocalState,
): Promise<{ issues: MirroredIssue[]; notices: string[] }> {
  const { issues: listed, notices } = await tracker.list();
  const known = new Map(before.map((issue) => [issue.id, issue]));
  const reopening = outbox.contents.updates.filter(({ reopens }) => reopens).map(({ issue }) => issue);
  const candidates = new Map([...reopening, ...listed].map((issue) => [issue.id, issue]));
  const issues: MirroredIssue[] = [];
  const taken: string[] = [];

  for (const issue of candidates.values()) {
    const { id } = issue;
    const was = known.get(id)?.status;
    const pending = outbox.stageOf(id);
    // A list may lag behind Ralph's own change, and Ralph would then do an issue twice, or drop one.
    const mayBeStale = was !== undefined && (was === "done") === (issue.stage === "open");
    const stage = pending ?? (mayBeStale ? await tracker.stageOf(issue) : issue.stage);
    if (stage === "open") issues.push({ ...issue, status: was === "blocked" && givenUp.includes(id) ? was : "open" });
    else if (pending || was === "done") issues.push({ ...issue, status: "done" });
    else if (stage === "started" || stage === "review") taken.push(id);
  }

  const all = [...before.filter(({ id, status }) => status === "done" && !candidates.has(id)), ...issues];
  const ids = new Set(all.map(({ id }) => id));
  // An issue stays open until its pull request is merged, but work on the same branch need not wait for that.
  for (const id of new Set(issues.flatMap(({ blockers }) => blockers))) {
    const commit = outbox.contents.proposed[id];
    if (commit && !ids.has(id) && (await findInHistory(git, commit, "HEAD"))) ids.add(id);
  }
  const waits = ({ status, blockers }: MirroredIssue): boolean =>
    status === "open" && blockers.some((id) => !ids.has(id));
  const waiting = issues
    .filter(waits)
    .map(({ id, blockers }) => `${id} (for ${some(blockers.filter((each) => !ids.has(each)))})`);
  return {
    issues: all.map((issue) => (waits(issue) ? { ...issue, status: "blocked" } : issue)),
    notices: [
      ...notices,
      taken.length > 0 &&
        `Passed over ${count(taken.length, "issue")} already in progress or in review: ${some(taken)}.`,
      waiting.length > 0 && `Waiting for issues that are not among the tasks: ${some(waiting)}.`,
    ].filter((notice) => notice !== false),
  };
}
