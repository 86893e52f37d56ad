import { existsSync, readFileSync } from "node:fs";
import { UsageError } from "../../core/errors.ts";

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
