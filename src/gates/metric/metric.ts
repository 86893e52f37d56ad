import type { GateResult } from "../../core/gates.ts";
import {
  currentFigures,
  describeChange,
  describeEstimate,
  firstTreeOf,
  formatNumber,
  METRIC,
  type Score,
} from "../../core/objective.ts";
import { objectiveOf } from "../../core/objective-schedule.ts";
import { acceptedOf, required } from "../../core/state.ts";
import { count, oneLine } from "../../core/text.ts";
import type { Gate, GateContext } from "../gate.ts";
import { addedSuppressions, changedCommand, countedChecks } from "./measuring-files.ts";

/** Keeps an idea only if it makes a real gain. Between iterations, it measures the first and the best files afresh. */
export const metric: Gate = {
  async beforeChecks(context, work) {
    if (!context.state.input.objective) return [];
    return [...(await changedCommand(context, work)), ...(await addedSuppressions(context, work))];
  },
  step: {
    spec: ({ input }) => (input.objective ? { id: METRIC, phase: "attempt", label: "The measurement" } : null),
    async run(context) {
      const { current, lane } = context.state;
      if (!current) return measureRun(context);
      // A lane's idea is measured at its merge, so that no two measurements overlap, and on top of the other winners.
      if (lane !== null) return { passed: true, reason: "", headline: null };
      return measureIdea(context, current.number, required(current.examined, "evidence").files.tree);
    },
  },
};

/** The command gave no number for this tree. */
class Unmeasured extends Error {
  readonly tree: string;

  constructor(tree: string, message: string) {
    super(message);
    this.tree = tree;
  }
}

/**
 * Each sample has a new copy of its tree. So the two sides are measured alike, and no sample can gain from a cache or a
 * build that another left behind.
 */
function samplerFor({ state, measureTree }: GateContext): (tree: string) => Promise<number> {
  const { measure, direction } = objectiveOf(state);
  let taken = 0;
  return async (tree) => {
    const result = await measureTree({ ...measure, atLeast: null, atMost: null }, tree, { isQuiet: taken++ > 0 });
    const value = result.measure?.value ?? null;
    // A failing command explains a count of faults, but not a count of what is wanted.
    if (value !== null && result.passed && (result.exitCode === 0 || direction === "minimize")) return value;
    throw new Unmeasured(tree, oneLine(result.excerpt, 400));
  };
}

/** Compares a tree with the accepted files. */
export async function measureIdea(context: GateContext, iteration: number, tree: string): Promise<GateResult> {
  const { compare, estimate, smallestGain } = await import("./statistics.ts");
  const { state } = context;
  const { direction, measure } = objectiveOf(state);
  const best = acceptedOf(state).files.tree;
  const known = currentFigures(state);
  const steadyAt = known?.smallestGain === 0 && measure.reading.kind !== "time" ? known.best.value : null;
  const sample = samplerFor(context);
  try {
    const { isGain, pairs } = await compare((side) => sample(side === "best" ? best : tree), { direction, steadyAt });
    const [before, after] = [pairs.map(([value]) => value), pairs.map(([, value]) => value)];
    // A number that seemed steady may have varied by now, or the idea may have made it vary.
    const noise = smallestGain([...before, steadyAt ?? []].flat()) || (isGain ? smallestGain(after) : 0);
    const score: Score = { iteration, before: estimate(before), after: estimate(after), isGain, smallestGain: noise };
    const change = `${describeChange(score.before, score.after)}, in ${count(pairs.length, "pair")} of measurements`;
    if (!isGain) return { passed: false, reason: `no real gain: ${change}`, headline: null, score };
    if (await breaksHiddenCheck(context, best, tree))
      return { passed: false, reason: "it breaks a hidden check, which you cannot see", headline: null, score };
    const findings: GateResult["findings"] = [{ task: null, by: "measurement", result: "proves", text: change }];
    return { passed: true, reason: "", headline: `A real gain: ${change}`, score, findings };
  } catch (error) {
    if (!(error instanceof Unmeasured)) throw error;
    const subject = error.tree === tree ? "the idea" : "the best state";
    return { passed: false, reason: `${subject} gave no figure. ${error.message}`, headline: null };
  }
}

/** No later idea could undo a wrong gain, since that would be a loss, so a winner faces the hidden checks at once. */
async function breaksHiddenCheck({ state, checkTree }: GateContext, best: string, tree: string): Promise<boolean> {
  for (const command of state.settings.hiddenChecks)
    if (!(await checkTree(command, tree)).passed && (await checkTree(command, best)).passed) return true;
  return false;
}

async function measureRun(context: GateContext): Promise<GateResult> {
  const { estimate, SAMPLES, smallestGain } = await import("./statistics.ts");
  const { state } = context;
  const { files } = acceptedOf(state);
  const firstTree = firstTreeOf(state, files.tree);
  const known = currentFigures(state);
  const sample = samplerFor(context);
  const [first, last]: [number[], number[]] = [[], []];
  const addRound = async (): Promise<void> => {
    if (firstTree !== files.tree) first.push(await sample(firstTree));
    last.push(await sample(files.tree));
  };
  try {
    // The first sample only warms the machine's caches.
    if (!known) await sample(files.tree);
    await addRound();
    const isSteady =
      known?.smallestGain === 0 && last[0] === known.best.value && (first[0] ?? last[0]) === known.first.value;
    while (!isSteady && last.length < SAMPLES) await addRound();
  } catch (error) {
    if (!(error instanceof Unmeasured)) throw error;
    const reason = `The ${error.tree === files.tree ? "accepted" : "first"} files gave no figure in a scratch copy. ${error.message}`;
    const next = "mend that, then ralph resume; or name a [[measure]], whose pattern or count reads any output";
    return { passed: false, reason, headline: null, halt: { outcome: "blocked", reason, next } };
  }
  const [before, after] = [estimate(first.length > 0 ? first : last), estimate(last)];
  const noise = smallestGain(last) || smallestGain(first);
  const share = after.value === 0 ? "" : ` (${formatNumber((100 * noise) / Math.abs(after.value), 2)}%)`;
  const sight =
    noise === 0
      ? "It is steady, so any gain can be seen"
      : `It is noisy: a gain of about ${formatNumber(noise, 2)}${share} can be seen, and a smaller one may be missed`;
  const headline = known ? null : `The figure is ${describeEstimate(after)}. ${sight}`;
  const counted = noise === 0 ? await countedChecks(context) : [];
  const score: Score = { iteration: null, before, after, smallestGain: noise, countedChecks: counted };
  return { passed: true, reason: "", headline, score };
}
