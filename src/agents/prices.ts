export interface Tokens {
  /** The input does not include the cached tokens. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** Corrects the counts of an agent that includes the cached tokens in its input. */
export function splitCached(counted: Tokens): Tokens {
  return { ...counted, input: Math.max(0, counted.input - counted.cacheRead - counted.cacheWrite) };
}

export function allTokens({ input, cacheRead, cacheWrite, output }: Tokens): number {
  return input + cacheRead + cacheWrite + output;
}

/** A model that is newer than the list is priced as the last of its family: a rough cost still counts towards the cap. */
const FALLBACK_MODELS: [family: RegExp, model: string][] = [
  [/^claude-haiku/, "claude-haiku-5-5"],
  [/^claude-sonnet/, "claude-sonnet-5-5"],
  [/^claude-opus/, "claude-opus-5-5"],
  [/^claude-/, "claude-fable-5-1"],
  [/^gpt-\d.*-luna/, "gpt-6-luna"],
  [/^gpt-\d.*-terra/, "gpt-5.6-terra"],
  [/^gpt-\d.*-sol/, "gpt-6.1-sol"],
  [/^gpt-\d/, "gpt-6-astra"],
  [/^gemini-.*flash-lite/, "gemini-3.5-flash-lite"],
  [/^gemini-.*flash/, "gemini-3.8-flash"],
  [/^gemini-/, "gemini-3.1-pro-preview"],
];

/** Returns null for a model that resembles none in the price list. */
export type Pricer = (model: string, tokens: Tokens) => number | null;

/** The list is large, so the command reads it only when there are tokens to price. It is never fetched from the network. */
export async function loadPricer(): Promise<Pricer> {
  const prices = await import("@pydantic/genai-prices");
  return (model, { input, cacheRead, cacheWrite, output }) => {
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      output_tokens: output,
    };
    const fallback = FALLBACK_MODELS.find(([family]) => family.test(model))?.[1];
    return (
      (prices.calcPrice(usage, model) ?? (fallback ? prices.calcPrice(usage, fallback) : null))?.total_price ?? null
    );
  };
}
