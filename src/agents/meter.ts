import { NO_USAGE, type Usage } from "../core/spend.ts";
import { allTokens, type Pricer, type Tokens } from "./prices.ts";

export interface Used {
  /** Null when the agent does not say. */
  model: string | null;
  tokens: Tokens;
}

export interface Request extends Used {
  /** The agent's own figure, if it gives one. */
  costUsd?: number;
  /** A subagent has a context of its own. */
  inSubagent?: boolean;
}

/** Longer requests cost more for each token, with some models. */
const SHORT_REQUEST_TOKENS = 100_000;

/** Adds up what one call uses, and tells of each change, so that a call that is killed still counts. */
export class Meter {
  /** The part of the call that the agent's own totals cover. */
  usage: Usage = NO_USAGE;
  #unreported: Usage = NO_USAGE;
  readonly #pricer: Pricer;
  readonly #tell: (usage: Usage) => void;

  constructor(pricer: Pricer, tell: (usage: Usage) => void) {
    this.#pricer = pricer;
    this.#tell = tell;
  }

  /** The whole call. */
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
    this.#tell(this.total);
  }

  /** The agent's totals for the whole call. They count only if some request was missed, since they price less well. */
  settle(totals: Used[]): void {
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
    this.#tell(this.total);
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
  #priceAsShortRequests({ model, tokens }: Used): number | null {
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
