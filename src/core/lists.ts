/** Works like `Map.groupBy`, which Node 20 lacks. An item with no key is left out. */
export function groupBy<T, Key>(items: Iterable<T>, keyOf: (item: T) => Key | null): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key === null) continue;
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Returns `list` itself if `more` adds nothing, so that states can share it. */
export function union(list: string[], more: string[] = []): string[] {
  return more.every((item) => list.includes(item)) ? list : [...new Set([...list, ...more])];
}
