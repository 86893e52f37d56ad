// These functions are the part of the verdict and of the fold that a run with an objective needs.
import { endings } from "./endings.ts";
import type { JournalEvent } from "./events.ts";
import type { Evidence, Refusal, Verdict } from "./evidence.ts";
import { blockingChecks, describeChange, firstTreeOf, type Idea, METRIC, type Optimization } from "./objective.ts";
import { withoutTags } from "./signals.ts";
import { acceptedOf, isAccepted, type PastIteration, type State } from "./state.ts";
import { inert, oneLine } from "./text.ts";

const MOST_WITH_WORDS = 40;
const WORDS_LENGTH = 140;

/** An idea gets no second attempt: whatever is not kept is shelved, so that the next starts from the best files. */
export function verdictOnIdea(state: State, evidence: Evidence, verdict: Verdict): Verdict {
  const unexcused = blockingChecks(state, evidence.checks)
    .filter((command) => !verdict.refusals.some((refusal) => refusal.command === command))
    .map((command): Refusal => ({ cause: "regression", command, reason: `\`${command}\` fails` }));
  const refusals = [...verdict.refusals, ...unexcused];
  const idle = !verdict.changed;
  const denied = (idle && state.current?.reply?.denied) || [];
  const halt = denied.length > 0 ? endings.denied(denied) : evidence.signals.blocked ? endings.agentBlocked() : null;
  return { ...verdict, refusals, idle, shelve: idle || refusals.length > 0, promised: false, halt };
}

/** `before` and `state` are the whole run's states on either side of the event. */
export function optimizationAfter(before: State, state: State, event: JournalEvent): Optimization | undefined {
  const known = state.optimization;
  const score = event.type === "gate-checked" && event.gate === METRIC && event.result.score;
  if (score && score.iteration === null) {
    const { workPrint, tree } = acceptedOf(state).files;
    const { before: first, after: best, smallestGain, countedChecks } = score;
    const figures = { first, best, smallestGain, countedChecks, isFresh: true };
    return { ideas: [], misses: 0, ...known, ...figures, firstTree: firstTreeOf(state, tree), workPrint };
  }
  if (!known) return undefined;
  if (score) return { ...known, latest: score, smallestGain: known.smallestGain || score.smallestGain };
  const hadGivenUp = before.ending?.outcome === "stalled" || before.ending?.outcome === "checks-failed";
  if (event.type === "run-resumed" && hadGivenUp) return { ...known, misses: 0 };
  if (event.type === "rejection-undone") return withUndone(known, (iteration) => iteration === event.iteration);
  if (event.type === "rolled-back")
    return withUndone(known, (iteration) => typeof event.to === "number" && iteration > event.to, event.to === "undo");
  const ended = state.recent.filter(({ serial }) => serial > before.serial);
  return ended.reduce((optimization, past) => withIdea(optimization, past, state), known);
}

function withUndone(known: Optimization, isUndone: (iteration: number) => boolean, putsBack = false): Optimization {
  const ideas = known.ideas.map((idea): Idea => {
    if (idea.result === "kept" && isUndone(idea.iteration)) return { ...idea, result: "undone" };
    return idea.result === "undone" && putsBack ? { ...idea, result: "kept" } : idea;
  });
  return { ...known, ideas, misses: 0 };
}

function withIdea(known: Optimization, { number, reply, assessment }: PastIteration, state: State): Optimization {
  // An idea whose commit message was refused stays in the files, and is judged again with its next message.
  if (!assessment || assessment.evidence.messageRule) return known;
  const { evidence, verdict } = assessment;
  const score = known.latest?.iteration === number ? known.latest : undefined;
  const kept = isAccepted(verdict) && score;
  const said = evidence.signals.commit?.split("\n")[0] ?? withoutTags(reply?.message ?? "");
  const outcome = kept
    ? describeChange(kept.before, kept.after)
    : (verdict.refusals[0]?.reason ?? "it changed nothing");
  const idea: Idea = {
    iteration: number,
    result: kept ? "kept" : score?.isGain === false ? "dropped" : "failed",
    value: score?.after.value ?? null,
    words: { idea: oneLine(inert(said), WORDS_LENGTH), result: oneLine(outcome, WORDS_LENGTH) },
  };
  const ideas = [...known.ideas, idea].map(({ words, ...rest }, at, { length }) =>
    length - at > MOST_WITH_WORDS ? rest : { ...rest, words },
  );
  if (!kept) return { ...known, ideas, misses: known.misses + 1 };
  return { ...known, ideas, misses: 0, best: kept.after, workPrint: acceptedOf(state).files.workPrint, isFresh: false };
}
