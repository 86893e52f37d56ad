import { mkdirSync, readFileSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../core/settings.ts";
import { replaceFile } from "../system/git/replace-file.ts";
import { listFolder } from "../system/home.ts";
import type { Runner } from "./runner.ts";

/** What another terminal can ask of a live run. A `resume` carries the settings to go on with. */
export type Message = { kind: "pause" } | { kind: "cancel" } | { kind: "resume"; settings: Settings };

export function send(folder: string, to: Runner, message: Message): void {
  const inbox = inboxOf(folder, to.mark);
  mkdirSync(inbox, { recursive: true });
  replaceFile(join(inbox, `${Date.now()}-${process.pid}.json`), JSON.stringify(message));
}

/** Takes the waiting messages, the oldest first. */
export function receive(folder: string, mark: string): Message[] {
  const inbox = inboxOf(folder, mark);
  return listFolder(inbox)
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => {
      try {
        const message = JSON.parse(readFileSync(join(inbox, name), "utf8"));
        unlinkSync(join(inbox, name));
        return message;
      } catch (error) {
        // Several commands may be following a run on Temporal, and another has taken it.
        if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
        throw error;
      }
    });
}

/** One for each holder of the lock, so that a message to a dead runner never reaches the next. */
function inboxOf(folder: string, mark: string): string {
  return join(folder, "inbox", mark);
}
