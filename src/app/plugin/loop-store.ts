import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRecord } from "../../system/files/record.ts";
import { replaceFile } from "../../system/files/replace-file.ts";
import { makePrivateFolder } from "../../system/home.ts";
import type { Offsets } from "./transcript.ts";

/** What one hook leaves for the next about a session's loop. The run itself is in its journal. */
export interface LoopRecord {
  root: string;
  runId: string;
  /** The id of the turn that the loop runs in. It is null while Claude waits for subagents, which start a new turn. */
  promptId: string | null;
  /** Where the iteration began in the transcripts. */
  offsets: Offsets;
  /** How many stops the hook has blocked since Claude last used a tool. */
  blocks: number;
}

/** A session's files in the plugin's data folder. `plugin/hooks/hook.sh` knows their names. */
export class LoopStore {
  readonly #folder: string;
  readonly #stem: string;

  constructor(folder: string, sessionId: string) {
    this.#folder = folder;
    this.#stem = join(folder, sessionId);
  }

  /** The plugin starts Ralph for a hook only while this file exists. */
  read(): LoopRecord | null {
    return readRecord(`${this.#stem}.loop`);
  }

  write(loop: LoopRecord): void {
    makePrivateFolder(this.#folder);
    replaceFile(`${this.#stem}.loop`, JSON.stringify(loop));
    rmSync(`${this.#stem}.tool`, { force: true });
  }

  remove(): void {
    for (const suffix of ["loop", "tool"]) rmSync(`${this.#stem}.${suffix}`, { force: true });
  }

  /** This uses a file of its own, because the hooks of several tool calls run at once. */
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
