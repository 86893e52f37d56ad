// A file's name is bytes, and need not be UTF-8. A raw path is a string with one character for each byte.
import { isUtf8 } from "node:buffer";

export function toRaw(path: string): string {
  return Buffer.from(path).toString("latin1");
}

/** Bytes that are not UTF-8 become the replacement character. */
export function fromRaw(raw: string): string {
  return Buffer.from(raw, "latin1").toString();
}

export function isUtf8Path(raw: string): boolean {
  return isUtf8(Buffer.from(raw, "latin1"));
}

/** Returns the bytes that the file system needs for a raw path below `root`. */
export function onDisk(root: string, raw: string): Buffer {
  return Buffer.from(`${toRaw(root)}/${raw}`, "latin1");
}
