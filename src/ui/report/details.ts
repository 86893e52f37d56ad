import type { CheckResult } from "../../core/checks.ts";
import { describeSpend } from "../../core/describe.ts";
import { describeFigures } from "../../core/figures.ts";
import { specOf } from "../../core/gates.ts";
import { gateResultsIn } from "../../core/standard-gates.ts";
import { clip, count, duration } from "../../core/text.ts";
import { baseOf, type Span, spanOf, timeline } from "../../core/timeline.ts";
import type { StoredRun } from "../../store/runs.ts";
import { accountOf } from "./attempts.ts";
import { type Pair, readDiffs } from "./diffs.ts";
import type { Entry } from "./history.ts";
import type { Detail, Diff } from "./model.ts";
import { tailOf } from "./own-file.ts";

type Source = Pick<StoredRun, "folder" | "events" | "state">;

/** The characters that one attempt may take, unless there are many. */
export const FULL_ROOM = 60_000;
const RUN_ROOM = 150_000;
const MOST_CHECKS = 10;
const LONGEST_OUTPUT = 4000;

/** For each entry, in order, and each within about `room` characters. */
export async function detailsOf(run: Source, entries: Entry[], room: number): Promise<Detail[]> {
  const spans = timeline(run.events);
  const pairs = entries.map((entry) => treesOf(entry, spans));
  const diffs = await readDiffs(run.state.input.root, pairs, room / 2);
  return entries.map((entry, at) => detailOf(run, entry, diffs[at] ?? null, Math.floor(room / 6)));
}

/** What `ralph diff ITERATION` compares. Null for a call that failed, or an iteration that is not over. */
function treesOf({ iteration, reply }: Entry, spans: Span[]): Pair | null {
  if (reply?.failure || !spans.some((span) => span.iteration === iteration)) return null;
  const { before, work } = spanOf(spans, iteration);
  return { from: before.tree, to: work.tree };
}

/** What `ralph diff` shows. Null before the first snapshot. */
export async function changesOf({ events, state: { input, files } }: Source): Promise<Diff | null> {
  const base = baseOf(events);
  const trees = base && files && { from: base.tree, to: files.tree };
  const [diff = null] = await readDiffs(input.root, [trees], RUN_ROOM);
  return diff;
}

/** The account, the reasons and the checks' output each get a `share`. */
function detailOf({ folder, state }: Source, entry: Entry, diff: Diff | null, share: number): Detail {
  const { evidence, verdict } = entry.assessment ?? {};
  const results = [...(evidence?.hook ? [evidence.hook] : []), ...(evidence?.checks ?? [])];
  const shown = results.toSorted((a, b) => Number(a.passed) - Number(b.passed)).slice(0, MOST_CHECKS);
  let isCut = shown.length < results.length;
  const fit = (text: string, most: number): string => {
    isCut ||= text.length > most;
    return clip(text, Math.max(1, most));
  };
  const outputOf = (check: CheckResult): string => {
    const most = Math.min(LONGEST_OUTPUT, Math.ceil(share / shown.length));
    const log = check.reused ? null : tailOf(folder, check.log, most);
    isCut ||= log?.isCut === true;
    // The end of a long log may well not say what failed.
    return check.excerpt && (!log || log.isCut) ? fit(check.excerpt, most) : (log?.text.trimEnd() ?? "");
  };

  const said = fit(accountOf(entry), share);
  const reasons = fit(verdict?.refusals.map(({ reason }) => reason).join("\n") ?? "", share);
  const checks = shown.map((check) => ({
    command: clip(check.command, 200),
    passed: check.passed,
    figures: [...describeFigures(check), howItRan(check)].join("; "),
    output: outputOf(check),
  }));
  const which = `${state.runId} ${entry.iteration}`;
  const commands = { logs: `ralph logs ${which}`, diff: `ralph diff ${which}` };
  return {
    said,
    reasons: reasons ? reasons.split("\n") : [],
    facts: factsOf(entry, state),
    checks,
    diff,
    isCut,
    commands,
  };
}

function howItRan({ reused, timedOut, flaky, ms }: CheckResult): string {
  if (reused) return "on the same files";
  if (timedOut) return "timed out";
  return flaky ? "flaky" : duration(ms);
}

function factsOf(entry: Entry, state: Source["state"]): Detail["facts"] {
  const { agent, spend, contextTokens, cutoff, assessment, landing, isQueued } = entry;
  const gates = Object.entries(gateResultsIn(assessment?.evidence ?? {})).map(([id, { passed, summary }]) => {
    return [specOf(state, id)?.label ?? id, passed && (summary ?? "passed")] as const;
  });
  const facts = {
    Agent: agent && clip(agent, 100),
    Spent: (spend.costUsd !== null || spend.unknownCalls > 0) && describeSpend(spend),
    Context: contextTokens > 0 && count(contextTokens, "token"),
    "Cut off by": cutoff,
    ...Object.fromEntries(gates),
    Commit: !isQueued && landing?.commit?.slice(0, 7),
    "Shelved on": landing?.shelf,
  };
  return Object.entries(facts).flatMap(([label, text]) => (text ? [[label, text]] : []));
}
