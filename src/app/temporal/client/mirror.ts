import { closeSync, existsSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { JournalEvent } from "../../../core/events.ts";
import { fold } from "../../../core/fold.ts";
import type { Cluster } from "../../../core/settings.ts";
import { required } from "../../../core/state.ts";
import type { Folded } from "../../../store/checkpoint.ts";
import { saveLessons } from "../../../store/lessons.ts";
import { readJournal, readWholeLines } from "../../../store/read.ts";
import { readRecord, replaceFile } from "../../../system/files/record.ts";
import { Git } from "../../../system/git/git.ts";
import { refuseOldGit } from "../../../system/git/repository.ts";
import { journalFile, makePrivateFolder } from "../../../system/home.ts";
import { movedTo } from "../history.ts";
import { unpackLogs } from "../logs.ts";
import { localStore, Remote } from "../remote.ts";
import type { Address } from "../server.ts";
import { localRemoteName } from "./preconditions.ts";

export interface RunLocation {
  runId: string;
  folder: string;
  /** Both `folder` and `root` are paths on this machine, which may differ from those where the run began. */
  root: string;
  address: Address;
}

/** A mirror is this machine's copy of a run. It is laid out as a local run's folder, so every command can read it. */
export class Mirror {
  /** The length counts events, and `#end` counts bytes. */
  length = 0;
  #end = 0;
  #folded: Folded | undefined;
  #remoteName: string | undefined;
  readonly #location: RunLocation;
  readonly #git: Git;
  readonly #fetchedFile: string;
  readonly #unpacked = new Set<string>();

  constructor(location: RunLocation, env: NodeJS.ProcessEnv) {
    this.#location = location;
    this.#git = new Git(location.root, env);
    this.#fetchedFile = join(location.folder, "fetched.json");
    if (!existsSync(journalFile(location.folder))) return;
    const { lines, end } = readWholeLines(journalFile(location.folder), 0);
    [this.length, this.#end] = [lines.length, end];
  }

  /** Returns true if the snapshots and the logs of all the mirror's events have been fetched. */
  get hasFiles(): boolean {
    return (readRecord<number>(this.#fetchedFile) ?? 0) >= this.length;
  }

  /** Several processes may append at once, because each writes the same bytes to the same offset. */
  append(events: JournalEvent[]): void {
    if (events.length === 0) return;
    const path = journalFile(this.#location.folder);
    const bytes = Buffer.from(events.map((event) => `${JSON.stringify(this.#localise(event))}\n`).join(""));
    makePrivateFolder(this.#location.folder);
    if (existsSync(path)) {
      const file = openSync(path, "r+");
      try {
        writeSync(file, bytes, 0, bytes.length, this.#end);
      } finally {
        closeSync(file);
      }
    } else replaceFile(path, bytes);
    this.length += events.length;
    this.#end += bytes.length;
    if (events.some(({ type }) => type === "iteration-landed" || type === "merge-ended")) this.#saveLessons();
  }

  /** Gives the project the lessons that the run has learnt, for its later runs. */
  #saveLessons(): void {
    const { folder } = this.#location;
    const before = this.#folded;
    const { events, end } = readJournal(folder, before?.end);
    this.#folded = { state: fold(events, before?.state), end };
    const { lessons = [] } = this.#folded.state;
    if (lessons !== before?.state.lessons) saveLessons(folder, lessons);
  }

  /** Fetches what the first `length` events name. Workers stored all of that before the events were recorded. */
  async fetchFiles(length: number, from: Cluster["remote"], stop: AbortSignal): Promise<void> {
    const { runId, folder } = this.#location;
    makePrivateFolder(folder);
    await refuseOldGit(this.#git, "Temporal");
    this.#remoteName ??= await localRemoteName(this.#git, from);
    for (const source of [this.#remoteName, ...[localStore(from.url, this.#git.env)].filter(existsSync)])
      await new Remote(this.#git, source, { folder, stop }).fetchRun(runId, { logs: true });
    await unpackLogs(this.#git, runId, folder, this.#unpacked);
    replaceFile(this.#fetchedFile, String(length));
  }

  #localise(event: JournalEvent): JournalEvent {
    if (event.type !== "run-started") return event;
    const { root, address } = this.#location;
    const temporal = { ...required(event.input.temporal, "cluster"), address: address.address };
    return { ...event, input: { ...movedTo(root, event.input), temporal } };
  }
}
