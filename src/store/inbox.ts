import { mkdirSync, readFileSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { JournalEvent } from "../core/events.ts";
import type { Settings } from "../core/settings.ts";
import { replaceFile } from "../system/files/record.ts";
import { listFolder } from "../system/home.ts";
import { ignoringMissing } from "../system/ignore-errors.ts";
import type { Runner } from "./lock.ts";
import { readJournal } from "./read.ts";
import type { StoredRun } from "./runs.ts";

/** Another terminal sends a message to a live run. A `resume` carries the settings to go on with. */
export type Message = { kind: "cancel" } | { kind: "resume"; settings: Settings };

export function send(folder: string, to: Runner, message: Message): void {
  const inbox = inboxOf(folder, to.mark);
  mkdirSync(inbox, { recursive: true });
  replaceFile(join(inbox, `${Date.now()}-${process.pid}.json`), JSON.stringify(message));
}

/** Takes the waiting messages, the oldest first. */
export function receive(folder: string, mark: string): Message[] {
  const inbox = inboxOf(folder, mark);
  const take = (file: string): Message => {
    const message = JSON.parse(readFileSync(file, "utf8"));
    unlinkSync(file);
    return message;
  };
  // Several commands may follow a run on Temporal, so another may have taken a message first.
  const messages = listFolder(inbox)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => ignoringMissing(() => take(join(inbox, name))) ?? []);
  // Release 0.1.0 may have left a `pause` that nothing took.
  return messages.filter(({ kind }) => kind === "cancel" || kind === "resume");
}

/** Each holder of the lock has its own inbox, so that a message to a dead runner never reaches the next one. */
function inboxOf(folder: string, mark: string): string {
  return join(folder, "inbox", mark);
}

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
