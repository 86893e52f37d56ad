export interface Tokens {
  /** Without the cached ones. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
}

/** Null for a model that is not in the price list. */
export type Pricer = (model: string, tokens: Tokens) => number | null;

/** The list is large, so only an agent that needs it loads it. It is never fetched from the network. */
export async function loadPricer(): Promise<Pricer> {
  const { calcPrice } = await import("@pydantic/genai-prices");
  return (model, { input, cacheRead, cacheWrite, output }) => {
    const usage = {
      input_tokens: input + cacheRead + cacheWrite,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
      output_tokens: output,
    };
    return calcPrice(usage, model)?.total_price ?? null;
  };
}
