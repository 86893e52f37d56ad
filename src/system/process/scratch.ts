import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readIfAble } from "../files/inspect.ts";
import { ignoringErrors } from "../ignore-errors.ts";

const PREFIX = "ralph-sandbox-";
/** Git takes its config and hooks from the folder that a `commondir` file names. This one names its own. */
const HARMLESS_COMMONDIR = "./.\n";

/** A run's lanes share one folder, so it is made only once. */
const opened = new Set<string>();

/** The folder is not in TMPDIR, because the proxy's socket needs a short path, which the library does not quote. */
function scratchFolder(mark: string): string {
  return join(realpathSync("/tmp"), PREFIX + mark);
}

/** Makes the folder for one runner's temporary files, with `tmp` in it for its commands. */
export function openScratch(mark: string): string {
  const folder = scratchFolder(mark);
  if (opened.has(folder)) return folder;
  // The folder must be new, because anyone can make a folder in /tmp.
  mkdirSync(folder, { mode: 0o700 });
  mkdirSync(join(folder, "tmp"));
  opened.add(folder);
  return folder;
}

/** Only a file that exists can be made read-only, so one stands in until the last run that needs it has ended. */
export function createCommondirPlaceholder(scratch: string, gitFolder: string): string {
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
  const read = (path: string): string => readIfAble(path).toString();
  const file = read(join(folder, "occupies"));
  rmSync(join(folder, "occupies"), { force: true });
  const others = readdirSync("/tmp").filter((name) => name.startsWith(PREFIX));
  const isNeeded = others.some((name) => read(join("/tmp", name, "occupies")) === file);
  if (file && !isNeeded && read(file) === HARMLESS_COMMONDIR) rmSync(file, { force: true });
  discard(folder);
}

/** Removes a folder if it can. A command may leave a read-only folder, as Go does, and that must not fail a run. */
export function discard(folder: string): void {
  ignoringErrors(() => rmSync(folder, { recursive: true, force: true }));
}

/** Calls `work` with the real path of a new folder whose path starts with `prefix`, and then removes that folder. */
export async function inTemporaryFolder<T>(prefix: string, work: (folder: string) => Promise<T>): Promise<T> {
  mkdirSync(dirname(prefix), { recursive: true });
  const folder = realpathSync(mkdtempSync(prefix));
  return work(folder).finally(() => discard(folder));
}
