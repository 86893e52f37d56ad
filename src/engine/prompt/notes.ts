import { paragraphs } from "../../core/markdown.ts";
import type { Note } from "../../core/steering.ts";
import { oneLine } from "../../core/text.ts";

/** A person's words go into the prompt whole, however long they are. */
export function notesSection(notes: Note[]): string {
  if (notes.length === 0) return "";
  return paragraphs("## From the user", ...notes.flatMap((note) => [introduction(note), note.text]));
}

function introduction(note: Note): string {
  const about = note.task === null ? "" : ` about ${oneLine(note.task, 60)}`;
  const once = note.task === null ? " No later iteration is told this, so write down what must last." : "";
  switch (note.kind) {
    case "message":
      return `The user sent this while the loop ran.${once}`;
    case "answer":
      return `An earlier iteration asked${about}: "${oneLine(note.question, 500)}"${once} The user answers:`;
    case "rejection":
      return `The user rejected earlier work${about}. It was undone, and \`git show ${note.shelf}\` has it.${once} The reason:`;
  }
}
