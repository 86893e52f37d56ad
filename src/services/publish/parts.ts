import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import type { Ending } from "../../core/events.ts";
import type { State } from "../../core/state.ts";
import { count } from "../../core/text.ts";
import { isUndelivered } from "../../core/undelivered.ts";
import { LONGEST } from "../github/api.ts";
import { descriptionOf, type Subject } from "./description.ts";

const PART = /<!-- ralph (\S+) -->.*?<!-- end of ralph \1 -->/gs;
/** GitHub's editor saves a description with CRLF. */
const LISTS = /^### .*\r?\n\r?\n(?:- .*\r?\n)+\r?\n/gm;

/**
 * Returns a pull request's description, with a part for each run on its branch. A rollback, or the latest run's checks,
 * can change what an earlier part should say and close, so every part is written again.
 */
export function withParts(body: string, earlier: State[], latest: Omit<Subject, "later" | "inherited">): string {
  const runs = [...earlier, latest.state];
  const subjects = runs.map(
    (state, at): Subject => ({
      ...latest,
      ...(state !== latest.state && { state, ending: shortEnding(state), isPushed: true }),
      later: runs.slice(at + 1),
      inherited: new Set(runs.slice(0, at).flatMap(({ tasks }) => tasks.flatMap((task) => task.closed?.task ?? []))),
    }),
  );
  return shortened(subjects.reduce(withPart, body));
}

/** Leaves the lists out of one part after another, the oldest first, until GitHub takes the text. `Closes` lines stay. */
function shortened(body: string): string {
  let excess = body.length - LONGEST.body;
  const fitted = body.replace(PART, (part) => {
    const short = excess > 0 ? part.replace(LISTS, "") : part;
    excess -= part.length - short.length;
    return short;
  });
  if (excess <= 0) return fitted;
  throw new UsageError(
    `Its description would have more than the ${count(LONGEST.body, "character")} that GitHub takes.`,
    "Shorten the description on GitHub.",
  );
}

/** Returns an earlier run's ending without what it said of pushes and trackers, which is out of date. */
function shortEnding(state: State): Ending {
  if (isUndelivered(state.ending)) return endings.complete(state);
  const { outcome, reason } = state.ending ?? { outcome: "cancelled", reason: "The run was interrupted." };
  return { outcome, reason: reason.replace(/\n.*/s, ""), next: "" };
}

function marksOf({ runId }: State): [string, string] {
  return [`<!-- ralph ${runId} -->`, `<!-- end of ralph ${runId} -->`];
}

export function hasPart({ body }: { body?: string | null | undefined }, state: State): boolean {
  return body?.includes(marksOf(state)[0]) ?? false;
}

/** Adds or replaces one run's part, and keeps what people wrote around it. */
function withPart(body: string, subject: Subject): string {
  const [opening, closing] = marksOf(subject.state);
  const part = [opening, descriptionOf(subject), closing].join("\n\n");
  const [start, end] = [body.indexOf(opening), body.lastIndexOf(closing)];
  if (start < 0 || end < start) return `${body}\n\n${part}`.trim();
  return body.slice(0, start) + part + body.slice(end + closing.length);
}
