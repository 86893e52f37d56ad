import { endOf, type Node } from "../../guard/syntax.ts";
import type { Tree } from "../../guard/tree.ts";
import type { SourceFunction } from "./functions.ts";

/** An edit replaces the text between two offsets of a file. */
export interface Edit {
  from: number;
  to: number;
  text: string;
}

export interface SpoiledFile {
  path: string;
  root: Node;
  functions: SourceFunction[];
}

/**
 * A spoiler knows how to spoil the functions of one language. All of them keep what a loose test may ask of a value:
 * a number keeps its sign and moves towards zero where it can, and a text keeps its length and its punctuation, with
 * each digit, hexadecimal letter or other letter turned into another of its kind.
 */
export interface Spoiler {
  /** Returns no edits for a function that cannot be spoiled safely. */
  spoil(target: SourceFunction, path: string): Edit[];
  /** Returns whether a function is spoiled by skipping its body, since its effect is its result. */
  isSkipped(target: SourceFunction): boolean;
  /** Adds the code that the spoiled functions call. `files` are all the spoiled files of the language. */
  support(files: SpoiledFile[], tree: Tree): Promise<[path: string, edits: Edit[]][]>;
}

/** After this many spoiled calls a process gets true results, so that a loop which waits for one comes to an end. */
export const MAX_SPOILED_CALLS = 100_000;

export function insert(at: number, text: string): Edit {
  return { from: at, to: at, text };
}

/** The text goes after every other edit, even one at the very end of the file. */
export function append(text: string): Edit {
  return insert(Infinity, text);
}

export function replace(node: Node, text: string): Edit {
  return { from: node.from, to: endOf(node), text };
}

/** Edits must not overlap. Those at one offset keep their order. */
export function applyEdits(source: string, edits: Edit[]): string {
  let [result, end] = ["", 0];
  for (const { from, to, text } of edits.toSorted((a, b) => a.from - b.from)) {
    result += source.slice(end, from) + text;
    end = to;
  }
  return result + source.slice(end);
}
