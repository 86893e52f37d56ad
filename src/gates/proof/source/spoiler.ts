import { type Edit, insertion } from "../../../core/edits.ts";
import { endOf, type Node } from "../../guard/syntax.ts";
import type { Tree } from "../../guard/tree.ts";
import type { SourceFunction } from "./functions.ts";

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

/** The text goes after every other edit, even one at the very end of the file. */
export function append(text: string): Edit {
  return insertion(Infinity, text);
}

export function replace(node: Node, text: string): Edit {
  return { start: node.from, end: endOf(node), text };
}
