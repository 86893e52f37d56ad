/** Returns `list` itself if `more` adds nothing, so that states can share it. */
export function union(list: string[], more: string[] = []): string[] {
  return more.every((item) => list.includes(item)) ? list : [...new Set([...list, ...more])];
}
