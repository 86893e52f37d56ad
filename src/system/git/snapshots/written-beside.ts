// A run takes every change during an iteration for its agent's. Another command that writes a file for the user in that
// time names it here, in the folder of the run's snapshots. The run then neither commits that file nor undoes it.
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { readIfAble } from "../../files/inspect.ts";
import { nulSplit } from "../git.ts";

/** Call this before the file is written. The path starts at the top of the work tree. */
export function noteWrittenBeside(folder: string, path: string): void {
  mkdirSync(folder, { recursive: true });
  appendFileSync(recordFile(folder), `${path}\0`);
}

/** The record can grow in the middle of a call, so it is read each time. There is seldom one. */
export function writtenBeside(folder: string): string[] {
  const file = recordFile(folder);
  return existsSync(file) ? nulSplit(readIfAble(file).toString()) : [];
}

const recordFile = (folder: string): string => join(folder, "written-beside");
