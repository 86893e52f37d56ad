import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Activity } from "../core/events.ts";
import { readWholeLines } from "../store/read.ts";

/** Follows the log of what an agent does in one call. The log need not exist yet. */
export class ActivityReader {
  readonly #file: string;
  #offset = 0;

  constructor(runFolder: string, callFolder: string) {
    this.#file = join(runFolder, callFolder, "activity.jsonl");
  }

  /** Returns the activities that were logged since the previous call. */
  readNew(): Activity[] {
    if (!existsSync(this.#file)) return [];
    const { lines, end } = readWholeLines(this.#file, this.#offset);
    this.#offset = end;
    return lines.map((line) => JSON.parse(line));
  }
}
