/** Unlike `Promise.all`, this rejects only once every promise has settled, so that no work outlives the call. */
export async function allOf(work: unknown[]): Promise<void> {
  for (const result of await Promise.allSettled(work)) if (result.status === "rejected") throw result.reason;
}
