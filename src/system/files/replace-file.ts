import { renameSync, type WriteFileOptions, writeFileSync } from "node:fs";

/** Writes one of Ralph's records atomically, so that a reader or a resumed run sees the old file or the new one. */
export function replaceFile(path: string, text: string, options: WriteFileOptions = {}): void {
  writeFileSync(`${path}.new`, text, options);
  renameSync(`${path}.new`, path);
}
