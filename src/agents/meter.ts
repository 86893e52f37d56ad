import { NO_USAGE, type Usage } from "../core/spend.ts";
import { allTokens, type Pricer, type Tokens } from "./prices.ts";

export interface ModelUsage {
  model: string | null;
  tokens: Tokens;
}

export interface Request extends ModelUsage {
  costUsd?: number;
  inSubagent?: boolean;
}

/** With some models, a longer request costs more for each token. */
const SHORT_REQUEST_TOKENS = 100_000;

/** Adds up what one call uses, and reports each change, so that a call that is killed still counts. */
export class Meter {
  /** The agent's own totals cover only this part of the call. */
  usage: Usage = NO_USAGE;
  #unreported: Usage = NO_USAGE;
  readonly #pricer: Pricer;
  readonly #onUsage: (usage: Usage) => void;

  constructor(pricer: Pricer, onUsage: (usage: Usage) => void) {
    this.#pricer = pricer;
    this.#onUsage = onUsage;
  }

  get total(): Usage {
    const [own, more] = [this.usage, this.#unreported];
    return {
      ...own,
      tokens: own.tokens + more.tokens,
      costUsd: more.costUsd === null ? own.costUsd : (own.costUsd ?? 0) + more.costUsd,
      estimated: own.estimated || more.estimated || (more.costUsd !== null && own.costUsd === null),
    };
  }

  addRequest(request: Request): void {
    this.set(this.#plus(this.usage, request));
  }

  /** Counts a request of a subagent that the agent leaves out of its own totals. */
  addUnreported(request: Request): void {
    this.#unreported = this.#plus(this.#unreported, request);
    this.#onUsage(this.total);
  }

  /** Uses the agent's totals for the call only if some request was missed, since totals are priced less exactly. */
  applyTotals(totals: ModelUsage[]): void {
    const tokens = sum(totals.map((used) => allTokens(used.tokens)));
    if (tokens <= this.usage.tokens) return;
    const costs = totals.flatMap((used) => this.#priceAsShortRequests(used) ?? []);
    this.set({
      tokens,
      ...(costs.length > 0 && { costUsd: Math.max(sum(costs), this.usage.costUsd ?? 0), estimated: true }),
    });
  }

  set(change: Partial<Usage>): void {
    this.usage = { ...this.usage, ...change };
    this.#onUsage(this.total);
  }

  #plus(usage: Usage, { model, tokens, costUsd: reported, inSubagent }: Request): Usage {
    const cost = reported ?? (model ? this.#pricer(model, tokens) : null);
    return {
      ...usage,
      tokens: usage.tokens + allTokens(tokens),
      contextTokens: Math.max(usage.contextTokens, inSubagent ? 0 : allTokens(tokens) - tokens.output),
      costUsd: cost === null ? usage.costUsd : (usage.costUsd ?? 0) + cost,
      estimated: usage.estimated || reported === undefined,
    };
  }

  /** Priced as one request, a total would always pay the rate for long ones. */
  #priceAsShortRequests({ model, tokens }: ModelUsage): number | null {
    const requests = Math.ceil(allTokens(tokens) / SHORT_REQUEST_TOKENS);
    if (!model || requests === 0) return null;
    const share = (kind: keyof Tokens): number => Math.round(tokens[kind] / requests);
    const each = { input: share("input"), cacheRead: share("cacheRead"), cacheWrite: share("cacheWrite") };
    const cost = this.#pricer(model, { ...each, output: share("output") });
    return cost === null ? null : cost * requests;
  }
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
