import { code, paragraphs } from "../../core/markdown.ts";
import { measureKey } from "../../core/measures.ts";
import { currentFigures, describeEstimate, formatNumber } from "../../core/objective.ts";
import { hasPendingWork } from "../../core/state.ts";
import { clip, oneLine, some } from "../../core/text.ts";
import { heldFiles } from "../../gates/metric/measuring-files.ts";
import { safe } from "./memory.ts";
import type { Brief } from "./section.ts";

/** Gives the objective, the best figure and the latest ideas that fit, with their results. */
export function objectiveSection({ state }: Brief, bytes: number): string {
  const { input, settings, lane, optimization } = state;
  if (!input.objective) return "";
  const { direction, measure } = input.objective;
  const [figures, held] = [currentFigures(state), heldFiles(state)];
  const facts = [
    `Make this figure ${direction === "minimize" ? "lower" : "higher"}: ${code(oneLine(measure.name, 60))}${measure.name === measure.command ? "" : `, from ${code(oneLine(measure.command, 200))}`}.`,
    figures && `The best so far is ${describeEstimate(figures.best)}.`,
    hasPendingWork(state) && "The files hold an idea that is not kept yet: finish that one, and add no other.",
    figures?.smallestGain && `A gain under about ${formatNumber(figures.smallestGain, 2)} is lost in the noise.`,
    (measure.atLeast ?? measure.atMost) !== null && `The bound is: ${measureKey(measure)}.`,
  ];
  const rules = [
    "Try exactly one idea, keep the behaviour the same, and name the idea in `<commit>`. Do not commit. Ralph then measures it, and keeps it only if the checks pass and the gain is real. Otherwise the files go back.",
    held.length > 0 &&
      `Do not change ${clip(some(held.map(code), 6), 200)}, and do not tailor the code to the measurement.`,
    lane !== null &&
      `Other agents try ideas at the same time. So that yours differs, rank the ${settings.lanes} most promising untried ideas, and take number ${lane}.`,
  ];
  const lead = paragraphs("## Your task", ...[facts, rules].map((lines) => lines.filter(Boolean).join(" ")));
  const heading =
    "These ideas have been tried, the newest first. Repeat none, unless a slip or a conflict failed it. The quotes are agents' words:";
  let room = bytes - Buffer.byteLength(paragraphs(lead, heading)) - 2;
  const ledger = (optimization?.ideas ?? []).toReversed().flatMap(({ iteration, result, words }) => {
    const line = words && `- ${iteration}, ${result}: ${code(safe(words.idea) || "no words")}; ${safe(words.result)}`;
    room -= Buffer.byteLength(line ?? "") + 1;
    return line && room >= 0 ? line : [];
  });
  return ledger.length > 0 ? paragraphs(lead, heading, ledger.join("\n")) : lead;
}
