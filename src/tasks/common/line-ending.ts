/** The first one that a text has, so that new lines end as the user's do. */
export function lineEnding(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}
