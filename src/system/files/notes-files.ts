import { posix } from "node:path";

const STEMS = ["progress", "progress-log", "progress_log", "activity", "learnings", "lessons", "worklog", "scratchpad"];

/** Agents keep their notes in files of these names, in any letter case and any folder. */
export const NOTES_FILES = [...STEMS.flatMap((stem) => [`${stem}.txt`, `${stem}.md`, `${stem}.log`]), "notes.md"];

export function isNotesFile(path: string): boolean {
  return NOTES_FILES.includes(posix.basename(path).toLowerCase());
}
