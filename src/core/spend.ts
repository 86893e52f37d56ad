/** Usage is what one agent call has used so far. */
export interface Usage {
  /** The count covers input, cached input and output together. */
  tokens: number;
  /** The context is the largest of any one request. */
  contextTokens: number;
  costUsd: number | null;
  /** The cost comes from a price list, not from the agent. */
  estimated: boolean;
  /** A subscription pays, so the cost is only what the API would have charged. */
  subscription: boolean;
}

export interface Spend {
  tokens: number;
  /** The cost covers only the calls whose cost is known, and is null while there is none. */
  costUsd: number | null;
  /** The billed part of the cost is what no subscription paid. */
  billedUsd: number;
  estimatedCalls: number;
  unknownCalls: number;
  subscription: boolean;
}

const DEFAULT_COST_CAP_USD = 50;
export const NO_USAGE: Usage = { tokens: 0, contextTokens: 0, costUsd: null, estimated: false, subscription: false };
export const NO_SPEND: Spend = {
  tokens: 0,
  costUsd: null,
  billedUsd: 0,
  estimatedCalls: 0,
  unknownCalls: 0,
  subscription: false,
};

export function addUsage(spend: Spend, usage: Usage): Spend {
  const known = usage.costUsd !== null;
  // The sum is rounded, so that ten calls of $0.10 reach a cap of $1.
  const plusCost = (total: number): number => Math.round((total + (usage.costUsd ?? 0)) * 1e9) / 1e9;
  return {
    tokens: spend.tokens + usage.tokens,
    costUsd: known ? plusCost(spend.costUsd ?? 0) : spend.costUsd,
    billedUsd: usage.subscription ? spend.billedUsd : plusCost(spend.billedUsd),
    estimatedCalls: spend.estimatedCalls + Number(known && usage.estimated),
    unknownCalls: spend.unknownCalls + Number(!known),
    subscription: usage.tokens > 0 ? usage.subscription : spend.subscription,
  };
}

/** Returns the cap in force, or 0 for none. The default cap does not apply to a subscription. */
export function costCap(maxCostUsd: number | null, subscription: boolean): number {
  return maxCostUsd ?? (subscription ? 0 : DEFAULT_COST_CAP_USD);
}

/** Returns the cap, and what counts against it. One agent may be on a subscription and another not. */
export function costLimit(maxCostUsd: number | null, spend: Spend): { cap: number; used: number } {
  if (maxCostUsd !== null) return { cap: maxCostUsd, used: spend.costUsd ?? 0 };
  return { cap: costCap(null, spend.subscription && spend.billedUsd === 0), used: spend.billedUsd };
}
