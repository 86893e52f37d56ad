import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../core/settings.ts";
import { listFolder } from "./home.ts";
import type { Holder } from "./lock.ts";
import { replaceFile } from "./replace-file.ts";

/** What another terminal can ask of a live run. A `resume` carries the settings to go on with. */
export type Message = { kind: "pause" } | { kind: "cancel" } | { kind: "resume"; settings: Settings };

export function send(folder: string, to: Holder, message: Message): void {
  const inbox = inboxOf(folder, to.mark);
  mkdirSync(inbox, { recursive: true });
  replaceFile(join(inbox, `${Date.now()}-${process.pid}.json`), JSON.stringify(message));
}

/** Takes the waiting messages, the oldest first. */
export function receive(folder: string, mark: string): Message[] {
  const inbox = inboxOf(folder, mark);
  return listFolder(inbox)
    .filter((name) => name.endsWith(".json"))
    .map((name) => {
      const message = JSON.parse(readFileSync(join(inbox, name), "utf8"));
      rmSync(join(inbox, name));
      return message;
    });
}

/** One for each holder of the lock, so that a message to a dead runner never reaches the next. */
function inboxOf(folder: string, mark: string): string {
  return join(folder, "inbox", mark);
}
