import { closeSync, fstatSync, openSync, readSync, realpathSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { MachineError } from "../../core/errors.ts";

/** The last bytes of a file in a run's folder. Null when it is gone, or when its name or a link leads elsewhere. */
export function tailOf(folder: string, name: string, bytes: number): { text: string; isCut: boolean } | null {
  let file: number | undefined;
  try {
    const path = realpathSync(join(folder, name));
    if (!path.startsWith(realpathSync(folder) + sep) || !statSync(path).isFile()) return null;
    file = openSync(path, "r");
    const start = Math.max(0, fstatSync(file).size - bytes);
    const buffer = Buffer.alloc(bytes);
    const text = buffer.toString("utf8", 0, readSync(file, buffer, 0, bytes, start));
    return start === 0 ? { text, isCut: false } : { text: text.replace(/^.*\n(?=.)/, ""), isCut: true };
  } catch (error) {
    if (MachineError.describe(error) === null) throw error;
    return null;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
