// A checkpoint is a copy of the state part of the way through a long journal, so that `status` need fold only the rest.
// It is only a cache: without it, the answer is the same.
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { fold } from "../core/fold.ts";
import type { State } from "../core/state.ts";
import { replaceFile } from "../system/files/record.ts";
import { journalFile } from "../system/home.ts";
import { readJournal } from "./read.ts";

/** The build sets this hash. A checkpoint of another build is ignored, since that may fold events differently. */
declare const SOURCE_HASH: string | undefined;
const BUILD = typeof SOURCE_HASH === "string" ? SOURCE_HASH : "unbuilt";
const EVERY_BYTES = 16 * 1024;

/** The state includes the journal's events up to the offset `end`. */
export interface Folded {
  state: State;
  end: number;
}

/** Returns a function that the journal's writer calls with each new state. */
export function keepCheckpoints(folder: string): (folded: Folded) => void {
  // After a power cut, the last checkpoint may include events that the journal has lost.
  rmSync(fileOf(folder), { force: true });
  let dueAt = EVERY_BYTES;
  return ({ state, end }) => {
    if (end < dueAt) return;
    const text = JSON.stringify({ build: BUILD, end, state });
    // A long plan in many lanes makes a large state, which must not be written again and again.
    dueAt = end + Math.max(EVERY_BYTES, text.length / 20);
    try {
      replaceFile(fileOf(folder), text, { mode: 0o600 });
    } catch {
      // A failure is harmless, since an older checkpoint, or none, gives the same answer.
    }
  };
}

export function foldQuickly(folder: string): Folded {
  const saved = readCheckpoint(folder);
  const { events, end } = readJournal(folder, saved?.end);
  return { state: fold(events, saved?.state), end };
}

function readCheckpoint(folder: string): Folded | null {
  try {
    const saved = JSON.parse(readFileSync(fileOf(folder), "utf8"));
    return saved.build === BUILD && saved.end <= statSync(journalFile(folder)).size ? saved : null;
  } catch {
    return null;
  }
}

const fileOf = (folder: string): string => join(folder, "checkpoint.json");
