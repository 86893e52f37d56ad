import type { AgentInfo } from "../../core/events.ts";
import type { Settings } from "../../core/settings.ts";
import { costCap } from "../../core/spend.ts";
import { count, dollars, duration } from "../../core/text.ts";
import type { Findings } from "./findings.ts";

export interface Payer extends AgentInfo {
  /** This is null if only a call could tell whether a subscription pays. */
  subscription: boolean | null;
}

export interface CostCeiling {
  /** The run stops at this cost. It is null when the cap is lifted, or applies to none of the agents. */
  capUsd: number | null;
  /** This many calls may be under way when the cap is reached, and so exceed it. */
  callsInFlight: number;
  uncapped: string[];
}

/** Reports the most that the run can cost, and the agents whose cost has no ceiling. */
export function reportCost(findings: Findings, settings: Settings, payers: Payer[]): CostCeiling {
  const { maxCostUsd, lanes } = settings;
  const cap = costCap(maxCostUsd, false);
  const isDefault = maxCostUsd === null;
  const capped = payers.filter((each) => each.reportsCost && costCap(maxCostUsd, each.subscription === true) > 0);
  const uncapped = payers.filter((each) => !capped.includes(each));
  const limits = otherLimits(settings);
  const lanesNote = lanes > 1 ? ", one for each lane" : "";
  const overshoot = `plus ${count(lanes, "call")} in flight when that is reached${lanesNote}`;

  if (capped.length > 0) {
    const whose = uncapped.length > 0 ? ` for ${capped.map(({ label }) => label).join(" and ")}` : "";
    const lines = [
      `At most ${dollars(cap)}${whose}, ${overshoot}.`,
      "That counts what the agent reports, or else list prices. A model with neither is not counted.",
      isDefault &&
        capped.some(({ subscription }) => subscription === null) &&
        "If a subscription pays, this default cap does not apply. One set with --max-cost does.",
      !isDefault &&
        capped.some(({ subscription }) => subscription) &&
        "What a subscription pays for counts too, at the API's prices.",
    ];
    findings.add("cost", "note", lines.filter(Boolean).join("\n"));
  }
  for (const { label, reportsCost } of uncapped) {
    if (!reportsCost) {
      const text = `There is no ceiling in dollars for ${label}, which reports no cost. ${limits}`;
      findings.add("cost", "advice", text, "Set --max-iterations to what you can afford, or a limit at its provider.");
    } else if (isDefault) {
      const text = `A subscription pays for ${label}, so the default cap does not apply, and the run can use up your plan's allowance. ${limits}\nExtra usage that the agent reports as billed stops it at ${dollars(cap)}, ${overshoot}.`;
      findings.add("cost", "note", text, "To cap it, at the API's prices, add --max-cost USD.");
    } else {
      const text = `There is no ceiling in dollars: --max-cost 0 lifts the cap. ${limits}`;
      findings.add("cost", "advice", text, "Set --max-cost to the most that you would pay.");
    }
  }
  return { capUsd: capped.length > 0 ? cap : null, callsInFlight: lanes, uncapped: uncapped.map(({ label }) => label) };
}

function otherLimits({ maxIterations, maxTimeMs, maxTokens }: Settings): string {
  const limits = [
    maxIterations > 0 && count(maxIterations, "iteration"),
    maxTimeMs > 0 && duration(maxTimeMs),
    maxTokens > 0 && count(maxTokens, "token"),
  ].filter(Boolean);
  return limits.length > 0 ? `The run ends after ${limits.join(" or ")}.` : "No other limit ends the run.";
}
