import { UsageError } from "./errors.ts";
import type { JournalEvent, Snapshot } from "./events.ts";
import { apply } from "./fold.ts";
import { required, type State } from "./state.ts";

/** What one iteration did to the files. Number 0 is the start of the run. */
export interface Span {
  iteration: number;
  before: Snapshot;
  /** With its work, even if that was then shelved. */
  work: Snapshot;
  after: Snapshot;
  /** The run's state once it was over. */
  state: State;
}

export function timeline(events: readonly JournalEvent[]): Span[] {
  const spans: Span[] = [];
  let state: State | null = null;
  let before: Snapshot | null = null;
  for (const event of events) {
    const previous: State | null = state;
    state = apply(state, event);
    if (event.type === "surveyed" && spans.length === 0) {
      spans.push({ iteration: 0, before: event.files, work: event.files, after: event.files, state });
    }
    // A call that failed is part of the iteration that follows it.
    if (event.type === "iteration-started") before ??= state.files;
    const isOver =
      event.type === "iteration-landed" ||
      (event.type === "iteration-abandoned" && state.iterations === event.iteration);
    if (!isOver) continue;
    const shelved =
      event.type === "iteration-landed" && event.shelf ? previous?.current?.assessment?.evidence.files : null;
    const { iteration, files } = event;
    spans.push({ iteration, before: required(before, "snapshot"), work: shelved ?? files, after: files, state });
    before = null;
  }
  return spans;
}

export function spanOf(spans: Span[], iteration: number): Span {
  const span = spans.find((each) => each.iteration === iteration);
  if (span) return span;
  const last = spans.at(-1)?.iteration;
  throw new UsageError(
    `This run has no finished iteration ${iteration}.`,
    last === undefined ? "It has not taken its first snapshot." : `Give a number from 0, the start, to ${last}.`,
  );
}
