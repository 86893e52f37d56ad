// The dashboard finds runs only through this file. A name from a request is looked up, and never used as a path.
import { lstatSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import type { State } from "../../core/state.ts";
import { liveHolder } from "../../store/lock.ts";
import { loadRun, type StoredRun } from "../../store/runs.ts";
import { journalFile, listFolder, listProjects, runFolder } from "../../system/home.ts";
import { ignoringErrors } from "../../system/ignore-errors.ts";
import type { RunAddress } from "./protocol.ts";

export interface RunRecord extends RunAddress {
  /** Returns a text that changes whenever `load` would return something new, and every few seconds in a live run. */
  version(): string;
  load(): StoredRun;
}

const CLOCK_MS = 5000;

export function listRecords(home: string): RunRecord[] {
  return listProjects(home)
    .filter((project) => isFolder(project) && isFolder(join(project, "runs")))
    .flatMap((project) => listFolder(join(project, "runs")).map((run) => ({ project, run })))
    .filter(({ project, run }) => isFolder(runFolder(project, run)) && lstat(journalFile(runFolder(project, run))))
    .map(({ project, run }) => recordOf(project, run));
}

function recordOf(project: string, run: string): RunRecord {
  const folder = runFolder(project, run);
  const inside = (name: string): string[] => listFolder(join(folder, name)).map((each) => join(name, each));
  const refuseLinks = (names: string[]): void => {
    const link = names.find((name) => lstat(join(folder, name))?.isSymbolicLink());
    if (link !== undefined)
      throw new UsageError(`The record of run ${run} has a link for ${link}.`, "Links are not followed.");
  };
  return {
    project: basename(project),
    run,
    version() {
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

/** Keeps the state of each run for as long as its record stays the same. */
export class States {
  readonly #known = new Map<string, { version: string; state: State }>();

  of(record: RunRecord): State {
    const [key, version] = [`${record.project}/${record.run}`, record.version()];
    const old = this.#known.get(key);
    const state = old?.version === version ? old.state : record.load().state;
    this.#known.set(key, { version, state });
    return state;
  }

  /** Yields the project's other runs that can be read, with the newest first. */
  *beside({ project, run }: RunAddress, all: RunRecord[]): Generator<State> {
    const others = all.filter((other) => other.project === project && other.run !== run);
    yield* others
      .flatMap((other) => ignoringErrors(() => this.of(other)) ?? [])
      .sort((a, b) => b.lastEventAt - a.lastEventAt);
  }
}

const lstat = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const isFolder = (path: string): boolean => lstat(path)?.isDirectory() === true;

/** Describes any error, because a journal that holds valid JSON which Ralph did not write can fail in any way. */
export function describeProblem(error: unknown): string {
  if (error instanceof UsageError) return `${error.message}\n${error.fix}`.trim();
  return error instanceof SyntaxError ? "A file of the run's record is damaged." : String((error as Error).message);
}
