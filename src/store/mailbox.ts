// A person's input waits here until the run's journal has it, so it needs no live runner and survives a crash.

import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Mail } from "../core/mail.ts";
import type { Recorder } from "../core/state.ts";
import { replaceFile } from "../system/files/record.ts";
import { listFolder } from "../system/home.ts";
import { ignoringMissing } from "../system/ignore-errors.ts";

export type UnsentMail<Each = Mail> = Each extends Mail ? Omit<Each, "id"> : never;

let lastPostedAt = 0;

export function post(folder: string, mail: UnsentMail): void {
  // Ids sort in the order of posting.
  lastPostedAt = Math.max(Date.now(), lastPostedAt + 1);
  const id = `${lastPostedAt}-${randomUUID().slice(0, 8)}`;
  mkdirSync(mailbox(folder), { recursive: true });
  replaceFile(fileOf(folder, id), JSON.stringify({ ...mail, id }), { flush: true });
}

/** Returns the waiting mail, oldest first. It skips any that the runner takes in the meantime. */
export function unreadMail(folder: string): Mail[] {
  return listFolder(mailbox(folder))
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => ignoringMissing(() => JSON.parse(readFileSync(join(mailbox(folder), name), "utf8"))) ?? []);
}

/** Moves mail into the journal. A crash may leave mail that is already recorded, so ids are checked. */
export function recordMail(run: Recorder & { folder: string }): void {
  for (const mail of unreadMail(run.folder)) {
    if (!run.state.mailRead.includes(mail.id)) run.record(mail);
    discardMail(run.folder, mail);
  }
}

/** A request to pause is meant for the runner that was live, so it must not stop the one that resumes the run. */
export function discardPauseRequests(folder: string): void {
  for (const mail of unreadMail(folder)) if (mail.type === "pause-requested") discardMail(folder, mail);
}

export function discardMail(folder: string, { id }: Mail): void {
  rmSync(fileOf(folder, id), { force: true });
}

const mailbox = (folder: string): string => join(folder, "mail");
const fileOf = (folder: string, id: string): string => join(mailbox(folder), `${id}.json`);
