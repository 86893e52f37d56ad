import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";

export function ralphHome(env: NodeJS.ProcessEnv): string {
  return resolve(env.RALPH_HOME || join(env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state"), "ralph"));
}

/** Holds the runs and the lock of one git work tree. */
export function projectFolder(home: string, root: string): string {
  const name = basename(root).replace(/[^\w.-]+/g, "_");
  return join(home, "projects", `${name.slice(0, 60)}-${createHash("sha256").update(root).digest("hex").slice(0, 12)}`);
}

export function listProjects(home: string): string[] {
  return listFolder(join(home, "projects")).map((name) => join(home, "projects", name));
}

/** Sorts by time: `20261225-231502-048` is a date, a time in UTC and milliseconds. */
export function newRunId(now: Date): string {
  return now.toISOString().replace(/[-:Z]/g, "").replace(/[T.]/g, "-");
}

export function runFolder(project: string, runId: string): string {
  return join(project, "runs", runId);
}

export function journalFile(folder: string): string {
  return join(folder, "journal.jsonl");
}

/** The ids of a project's runs, by when each was last written to. A run that is resumed becomes the latest. */
export function listRuns(project: string): string[] {
  const runs = listFolder(join(project, "runs")).flatMap((id) => {
    const journal = statSync(journalFile(runFolder(project, id)), { throwIfNoEntry: false });
    return journal ? [{ id, writtenAt: journal.mtimeMs }] : [];
  });
  return runs.sort((a, b) => a.writtenAt - b.writtenAt).map(({ id }) => id);
}

export function listFolder(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).sort() : [];
}

/** Prompts and logs hold the project's code, so only their owner may enter. */
export function makePrivateFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UsageError(
      `Ralph cannot keep its records: ${(error as Error).message}`,
      "Set RALPH_HOME to a folder that you can write to.",
    );
  }
}
