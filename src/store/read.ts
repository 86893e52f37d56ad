import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { UsageError } from "../core/errors.ts";
import { JOURNAL_FORMAT, type JournalEvent } from "../core/events.ts";
import { journalFile } from "../system/home.ts";
import { ignoringErrors } from "../system/ignore-errors.ts";
import { upgrade } from "./upgrade.ts";

/** Release 0.1.0 wrote this format. */
const OLDEST_FORMAT = 3;

export interface JournalPage {
  events: JournalEvent[];
  /** This offset follows the last whole event. */
  end: number;
}

/** Reads the events from an offset on. A last line that a crash cut short is left out. */
export function readJournal(folder: string, offset = 0): JournalPage {
  const path = journalFile(folder);
  const { lines } = readWholeLines(path, offset);
  const page: JournalPage = { events: [], end: offset };
  for (const [index, line] of lines.entries()) {
    const event = parseEvent(line);
    const isFirst = page.end === 0;
    if (event?.type === "run-started" && event.format > JOURNAL_FORMAT) {
      throw new UsageError(
        `A later Ralph wrote ${path}, in journal format ${event.format}. This one reads up to format ${JOURNAL_FORMAT}.`,
        "Upgrade afk-ralph. The journal is left as it is.",
      );
    }
    if (event?.type === "run-started" && !(event.format >= OLDEST_FORMAT)) throw damaged(path, 1);
    if (!event && !isFirst && index === lines.length - 1) break;
    if (!event || isFirst !== (event.type === "run-started")) throw damaged(path, index + 1);
    page.events.push(upgrade(event));
    page.end += Buffer.byteLength(line) + 1;
  }
  if (page.end === 0) throw damaged(path, 1);
  return page;
}

/** Reads the lines of a growing file from an offset on, without one that is still being written. */
export function readWholeLines(path: string, offset: number): { lines: string[]; end: number } {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(Math.max(0, fstatSync(file).size - offset));
    const length = bytes.subarray(0, readSync(file, bytes, 0, bytes.length, offset)).lastIndexOf("\n") + 1;
    return { lines: bytes.toString("utf8", 0, length).split("\n").slice(0, -1), end: offset + length };
  } finally {
    closeSync(file);
  }
}

function parseEvent(line: string): JournalEvent | null {
  const event = ignoringErrors(() => JSON.parse(line));
  return typeof event?.type === "string" && typeof event.at === "number" ? event : null;
}

function damaged(path: string, line: number): UsageError {
  return new UsageError(
    `The journal ${path} is damaged at line ${line}.`,
    "Start a new run with `ralph run`. The work is in git, and its snapshots are under refs/ralph/.",
  );
}
