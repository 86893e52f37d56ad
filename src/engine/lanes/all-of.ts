/** Unlike `Promise.all`, it fails only once the rest have finished, so that nothing goes on behind the caller's back. */
export async function allOf(work: unknown[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) if (result.status === "rejected") throw result.reason;
}
