import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";

const CHUNK_BYTES = 64 * 1024;

/** Reads the lines of a file that another process appends to. A file that cannot be read counts as empty. */
export class GrowingFile {
  readonly #path: string;
  readonly #decoder = new StringDecoder();
  #position = 0;
  #unfinished = "";

  constructor(path: string) {
    this.#path = path;
  }

  *newLines(): Generator<string> {
    for (let chunk = this.#read(); chunk.length > 0; chunk = this.#read()) {
      const lines = this.#decoder.write(chunk).split("\n");
      lines[0] = this.#unfinished + lines[0];
      this.#unfinished = lines.pop() ?? "";
      yield* lines;
    }
  }

  #read(): Buffer {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let file: number | undefined;
    try {
      file = openSync(this.#path, "r");
      const length = readSync(file, buffer, { position: this.#position });
      this.#position += length;
      return buffer.subarray(0, length);
    } catch {
      return Buffer.alloc(0);
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}

/** A CLI keeps one file for the main session of a call, and one for each subagent at any depth. */
export interface SessionLayout {
  /** This method is called again until the main session's file exists. */
  findMain(): string | undefined;
  findSubagents(main: string): string[];
  onLine(line: string, path: string, inSubagent: boolean): void;
}

/**
 * Follows the records that a CLI keeps of a call. Codex and Gemini CLI print their tokens only at the end, not at all
 * when they are killed, and nothing while a subagent works, but they note each request there. Without the files, a
 * call goes by what was printed.
 */
export class SessionFiles {
  readonly #layout: SessionLayout;
  readonly #files = new Map<string, GrowingFile>();
  #main: string | undefined;

  constructor(layout: SessionLayout) {
    this.#layout = layout;
  }

  /** Passes on the lines that are new, and returns whether there were any. */
  catchUp(): boolean {
    this.#main ??= this.#layout.findMain();
    if (this.#main === undefined) return false;
    let hasGrown = false;
    for (const path of [this.#main, ...this.#layout.findSubagents(this.#main)]) {
      const file = this.#files.get(path) ?? new GrowingFile(path);
      this.#files.set(path, file);
      for (const line of file.newLines()) {
        hasGrown = true;
        this.#layout.onLine(line, path, path !== this.#main);
      }
    }
    return hasGrown;
  }
}

/** An id comes from the agent and goes into a glob, so it must hold no special character. */
export function isSessionId(id: string): boolean {
  return /^[\w-]+$/.test(id);
}
