import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { statFile } from "./left-out.ts";

const CHECKSUM_BYTES = 20;

/** Changes when a work tree is removed and made again at the same path. */
export function workTreeStamp(root: string): string {
  const link = statFile(join(root, ".git"));
  return `${statFile(root)?.ino} ${link?.isFile() ? link.ctimeMs : link?.ino}`;
}

/**
 * Changes whenever git writes an index. Either half would mostly do, but some file systems keep coarse times, and
 * `index.skipHash` blanks the checksum at the file's end. Null when the index cannot be read.
 */
export function indexStamp(path: string): string | null {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const { ino, size, ctimeMs } = fstatSync(file);
    const checksum = Buffer.alloc(CHECKSUM_BYTES);
    readSync(file, checksum, { position: Math.max(0, size - CHECKSUM_BYTES) });
    return `${ino} ${size} ${ctimeMs} ${checksum.toString("hex")}`;
  } catch {
    return null;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
