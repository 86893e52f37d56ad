import { UsageError } from "./errors.ts";
import type { JournalEvent, Snapshot } from "./events.ts";
import { apply, fold } from "./fold.ts";
import { inLane } from "./lanes.ts";
import { keepsWorkLocal } from "./local-work.ts";
import { required, type State } from "./state.ts";

/** A span is what one call of the agent did to the files. Iteration 0 is the start of the run. */
export interface Span {
  /** The number is null for a call that failed, and so was no iteration. */
  iteration: number | null;
  before: Snapshot;
  /** This snapshot has the call's work, even if that was then shelved. */
  work: Snapshot;
  /** `after` has the files on the run's branch afterwards. For merged work, that is once its batch had landed. */
  after: Snapshot;
  /** The event at this index ended the span. */
  end: number;
  lane?: number;
  /** The span is no call, but a merge or the undoing of rejected work. */
  isByRunner?: true;
  /** If the work waited for approval, this pair also covers what earlier attempts left and what a merge changed. */
  approval?: Pick<Span, "before" | "work">;
}

/** A point is a state that a rollback can return to. */
export interface Point {
  files: Snapshot;
  state: State;
  /** The event at this index is the last before the point. */
  end: number;
}

export function timeline(events: readonly JournalEvent[]): Span[] {
  const spans: Span[] = [];
  let state: State | null = null;
  for (const [end, event] of events.entries()) {
    const previous: State | null = state;
    state = apply(state, event);
    if (event.type === "surveyed" && spans.length === 0) {
      spans.push({ iteration: 0, before: event.files, work: event.files, after: event.files, end });
    }
    if (event.type === "rejection-undone" || (event.type === "merge-ended" && event.result === "landed")) {
      const after = required(state.files, "snapshot");
      const landed = event.type === "merge-ended" ? event.iterations : [];
      for (const span of spans)
        if (span.iteration !== null && landed.includes(span.iteration)) Object.assign(span, { after, end });
      const before = required(previous?.files, "snapshot");
      spans.push({ iteration: null, before, work: after, after, end, isByRunner: true });
    }
    if (event.type === "iteration-landed" || event.type === "iteration-abandoned") {
      const { lane } = event;
      const seen = previous && lane !== undefined ? inLane(previous, lane) : previous;
      const { reply, assessment } = required(seen?.current, "iteration");
      const shelved = event.type === "iteration-landed" && event.shelf ? assessment?.evidence.files : null;
      spans.push({
        iteration: reply?.failure ? null : event.iteration,
        before: required(keepsWorkLocal(state) ? seen?.accepted?.files : seen?.files, "snapshot"),
        work: shelved ?? event.files,
        after: required(state.files, "snapshot"),
        end,
        ...(lane !== undefined && { lane }),
      });
    }
    const approval = state.held;
    const span =
      approval && approval !== previous?.held && spans.findLast(({ iteration }) => iteration === approval.iteration);
    if (approval && span) span.approval = { before: approval.before.files, work: approval.after };
  }
  return spans;
}

/** Returns an iteration's span, with the failed calls that led up to it, or else all that an approval of it keeps. */
export function spanOf(spans: Span[], iteration: number): Span {
  const index = spans.findIndex((each) => each.iteration === iteration);
  const span = spans[index];
  const first = spans.slice(0, index).findLastIndex((each) => each.iteration !== null || each.isByRunner) + 1;
  if (span)
    return { ...span, before: (span.lane === undefined && spans[first]?.before) || span.before, ...span.approval };
  const last = spans.length > 0 ? spans.reduce((most, each) => Math.max(most, each.iteration ?? 0), 0) : undefined;
  throw new UsageError(
    `This run has no finished iteration ${iteration}.`,
    last === undefined ? "It has not taken its first snapshot." : `Give a number from 0, the start, to ${last}.`,
  );
}

/** Returns the end of an iteration, or for `undo` the moment before the last rollback. */
export function pointOf(events: readonly JournalEvent[], to: number | "undo"): Point {
  const at = (files: Snapshot, end: number): Point => {
    refuseAcrossMerge(events.slice(end + 1));
    return { files, end, state: fold(events.slice(0, end + 1)) };
  };
  if (to !== "undo") {
    const { after, end } = spanOf(timeline(events), to);
    return at(after, end);
  }
  const index = events.findLastIndex(({ type }) => type === "rolled-back");
  const event = events[index];
  if (event?.type === "rolled-back") return at(event.saved, index - 1);
  throw new UsageError("This run has not been rolled back.", "There is nothing to undo.");
}

/** A rollback restores whole files, so it would also revert what a followed pull request has merged into them since. */
function refuseAcrossMerge(since: readonly JournalEvent[]): void {
  const moves = since.flatMap((event) => (event.type === "pull-request-changed" && event.move) || []);
  // A merge whose conflict was not resolved is taken back, which leaves the branch where it was.
  if (moves[0]?.from === moves.at(-1)?.to) return;
  throw new UsageError(
    "The pull request has taken in other people's commits since then, which this rollback could revert.",
    "Take one task out with `ralph rollback --task ID`, or use `git revert`.",
  );
}
