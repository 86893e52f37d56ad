/** An iteration reads the list as it is, as the run left it, and as it is about to be. */
const SIZE = 3;

/** Keeps the values that were last used. Its callers compare whole inputs, so no value can be stale. */
export class Recent<T> {
  #values: T[] = [];

  /** Returns the value that `fits`, or else one that `make` builds, perhaps from the others. The newest comes first. */
  get(fits: (value: T) => boolean, make: (others: readonly T[]) => T): T {
    const found = this.#values.find(fits) ?? make(this.#values);
    this.#values = [found, ...this.#values.filter((value) => value !== found)].slice(0, SIZE);
    return found;
  }
}

/** Makes a pure function answer at once if it is given the very same arguments as in a recent call. */
export function withRecentResults<Args extends unknown[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  const calls = new Recent<{ args: Args; result: Result }>();
  return (...args) =>
    calls.get(
      (call) => call.args.every((arg, at) => arg === args[at]),
      () => ({ args, result: compute(...args) }),
    ).result;
}

/** Returns a function that maps a list, and keeps its last result for each item that is in the same place and `context`. */
export function incrementalMap<Item, Result, Context = void>(
  convert: (item: Item, at: number, context: Context) => Result,
): (items: readonly Item[], context: Context) => Result[] {
  let last: { items: readonly Item[]; context: Context; results: Result[] } | undefined;
  return (items, context) => {
    const earlier = last?.context === context ? last : undefined;
    const results = items.map((item, at) =>
      earlier?.items[at] === item ? (earlier.results[at] as Result) : convert(item, at, context),
    );
    last = { items, context, results };
    return results;
  };
}
