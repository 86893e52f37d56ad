import { describeProof, type ProofNote, proofNotes, tallyProofs } from "../../core/describe.ts";
import type { State } from "../../core/state.ts";
import { oneLine, sentence } from "../../core/text.ts";
import type { FormatAdvice } from "./advice.ts";
import { fields, type Line, styled } from "./terminal.ts";

const MOST_UNPROVEN = 10;
const MOST_PROVEN = 5;

const quote = (text: string): string => oneLine(text, 300);

/** Returns the summary's rows on how the closed tasks are proven. */
export function describeProofs(state: State, formatAdvice: FormatAdvice): Line[] {
  const notes = proofNotes(state);
  const rows = (isProven: boolean, most: number, describe: (note: ProofNote) => string[]): string[] => {
    const own = notes.filter((note) => note.isProven === isProven);
    const more = own.length > most ? [`and ${own.length - most} more, which \`ralph status --json\` lists`] : [];
    return [...own.slice(0, most).flatMap(describe), ...more];
  };
  const beneath = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  return fields({
    Proof: notes.length > MOST_PROVEN && tallyProofs(notes),
    Unproven: rows(false, MOST_UNPROVEN, ({ label, remarks, command }) => [
      oneLine(label, 100),
      ...beneath([...remarks.map(quote), `if it is done: ${formatAdvice(command)}`]),
    ]),
    Proven: rows(true, MOST_PROVEN, ({ label, how, tests, remarks }) => [
      `${oneLine(label, 60)}, ${how.replace("proven ", "")}${tests && `: ${quote(tests)}`}`,
      ...beneath(remarks.map(quote)),
    ]),
  });
}

/** Returns the live view's line on a task that has just closed. */
export function describeClosing(note: ProofNote, isOneOfSeveral: boolean): Line {
  const text = describeProof(note, quote);
  const line = isOneOfSeveral ? `${oneLine(note.label, 60)} is ${text}` : `It is ${text}`;
  return styled(note.isProven ? "green" : "yellow", `  ${sentence(line)}`);
}
