import { closeSync, ftruncateSync, mkdirSync, openSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { constants } from "node:fs/promises";
import { dirname } from "node:path";
import { UsageError } from "../../core/errors.ts";

const MAX_MEGABYTES = 16;
const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Reads a user's file as text that encodes back to the same bytes. Messages call the file `name`. */
export function readTextFile(path: string, name: string): string {
  const notUtf8 = new UsageError(`${name} is not UTF-8 text.`, "Save it as UTF-8.");
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new UsageError(`${name} is not a file.`, "Name a text file.");
    if (stats.size > MAX_MEGABYTES * 1024 * 1024) {
      throw new UsageError(`${name} is over the limit of ${MAX_MEGABYTES} MB.`, "Shorten it, or split it.");
    }
    const text = utf8.decode(readFileSync(path));
    if (text.includes("\0")) throw notUtf8;
    return text;
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") throw notUtf8;
    if (code === "ENOENT") throw new UsageError(`${name} does not exist.`, "Check the name, or create the file.");
    throw new UsageError(`${name} cannot be read: ${message}`, "Check its path and its permissions.");
  }
}

/** Writes over the old bytes, so that links and modes stay, and neither a kill nor a full disk leaves it empty. */
export function overwriteTextFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
  try {
    writeFileSync(file, text);
    ftruncateSync(file, Buffer.byteLength(text));
  } finally {
    closeSync(file);
  }
}

export function withoutBom(text: string): string {
  return text.replace(/^\ufeff/, "");
}
