import { resolve } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { some } from "../../core/text.ts";
import { readTextFile } from "../../system/files/text-file.ts";
import type { Choices } from "./choices.ts";
import { findPromptFile } from "./input.ts";

interface PromptSource {
  cwd: string;
  promptText: string | null;
  choices: Choices;
}

const BLANK = /\[FILL IN[:\]]/;
/** A prompt that only speaks of such marks can set them as code. */
const CODE_SPAN = /`[^`]*`/g;
const MOST_LINES = 8;

/** Returns the prompt, which is empty if there is none, and the file that it comes from. */
export function readPrompt({ cwd, promptText, choices }: PromptSource): { file: string | null; text: string } {
  const file = promptText === null ? findPromptFile(cwd, choices) : null;
  return { file, text: promptText ?? (file === null ? "" : readTextFile(resolve(cwd, file), file)) };
}

/** An agent would spend the night on whatever it guessed a template's blanks to mean. */
export function refuseBlanks(source: PromptSource): void {
  const { file, text } = readPrompt(source);
  const lines = text.split("\n").flatMap((line, at) => (BLANK.test(line.replace(CODE_SPAN, "")) ? `${at + 1}` : []));
  if (lines.length === 0) return;
  throw new UsageError(
    `${file ?? "The prompt"} still has a template's blanks, on line${lines.length > 1 ? "s" : ""} ${some(lines, MOST_LINES)}.`,
    "Replace each [FILL IN: …] with your own words, or remove its line. To keep one as text, put it in backticks.",
  );
}
