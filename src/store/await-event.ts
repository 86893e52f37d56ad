import { setTimeout as sleep } from "node:timers/promises";
import type { JournalEvent } from "../core/events.ts";
import { readJournal } from "./read.ts";
import type { StoredRun } from "./runs.ts";

const POLL_MS = 50;
const TIMEOUT_MS = 10_000;

/** Waits for the live run to record an event of this type. Resolves to false if that takes too long. */
export function awaitEvent(
  { folder, end }: Pick<StoredRun, "folder" | "end">,
  type: JournalEvent["type"],
): Promise<boolean> {
  return eventually(() => readJournal(folder, end).events.some((event) => event.type === type));
}

export async function eventually(holds: () => boolean): Promise<boolean> {
  const giveUpAt = performance.now() + TIMEOUT_MS;
  while (!holds()) {
    if (performance.now() > giveUpAt) return false;
    await sleep(POLL_MS);
  }
  return true;
}
