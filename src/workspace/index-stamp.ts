import { closeSync, fstatSync, openSync, readSync } from "node:fs";

const CHECKSUM_BYTES = 20;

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
