import { closeSync, fstatSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { describeSpend } from "../../core/describe.ts";
import { describeFigures } from "../../core/describe-checks.ts";
import { MachineError } from "../../core/errors.ts";
import { specOf } from "../../core/gates.ts";
import { gateResultsIn } from "../../core/standard-gates.ts";
import { hasFailed } from "../../core/state.ts";
import { clip, count, duration } from "../../core/text.ts";
import type { StoredRun } from "../../store/runs.ts";
import { finalMessageOf, spendOf } from "./attempts.ts";
import type { AttemptRecord } from "./history.ts";
import type { Detail } from "./model.ts";

/** One attempt's details may take this many characters, unless the run has many attempts. */
export const ATTEMPT_BUDGET = 30_000;
const MOST_CHECKS = 10;
const LONGEST_OUTPUT = 4000;

/** The final message, the refusals and the checks' output each get a third of the `budget`. */
export function detailOf({ folder, state }: StoredRun, record: AttemptRecord, budget = ATTEMPT_BUDGET): Detail {
  const share = Math.ceil(budget / 3);
  const { evidence, verdict } = record.assessment ?? {};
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

  const said = fit(finalMessageOf(record), share);
  const reasons = fit(verdict?.refusals.map(({ reason }) => reason).join("\n") ?? "", share);
  const isRefused = verdict !== undefined && hasFailed(verdict);
  const checks = shown.map((check) => ({
    command: clip(check.command, 200),
    passed: check.passed,
    figures: [...describeFigures(check), howItRan(check)].join("; "),
    output: outputOf(check),
  }));
  const command = `ralph logs ${state.runId} ${record.iteration}`;
  const facts = factsOf(record, state);
  return { said, reasons: reasons ? reasons.split("\n") : [], isRefused, facts, checks, isCut, command };
}

function howItRan({ reused, timedOut, flaky, ms }: CheckResult): string {
  if (reused) return "on the same files";
  if (timedOut) return "timed out";
  return flaky ? "flaky" : duration(ms);
}

function factsOf(record: AttemptRecord, state: StoredRun["state"]): Detail["facts"] {
  const { agent, contextTokens, cutoff, assessment, landing, isQueued } = record;
  const spend = spendOf([record]);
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

/** Reads the end of a file in a run's folder. Returns null if it is gone, or if its path or a link leads elsewhere. */
export function tailOf(folder: string, name: string, bytes: number): { text: string; isCut: boolean } | null {
  let file: number | undefined;
  try {
    const path = realpathSync(join(folder, name));
    if (!path.startsWith(realpathSync(folder) + sep) || !statSync(path).isFile()) return null;
    file = openSync(path, "r");
    const start = Math.max(0, fstatSync(file).size - bytes);
    const buffer = Buffer.alloc(bytes);
    const text = buffer.toString("utf8", 0, readSync(file, buffer, 0, bytes, start));
    return start === 0 ? { text, isCut: false } : { text: text.replace(/^.*\n(?=.)/, ""), isCut: true };
  } catch (error) {
    if (MachineError.describe(error) === null) throw error;
    return null;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
