import { StringDecoder } from "node:string_decoder";
import { readPart } from "../system/files/inspect.ts";

/** Returns a generator of the lines that another process has appended to a file since the last call. */
export function growingFile(path: string): () => Generator<string> {
  const decoder = new StringDecoder();
  let position = 0;
  let unfinished = "";
  return function* () {
    for (let chunk = readPart(path, position); chunk.length > 0; chunk = readPart(path, position)) {
      position += chunk.length;
      const lines = decoder.write(chunk).split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
  };
}

/** A CLI keeps one file for the main session of a call, and one for each subagent at any depth. */
export interface SessionLayout {
  id: string;
  /** This method is called again until the main session's file exists. */
  findMain(): string | undefined;
  findSubagents(main: string): string[];
  onLine(line: string, path: string, inSubagent: boolean): void;
}

/**
 * Follows the records that a CLI keeps of a call. Codex and Gemini CLI print their tokens only at the end, not at all
 * when they are killed, and nothing while a subagent works, but they note each request there. Without the files, a
 * call goes by what was printed. The returned function passes on the new lines, and says whether there were any.
 */
export function sessionReader({ id, findMain, findSubagents, onLine }: SessionLayout): () => boolean {
  const files = new Map<string, () => Generator<string>>();
  let main: string | undefined;
  return () => {
    // The id comes from the agent and goes into a glob, so it must hold no special character.
    main ??= /^[\w-]+$/.test(id) ? findMain() : undefined;
    let hasGrown = false;
    for (const path of main === undefined ? [] : [main, ...findSubagents(main)]) {
      const newLines = files.get(path) ?? growingFile(path);
      files.set(path, newLines);
      for (const line of newLines()) {
        hasGrown = true;
        onLine(line, path, path !== main);
      }
    }
    return hasGrown;
  };
}
