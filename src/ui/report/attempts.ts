import { withoutPromises, withoutTags } from "../../core/signals.ts";
import { addUsage, NO_SPEND, type Spend } from "../../core/spend.ts";
import { hasFailed, type State } from "../../core/state.ts";
import { dollars } from "../../core/text.ts";
import type { AttemptRecord } from "./history.ts";
import type { Attempt, DiffSource } from "./model.ts";
import type { Result } from "./words.ts";

export function attemptOf(record: AttemptRecord, state: State): Attempt {
  const { key, iteration, lane, startedAt, endedAt, rolledBack } = record;
  const [result, note] = resultOf(record, state);
  const command = `ralph diff ${state.runId} ${iteration}`;
  const diff: DiffSource | null = record.hasSnapshot ? { subject: `attempt ${key}`, title: "Changes", command } : null;
  const cost = shortCost(spendOf([record]));
  return { key, iteration, lane, startedAt, endedAt, rolledBack, result, note, cost, diff };
}

function resultOf(record: AttemptRecord, { held }: State): [Result, string] {
  const { reply, assessment, landing, rejection } = record;
  if (reply?.failure) return ["failed", reply.failure.message];
  if (!assessment || !landing)
    return record.endedAt === null ? ["running", ""] : ["interrupted", "It stopped before its work had landed."];
  const { verdict, evidence } = assessment;
  const hold = held?.iteration === record.iteration ? held : null;
  if (rejection !== null || hold?.rejection) return ["rejected", rejection ?? hold?.rejection?.text ?? ""];
  if (verdict.refusals[0]) return [hasFailed(verdict) ? "refused" : "sent-back", verdict.refusals[0].reason];
  if (evidence.signals.question) return ["asked", evidence.signals.question];
  if (verdict.block?.cause === "signal") return ["gave-up", finalMessageOf(record)];
  if (verdict.idle) return ["idle", "Nothing new in the files."];
  const said = withoutTags(reply?.message ?? "").replace(/<\/?no-test>/g, "");
  return [record.isQueued ? "queued" : hold ? "held" : "accepted", said];
}

export function finalMessageOf({ reply }: AttemptRecord): string {
  return withoutPromises(reply?.message ?? "").trim();
}

export function spendOf(records: AttemptRecord[]): Spend {
  return records.flatMap(({ usages }) => usages).reduce(addUsage, NO_SPEND);
}

/** Returns an empty text if no cost is known. It marks an estimate or a partial total as such. */
export function shortCost({ costUsd, estimatedCalls, unknownCalls }: Spend): string {
  if (costUsd === null) return "";
  return `${estimatedCalls > 0 ? "about " : ""}${dollars(costUsd)}${unknownCalls > 0 ? " + unknown" : ""}`;
}
