import { existsSync, mkdirSync, mkdtempSync, realpathSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

const TOOLS = `git npm sh bash cat chmod cp cut dirname env find grep head ln ls mkdir mv rm sed sleep sort tail touch
  tee tr uname wc yes`.split(/\s+/);

/** Makes the only folder on a test's PATH, so that no test can find an agent that is installed on the machine. */
export function makeScratch() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "ralph-test-")));
  mkdirSync(join(scratch, "tools"));
  symlinkSync(process.execPath, join(scratch, "tools", "node"));
  for (const name of TOOLS) linkTool(name, join(scratch, "tools"));
  return scratch;
}

/** It does not block, or Vitest could think that a worker has hung. It retries, since a killed run's git may still write. */
export function removeScratch(scratch) {
  return rm(scratch, { recursive: true, force: true, maxRetries: 5 });
}

export function linkTool(name, folder) {
  const path = process.env.PATH.split(":")
    .map((each) => join(each, name))
    .find(existsSync);
  if (!path) throw new Error(`The tests need ${name}, which is not on PATH.`);
  symlinkSync(path, join(folder, name));
}

export default function setup({ provide }) {
  const scratch = makeScratch();
  provide("scratch", scratch);
  return () => removeScratch(scratch);
}
