/**
 * Rows that give each factor a level, such that every two levels meet in some row, unless they `clash`. `factors` has
 * the names of each factor's levels, which must all differ. The same seed gives the same rows.
 */
export function coveringRows(factors, clash, seed) {
  const shuffled = shuffler(seed);
  const pairs = factors.flatMap((levels, at) =>
    levels.flatMap((one) => factors.slice(at + 1).flatMap((others) => others.map((other) => [one, other]))),
  );
  const unmet = new Map(shuffled(pairs.filter((pair) => !clash(pair))).map((pair) => [keyOf(pair), pair]));
  const gain = (row, level) => row.filter((other) => unmet.has(keyOf([level, other]))).length;

  function* completions(row, unset) {
    if (unset.length === 0) return yield row;
    const fitting = (levels) => levels.filter((level) => !clash([...row, level]));
    // A factor that the row has narrowed comes next, so that a dead end shows before the free factors are tried.
    const next = unset.find((levels) => fitting(levels).length < levels.length) ?? unset[0];
    const rest = unset.filter((levels) => levels !== next);
    for (const level of shuffled(fitting(next)).sort((one, other) => gain(row, other) - gain(row, one)))
      yield* completions([...row, level], rest);
  }

  const rows = [];
  for (const pair of unmet.values()) {
    const [row] = completions(pair, shuffled(factors.filter((each) => !each.some((level) => pair.includes(level)))));
    // A clash of three leaves no row for this pair, when the third's factor has no other level.
    if (!row) continue;
    for (const one of row) for (const other of row) unmet.delete(keyOf([one, other]));
    rows.push(factors.flat().filter((level) => row.includes(level)));
  }
  return rows;
}

const keyOf = (pair) => pair.toSorted().join("\n");

function shuffler(seed) {
  let state = seed;
  const next = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state;
  };
  return (items) =>
    items
      .map((item) => ({ item, rank: next() }))
      .sort((one, other) => one.rank - other.rank)
      .map(({ item }) => item);
}
