// The dashboard's only way to the disk. A name from a request is looked up in a listing, and never trusted as a path.
import { lstatSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { liveHolder } from "../../store/lock.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { journalFile, listFolder, listProjects, runFolder } from "../../system/home.ts";
import type { Address } from "./protocol.ts";

export interface RunRecord extends Address {
  /** It changes whenever `load` would give something new, and every few seconds while the run's clock goes. */
  stamp(): string;
  load(): StoredRun;
}

const CLOCK_MS = 5000;

export function listRecords(home: string): RunRecord[] {
  return listProjects(home)
    .filter((project) => isFolder(project) && isFolder(join(project, "runs")))
    .flatMap((project) => listFolder(join(project, "runs")).map((run) => ({ project, run })))
    .filter(({ project, run }) => isFolder(runFolder(project, run)) && look(journalFile(runFolder(project, run))))
    .map(({ project, run }) => recordOf(project, run));
}

export function findRecord(home: string, { project, run }: Address): RunRecord | undefined {
  return listRecords(home).find((each) => each.project === project && each.run === run);
}

function recordOf(project: string, run: string): RunRecord {
  const folder = runFolder(project, run);
  const inside = (name: string): string[] => listFolder(join(folder, name)).map((each) => join(name, each));
  const refuseLinks = (names: string[]): void => {
    const link = names.find((name) => look(join(folder, name))?.isSymbolicLink());
    if (link !== undefined)
      throw new UsageError(`The record of run ${run} has a link for ${link}.`, "Links are not followed.");
  };
  return {
    project: basename(project),
    run,
    stamp() {
      const { size, mtimeMs } = statSync(journalFile(folder));
      const holder = liveHolder(project);
      const clock = holder?.runId === run && Math.floor(Date.now() / CLOCK_MS);
      return JSON.stringify([size, mtimeMs, inside("mail"), holder?.mark, clock]);
    },
    load() {
      refuseLinks([".", "journal.jsonl", "death.json", "mail", "inbox"]);
      refuseLinks([...inside("mail"), ...inside("inbox")]);
      return loadRun(project, run);
    },
  };
}

const look = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const isFolder = (path: string): boolean => look(path)?.isDirectory() === true;

/** For a person. A journal whose lines are JSON, but are not what Ralph wrote, can fail in any way. */
export function describeProblem(error: unknown): string {
  if (error instanceof UsageError) return `${error.message}\n${error.fix}`;
  return error instanceof SyntaxError ? "A file of the run's record is damaged." : String((error as Error).message);
}
