// A lesson is a note that an agent leaves for all later iterations and runs. `store/lessons.ts` keeps it between runs.
import type { PastIteration, State } from "./state.ts";
import { collapse } from "./text.ts";

export interface Lesson {
  /** The text is one line. */
  text: string;
  /** The run, the iteration and its task are where the lesson first came from. */
  runId: string;
  iteration: number;
  task: string | null;
  /** An agent last gave the lesson at this time, in milliseconds since 1970. */
  at: number;
}

/** The state has room for more lessons than a prompt has. */
export const MOST_IN_RUN = 40;

/** Two lessons have the same key if they differ only in case, spacing, quotes or the punctuation after words. */
export function lessonKey(text: string): string {
  const bare = text.normalize("NFKC").replace(/["'`*‘’“”]|[.,;:!]+(?=\s|$)|[。、]/g, "");
  return collapse(bare).toLowerCase();
}

/** Adds the lessons of an iteration that has ended to the run's, which have the newest first. */
export function withLessons(state: State, { number, assessment }: Omit<PastIteration, "serial">): Lesson[] | undefined {
  const texts = assessment?.evidence.signals.lessons;
  // What an agent has learnt from a stranger's code must not reach later runs, which have no sandbox.
  if (!assessment || !texts || state.input.pullRequest?.isStrangers) return state.lessons;
  const { refusals, idle } = assessment.verdict;
  // The guard looks at a lane's work again at the merge, and the iteration then ends once more.
  const awaitsMerge = state.lane !== null && refusals.length === 0 && !idle;
  if (awaitsMerge || refusals.some(({ cause }) => cause === "guard")) return state.lessons;
  const source = { runId: state.runId, iteration: number, task: assessment.evidence.claims.subject };
  // An agent that has found a hidden check must not pass it on. A blank in its place would tell later agents as much.
  const harmless = texts.filter((text) => !state.settings.hiddenChecks.some((each) => text.includes(collapse(each))));
  return harmless.reduceRight((lessons, text) => {
    const key = lessonKey(text);
    const known = lessons.find((each) => lessonKey(each.text) === key);
    const lesson = { text, ...source, ...known, at: state.lastEventAt };
    return [lesson, ...lessons.filter((each) => each !== known)].slice(0, MOST_IN_RUN);
  }, state.lessons ?? []);
}
