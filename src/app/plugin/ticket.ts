import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRecord } from "../../system/git/record.ts";
import { replaceFile } from "../../system/git/replace-file.ts";
import { makePrivateFolder } from "../../system/home.ts";
import type { Offsets } from "./transcript.ts";

/** What one hook leaves for the next. The run itself is in its journal. */
export interface Ticket {
  root: string;
  runId: string;
  /** The turn that the loop is. Null while Claude waits for its subagents, which will wake it for another. */
  promptId: string | null;
  /** Where the iteration began in the transcripts. */
  offsets: Offsets;
  /** Stops that the hook has turned back since Claude last used a tool. */
  blocks: number;
}

/** A session's files in the plugin's data folder. `plugin/hooks/hook.sh` knows their names. */
export class Tickets {
  readonly #folder: string;
  readonly #stem: string;

  constructor(folder: string, sessionId: string) {
    this.#folder = folder;
    this.#stem = join(folder, sessionId);
  }

  /** With no ticket, the plugin does not even start Ralph. */
  read(): Ticket | null {
    return readRecord(`${this.#stem}.loop`);
  }

  write(ticket: Ticket): void {
    makePrivateFolder(this.#folder);
    replaceFile(`${this.#stem}.loop`, JSON.stringify(ticket));
    rmSync(`${this.#stem}.tool`, { force: true });
  }

  remove(): void {
    for (const ending of ["loop", "tool"]) rmSync(`${this.#stem}.${ending}`, { force: true });
  }

  /** A file of its own, because the hooks of several tool calls run at once. */
  noteTool(): void {
    writeFileSync(`${this.#stem}.tool`, "");
  }

  get usedTool(): boolean {
    return existsSync(`${this.#stem}.tool`);
  }

  /** Makes a file that the plugin removes when the session ends, and returns a test of whether it is still there. */
  watchSession(): () => boolean {
    makePrivateFolder(this.#folder);
    writeFileSync(`${this.#stem}.fresh`, "");
    return () => existsSync(`${this.#stem}.fresh`);
  }
}
