import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const PREFIX = "ralph-sandbox-";
/** Git takes its config and hooks from the folder that a `commondir` file names. This one names its own. */
const HARMLESS_COMMONDIR = "./.\n";

/** A run's lanes share one. */
const opened = new Set<string>();

/** Not in TMPDIR: the path of the proxy's socket must be short, and the library puts it in a shell script unquoted. */
function scratchFolder(mark: string): string {
  return join(realpathSync("/tmp"), PREFIX + mark);
}

/** Makes the folder for one runner's temporary files, with `tmp` in it for its commands. */
export function openScratch(mark: string): string {
  const folder = scratchFolder(mark);
  if (opened.has(folder)) return folder;
  // It must be new: anyone can make a folder there.
  mkdirSync(folder, { mode: 0o700 });
  mkdirSync(join(folder, "tmp"));
  opened.add(folder);
  return folder;
}

/** Only a file that exists can be made read-only, so one stands in until the last run that needs it has ended. */
export function occupyCommondir(scratch: string, gitFolder: string): string {
  const file = join(gitFolder, "commondir");
  writeFileSync(join(scratch, "occupies"), file);
  if (!existsSync(file)) writeFileSync(file, HARMLESS_COMMONDIR, { flag: "wx" });
  return file;
}

/** Removes what a runner's sandbox left, if it had one. Its processes must have ended. */
export function clearScratch(mark: string): void {
  const folder = scratchFolder(mark);
  opened.delete(folder);
  if (!existsSync(folder)) return;
  const file = read(join(folder, "occupies"));
  rmSync(join(folder, "occupies"), { force: true });
  const others = readdirSync("/tmp").filter((name) => name.startsWith(PREFIX));
  const isNeeded = others.some((name) => read(join("/tmp", name, "occupies")) === file);
  if (file && !isNeeded && read(file) === HARMLESS_COMMONDIR) rmSync(file, { force: true });
  discard(folder);
}

export function discard(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // A command left a read-only folder, as Go does. That is no reason to fail a run.
  }
}

/** Null for a file that has gone, or is another user's. */
function read(file: string): string | null {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return null;
  }
}
