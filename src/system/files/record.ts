import { existsSync, readFileSync, renameSync, type WriteFileOptions, writeFileSync } from "node:fs";
import { UsageError } from "../../core/errors.ts";
import { modeOf, readIfAble, statFile } from "./inspect.ts";

/** Reads one of Ralph's own JSON files, as `replaceFile` left it. Returns null if there is none. */
export function readRecord<T>(path: string): T | null {
  if (!existsSync(path)) return null;
  const text = readFileSync(path, "utf8");
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`Ralph's record ${path} is damaged.`, "Mend it, or move it away.");
  }
}

/** Writes one of Ralph's records atomically, so that a reader or a resumed run sees the old file or the new one. */
export function replaceFile(path: string, content: string | Buffer, options: WriteFileOptions = {}): void {
  // Several processes may write the same path at once, so each needs a temporary file of its own.
  const temporary = `${path}.${crypto.randomUUID()}.new`;
  writeFileSync(temporary, content, options);
  renameSync(temporary, path);
}

/** Works like `replaceFile`, unless the file is like that already. To replace a file makes the file system flush it. */
export function updateFile(path: string, text: string, mode?: number): void {
  const stats = statFile(path);
  const isRight = stats?.isFile() && modeOf(stats) === (mode ?? modeOf(stats)) && readIfAble(path).toString() === text;
  if (!isRight) replaceFile(path, text, { mode });
}
