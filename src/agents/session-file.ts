import { closeSync, openSync, readSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { globSync } from "tinyglobby";
import type * as z from "zod";
import { parseLine } from "./json-lines.ts";

const CHUNK_BYTES = 64 * 1024;

/**
 * Follows the record that a CLI keeps of a session. Codex and Gemini CLI print their tokens only at the end, and not at
 * all when they are killed, but note each request there. Without the file, a call goes by what was printed.
 */
export class SessionFile<Entry> {
  readonly #schema: z.ZodType<Entry>;
  readonly #onEntry: (entry: Entry) => void;
  readonly #decoder = new StringDecoder();
  #find: () => string | undefined = () => undefined;
  #path: string | undefined;
  #position = 0;
  #unfinished = "";

  constructor(schema: z.ZodType<Entry>, onEntry: (entry: Entry) => void) {
    this.#schema = schema;
    this.#onEntry = onEntry;
  }

  /** The file is the one in `folders` under `home` whose name ends with the id. It need not exist yet. */
  expect(home: string, folders: string, id: string): void {
    if (/^[\w-]+$/.test(id)) this.#find = () => globSync(`${folders}/*-${id}.jsonl`, { cwd: home, absolute: true })[0];
  }

  catchUp(): void {
    this.#path ??= this.#find();
    for (let chunk = this.#read(); chunk.length > 0; chunk = this.#read()) {
      const lines = this.#decoder.write(chunk).split("\n");
      lines[0] = this.#unfinished + lines[0];
      this.#unfinished = lines.pop() ?? "";
      for (const entry of lines.flatMap((line) => parseLine(this.#schema, line) ?? [])) this.#onEntry(entry);
    }
  }

  #read(): Buffer {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let file: number | undefined;
    try {
      file = openSync(this.#path ?? "", "r");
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
