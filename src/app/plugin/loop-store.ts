import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readRecord } from "../../system/files/record.ts";
import { replaceFile } from "../../system/files/replace-file.ts";
import { makePrivateFolder } from "../../system/home.ts";
import type { Offsets } from "./transcript.ts";

/** Each hook leaves this record of a session's loop for the next hook. The run itself is in its journal. */
export interface LoopRecord {
  root: string;
  runId: string;
  /** The loop runs in the turn with this id. It is null while Claude waits for subagents, which start a new turn. */
  promptId: string | null;
  /** The iteration began at these offsets in the transcripts. */
  offsets: Offsets;
  /** The hook has blocked this many stops since Claude last used a tool. */
  blocks: number;
}

/** Keeps a session's files in the plugin's data folder. `plugin/hooks/hook.sh` depends on their names. */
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

  /** Notes that Claude used a tool, in a file of its own, because the hooks of several tool calls run at once. */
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
