// A run takes every change during an iteration for its agent's. Another command that writes a file for the user in that
// time names it here, in the folder of the run's snapshots. The run then neither commits that file nor undoes it.
import { appendFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ignoringMissing } from "../../ignore-errors.ts";
import { nulSplit } from "../git.ts";

/** Call this before the file is written. The path starts at the top of the work tree. */
export function noteWrittenBeside(folder: string, path: string): void {
  mkdirSync(folder, { recursive: true });
  appendFileSync(recordFile(folder), `${path}\0`);
}

export function writtenBeside(folder: string): string[] {
  return nulSplit(ignoringMissing(() => readFileSync(recordFile(folder), "utf8")) ?? "");
}

const recordFile = (folder: string): string => join(folder, "written-beside");
