import { renameSync, type WriteFileOptions, writeFileSync } from "node:fs";

/** Writes one of Ralph's records atomically, so that a reader or a resumed run sees the old file or the new one. */
export function replaceFile(path: string, content: string | Buffer, options: WriteFileOptions = {}): void {
  // Several processes may write the same path at once, so each needs a temporary file of its own.
  const temporary = `${path}.${crypto.randomUUID()}.new`;
  writeFileSync(temporary, content, options);
  renameSync(temporary, path);
}
