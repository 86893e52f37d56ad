import { closingNotes } from "../../core/describe.ts";
import { finishGates } from "../../core/gates.ts";
import { needsProof } from "../../core/proof.ts";
import { withoutTags } from "../../core/signals.ts";
import { passesChecks, type State } from "../../core/state.ts";
import { byId, type Closing } from "../../core/tasks.ts";
import { passesHiddenChecks } from "../../core/verified.ts";
import { FINAL_CHECKS } from "../../gates/final-checks.ts";
import { forOthers } from "../../services/public-text.ts";
import { findInHistory } from "../../system/git/history.ts";
import { comments } from "../../tasks/trackers/comments.ts";
import type { MirroredIssue } from "../../tasks/trackers/mirror.ts";
import type { HeldWork, Outbox, Update } from "../../tasks/trackers/outbox.ts";
import type { Run } from "../context.ts";

/** Resolves to whether the remote has a commit. */
export type IsPushed = (run: Run, commit: string) => Promise<boolean>;

/** Adds to the outbox the issues that iterations have closed or blocked since the last call. */
export function noteLandings({ state, snapshots }: Run, outbox: Outbox, issues: MirroredIssue[]): void {
  const { runId } = state;
  const { env } = snapshots.git;
  const shared = (text: string): string => forOthers(withoutTags(text), state, env);
  const issuesOf = (id: string | undefined): MirroredIssue[] => issues.filter((issue) => issue.id === id);
  for (const { serial, landing, assessment, reply } of state.recent) {
    const { held, unproven, updates, noted } = outbox.contents;
    if (!landing || !assessment || serial <= (noted[runId] ?? 0)) continue;
    const { closed, block } = assessment.verdict;
    const work = { head: landing.files.head, uncommitted: landing.deferred };
    const done = closed.flatMap((closing) =>
      issuesOf(closing.task).map((issue) => ({
        issue,
        ...work,
        ...outcome(state, closing, env),
        // A worker that takes over notes the landing again, and must arrive at the same comment.
        at: serial,
        message: shared(reply?.message ?? ""),
      })),
    );
    const blocked = issuesOf(block?.task).map(
      (issue): Update => ({ issue, to: "open", comment: comments.blocked(runId, shared(block?.reason ?? "")) }),
    );
    outbox.save({
      held: [...held, ...done],
      unproven: unproven.filter(({ issue }) => !closed.some(({ task }) => task === issue.id)),
      updates: [...updates, ...blocked],
      noted: { ...noted, [runId]: serial },
    });
  }
}

/**
 * Brings the outbox up to date with the proofs that a run's work has gained since it landed, as from a person or from a
 * test that now passes. An issue that went to review as unproven then gets the update that it would have had.
 */
export function noteProofs(state: State, outbox: Outbox, env: NodeJS.ProcessEnv): void {
  const { held, unproven } = outbox.contents;
  const isInDoubt = ({ runId, lacking }: HeldWork): boolean => runId === state.runId && lacking !== undefined;
  if (![...held, ...unproven].some(isInDoubt)) return;
  const tasks = byId(state.tasks);
  const renewed = (work: HeldWork): HeldWork | null => {
    const closing = tasks.get(work.issue.id)?.closed;
    return closing ? { ...work, ...outcome(state, closing, env), at: work.at } : null;
  };
  const settled = new Set(unproven.filter((work) => isInDoubt(work) && renewed(work)?.lacking === undefined));
  // This work got past the checks when it went to review.
  const proven = [...settled]
    .flatMap((work) => renewed(work) ?? [])
    .map((work) => ({ ...work, provisional: false, hidden: false, final: false }));
  if (settled.size === 0 && !held.some(isInDoubt)) return;
  outbox.save({
    held: [...held.map((work) => (isInDoubt(work) && renewed(work)) || work), ...proven],
    unproven: unproven.filter((work) => !settled.has(work)),
  });
}

/**
 * Finished work is `held` in the outbox until it is committed, checked and pushed, and then this function turns it into
 * updates. If the work is gone, its issue is reopened.
 */
export async function releaseHeld(run: Run, outbox: Outbox, isPushed: IsPushed): Promise<void> {
  const { state } = run;
  const { git } = run.snapshots;
  noteProofs(state, outbox, git.env);
  if (!state.accepted || outbox.contents.held.length === 0) return;
  const { files } = state.accepted;
  const dirty = new Set(await git.changedPaths(files.head, files.tree));
  for (const work of outbox.contents.held) {
    const { issue, to, head, uncommitted, provisional, hidden, final } = work;
    const kept = head && (await findInHistory(git, head, "HEAD"));
    const isGone = head !== null && kept === null;
    const unchecked =
      (provisional && !passesChecks(state)) ||
      (hidden && !passesHiddenChecks(state)) ||
      (final && !passesFinalChecks(state, work));
    if (!isGone && (unchecked || uncommitted.some((path) => dirty.has(path)))) continue;

    const commit = uncommitted.length > 0 ? files.head : (kept ?? head);
    const discarded = uncommitted.length > 0 && commit === kept;
    const unpushed = work.pushes && commit !== null && !(await isPushed(run, commit));
    if (!isGone && !discarded && unpushed) continue;

    const lost = discarded || (isGone && (provisional || hidden || final || unpushed || uncommitted.length > 0));
    const isUnproven = work.lacking !== undefined;
    const comment = isUnproven ? comments.unproven(work, commit) : comments.done(work, commit);
    const mayBeBuiltOn = to === "review" && (isUnproven || !work.empty);
    const { held, unproven, updates, proposed } = outbox.contents;
    outbox.save({
      held: held.filter((each) => each !== work),
      updates: [...updates, lost ? { issue, to: "open", comment: null } : { issue, to, comment }],
      ...(!lost && isUnproven && { unproven: [...unproven, { ...work, head: commit, uncommitted: [], message: "" }] }),
      ...(!lost && mayBeBuiltOn && commit && { proposed: { ...proposed, [issue.id]: commit } }),
    });
  }
}

/** A person may take the final checks out of the work's own run. A later run that has none cannot vouch for the work. */
function passesFinalChecks(state: State, { runId }: HeldWork): boolean {
  const gate = finishGates(state).find(({ spec }) => spec.id === FINAL_CHECKS);
  return gate ? Boolean(gate.result?.holds && gate.result.passed) : runId === state.runId;
}

/** Reopens the issues that were closed since an earlier state, and closes those that were done in it. */
export function noteRollback(
  { state, snapshots }: Run,
  outbox: Outbox,
  issues: MirroredIssue[],
  then: State,
): MirroredIssue[] {
  const [now, wanted] = [byId(state.tasks), byId(then.tasks)];
  return issues.map((issue): MirroredIssue => {
    const earlier = wanted.get(issue.id);
    const isDone = issue.status === "done";
    // An issue that was done when the run first saw it is an earlier run's work.
    if (isDone === (earlier?.status === "done") || (!earlier && !now.get(issue.id)?.closed)) return issue;

    const others = <T extends HeldWork | Update>(list: T[]): T[] => list.filter((each) => each.issue.id !== issue.id);
    const [held, updates] = [others(outbox.contents.held), others(outbox.contents.updates)];
    if (isDone) {
      const wasTold = held.length + updates.length === outbox.contents.held.length + outbox.contents.updates.length;
      const comment = wasTold ? comments.rolledBack(state.runId, state.lastEventAt) : null;
      const { [issue.id]: _, ...proposed } = outbox.contents.proposed;
      outbox.save({
        held,
        unproven: others(outbox.contents.unproven),
        proposed,
        updates: [...updates, { issue, to: "open", reopens: true, comment }],
      });
    } else {
      const work = { head: then.files?.head ?? null, uncommitted: [], message: "" };
      outbox.save({
        held: [...held, { issue, ...work, ...outcome(state, earlier?.closed, snapshots.git.env) }],
        updates,
      });
    }
    return { ...issue, status: isDone ? "open" : "done" };
  });
}

/**
 * An issue goes to review, and is not closed, if it is unproven or awaits the merge of a pull request. Under
 * `--proof off`, the same holds if no file changed for it.
 */
function outcome(
  state: State,
  closing: Closing | null | undefined,
  env: NodeJS.ProcessEnv,
): Omit<HeldWork, "issue" | "message" | "head" | "uncommitted"> {
  const { runId, lastEventAt: at, settings, input } = state;
  const [note] = closingNotes(state, closing ? [closing] : []);
  const lacking = note?.isProven === false ? forOthers(note.remarks.join("\n"), state, env) : undefined;
  const empty = closing?.empty === true && !(needsProof(state) && note?.isProven);
  const to = empty || lacking !== undefined || settings.pullRequest ? "review" : "closed";
  const hidden = !empty && settings.hiddenChecks.length > 0;
  const final = !empty && settings.finalChecks.length > 0;
  const pushes = !empty && (settings.push || settings.pullRequest || Boolean(input.temporal));
  return { runId, at, to, empty, provisional: closing?.provisional ?? false, lacking, hidden, final, pushes };
}
