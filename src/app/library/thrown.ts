/** A user's code can throw anything. */
export function describeThrown(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
