import { appendFileSync, closeSync, fdatasyncSync, ftruncateSync, openSync } from "node:fs";
import type { EventOf, JournalEvent } from "../core/events.ts";
import { apply, fold } from "../core/fold.ts";
import type { State } from "../core/state.ts";
import { replaceFile } from "../system/files/record.ts";
import { journalFile, makePrivateFolder } from "../system/home.ts";
import { keepCheckpoints } from "./checkpoint.ts";
import { saveLessons } from "./lessons.ts";
import { readJournal } from "./read.ts";

/** These events must survive a power cut, because they record spent money, a person's input, or the run's end. */
const DURABLE = /^(?:agent-finished|run-ended|task-released|task-approved|person-.*)$/;

/** Appends to a run's journal, and keeps its state. Only the holder of the project's lock may open one. */
export class Journal {
  readonly folder: string;
  readonly #file: number;
  readonly #checkpoint: ReturnType<typeof keepCheckpoints>;
  #end: number;
  #state: State;

  /** The journal appears with its first event whole, or not at all. */
  static create(folder: string, first: EventOf<"run-started">): Journal {
    makePrivateFolder(folder);
    replaceFile(journalFile(folder), `${JSON.stringify(first)}\n`, { mode: 0o600, flush: true });
    return new Journal(folder);
  }

  constructor(folder: string) {
    const { events, end } = readJournal(folder);
    this.folder = folder;
    this.#state = fold(events);
    this.#end = end;
    this.#file = openSync(journalFile(folder), "a");
    ftruncateSync(this.#file, end);
    this.#checkpoint = keepCheckpoints(folder);
  }

  get state(): State {
    return this.#state;
  }

  append(event: JournalEvent): void {
    const next = apply(this.#state, event);
    // The lessons are saved first, so that a kill cannot leave one in the journal alone.
    if (next.lessons !== this.#state.lessons) saveLessons(this.folder, next.lessons ?? []);
    const line = Buffer.from(`${JSON.stringify(event)}\n`);
    try {
      appendFileSync(this.#file, line);
    } catch (error) {
      // A full disk can take half a line, which the next event would be glued to.
      ftruncateSync(this.#file, this.#end);
      throw error;
    }
    this.#end += line.length;
    this.#state = next;
    if (DURABLE.test(event.type)) fdatasyncSync(this.#file);
    this.#checkpoint({ state: next, end: this.#end });
  }

  close(): void {
    closeSync(this.#file);
  }
}
