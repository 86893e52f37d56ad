import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { glob } from "tinyglobby";
import { UsageError } from "../../core/errors.ts";
import { code, fenced, paragraphs } from "../../core/markdown.ts";
import { clip, count, oneLine } from "../../core/text.ts";
import { readTextFile } from "../../system/files/text-file.ts";

export interface Idea {
  /** The banner shows the label, and the planner reads the text. */
  label: string;
  text: string;
  /** The plan keeps these words, which name a folder or a long file in place of quoting it. */
  request: string;
}

export const SPECS_FOLDER = "specs";
const DOCUMENT = /\.(?:mdx?|markdown|txt|rst|adoc|feature)$/i;
const PATH_LIKE = /^[\w./~@-]+(?:\.(?:md|txt)|\/)$/i;
const MAX_REQUEST = 2000;
const MAX_FILES = 500;
const MAX_QUOTED_BYTES = 200_000;

/** An argument is the idea itself, unless it names a file or a folder. */
export async function readIdea(cwd: string, argument: string): Promise<Idea> {
  if (argument.trim() === "") throw noIdea("The idea is empty.");
  const path = resolve(cwd, argument);
  // A mistyped name must not be planned for as if it were the idea.
  if (!existsSync(path) && !PATH_LIKE.test(argument)) return typedIdea(argument);
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
    return {
      label: argument,
      text: await readFolder(path, argument),
      request: `Do what the files in ${code(argument)} ask for.`,
    };
  const text = readTextFile(path, argument);
  if (text.trim() === "") throw noIdea(`${argument} is empty.`);
  const request =
    text.length > MAX_REQUEST ? `Do what ${code(argument)} asks for. It begins:\n${clip(text, MAX_REQUEST)}` : text;
  return { label: argument, text, request };
}

export function typedIdea(text: string): Idea {
  return { label: `"${oneLine(text, 70)}"`, text, request: text };
}

export function noIdea(cause: string): UsageError {
  return new UsageError(cause, 'Say what to build: ralph plan "IDEA", ralph plan FILE, or ralph plan FOLDER.');
}

/** Documents are quoted while there is room. The planner can open the rest. */
async function readFolder(path: string, name: string): Promise<string> {
  const files = (await glob("**", { cwd: path, ignore: ["**/node_modules"] })).sort();
  if (files.length === 0) throw noIdea(`${name} has no files.`);
  if (files.length > MAX_FILES)
    throw new UsageError(`${name} has more than ${count(MAX_FILES, "file")}.`, "Name a folder or a file in it.");

  let room = MAX_QUOTED_BYTES;
  const parts = files.map((file) => {
    const shown = join(name, file);
    const { size } = statSync(join(path, file));
    if (!DOCUMENT.test(file) || size > room) return `${code(shown)} is not quoted here. Read it yourself.`;
    room -= size;
    return `${code(shown)}:\n\n${fenced(readTextFile(join(path, file), shown))}`;
  });
  return paragraphs(`Plan whatever these specifications ask for that the project does not do yet.`, ...parts);
}
