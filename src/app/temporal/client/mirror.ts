import { closeSync, existsSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import type { JournalEvent } from "../../../core/events.ts";
import type { Cluster } from "../../../core/settings.ts";
import { required } from "../../../core/state.ts";
import { readWholeLines } from "../../../store/read.ts";
import { Git } from "../../../system/git/git.ts";
import { refuseOldGit } from "../../../system/git/git-version.ts";
import { readRecord } from "../../../system/git/record.ts";
import { journalFile, makePrivateFolder } from "../../../system/home.ts";
import { localStore } from "../local-store.ts";
import { unpackLogs, writeWhole } from "../logs.ts";
import { movedTo } from "../paths.ts";
import { Remote } from "../remote.ts";
import type { Address } from "../server.ts";
import { nameHere } from "./preconditions.ts";

export interface Seat {
  runId: string;
  /** The run's folder on this machine, and the project's. */
  folder: string;
  root: string;
  address: Address;
}

/** This machine's copy of a run, laid out as a local run's folder is. Every command that looks at a run reads that. */
export class Mirror {
  /** The number of events that it has. */
  length = 0;
  #end = 0;
  #remoteName: string | undefined;
  readonly #seat: Seat;
  readonly #git: Git;
  readonly #unpacked = new Set<string>();

  constructor(seat: Seat, env: NodeJS.ProcessEnv) {
    this.#seat = seat;
    this.#git = new Git(seat.root, env);
    if (!existsSync(journalFile(seat.folder))) return;
    const { lines, end } = readWholeLines(journalFile(seat.folder), 0);
    [this.length, this.#end] = [lines.length, end];
  }

  /** Whether it has fetched the snapshots and the logs of all its events. */
  get hasFiles(): boolean {
    return (readRecord<number>(this.#fetchedFile) ?? 0) >= this.length;
  }

  /** Any number of processes may do this at once: each writes the same bytes to the same place. */
  append(events: JournalEvent[]): void {
    if (events.length === 0) return;
    const path = journalFile(this.#seat.folder);
    const bytes = Buffer.from(events.map((event) => `${JSON.stringify(this.#localise(event))}\n`).join(""));
    makePrivateFolder(this.#seat.folder);
    if (existsSync(path)) {
      const file = openSync(path, "r+");
      try {
        writeSync(file, bytes, 0, bytes.length, this.#end);
      } finally {
        closeSync(file);
      }
    } else writeWhole(path, bytes);
    this.length += events.length;
    this.#end += bytes.length;
  }

  /** For the first `length` events, which were recorded only once all that they name was on the remote. */
  async fetchFiles(length: number, from: Cluster["remote"], stop: AbortSignal): Promise<void> {
    const { runId, folder } = this.#seat;
    makePrivateFolder(folder);
    await refuseOldGit(this.#git, "Temporal");
    this.#remoteName ??= await nameHere(this.#git, from);
    for (const source of [this.#remoteName, ...[localStore(from.url, this.#git.env)].filter(existsSync)])
      await new Remote(this.#git, source, { folder, stop }).fetchRun(runId, { logs: true });
    await unpackLogs(this.#git, runId, folder, this.#unpacked);
    writeWhole(this.#fetchedFile, String(length));
  }

  get #fetchedFile(): string {
    return join(this.#seat.folder, "fetched.json");
  }

  #localise(event: JournalEvent): JournalEvent {
    if (event.type !== "run-started") return event;
    const { root, address } = this.#seat;
    const temporal = { ...required(event.input.temporal, "cluster"), address: address.address };
    return { ...event, input: { ...movedTo(root, event.input), temporal } };
  }
}
