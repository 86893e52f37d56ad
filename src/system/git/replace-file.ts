import { renameSync, type WriteFileOptions, writeFileSync } from "node:fs";

/** For Ralph's own records: a reader, or a run that resumes, sees the old file or the new one, and never half of it. */
export function replaceFile(path: string, text: string, options: WriteFileOptions = {}): void {
  writeFileSync(`${path}.new`, text, options);
  renameSync(`${path}.new`, path);
}
