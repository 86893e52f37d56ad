// A line such as `**Status**: COMPLETE` stands for the box of a heading that has none.

export interface StatusLine {
  line: number;
  /** The value is the text after the label, with any emoji and remark. */
  value: string;
  isDone: boolean;
}

const STATUS = /^((?:[-*+] )?\*{0,2}Status(?:\*{0,2}[:：]|[:：]\*{2})[ \t]+)(\S.*)/i;
const DONE = /^\P{L}*(?:done|completed?|finished)\P{L}*$/iu;
const OPEN =
  /^\P{L}*(?:not[ _-]started|to[ -]?do|pending|planned|open|in[ _-]progress|wip|blocked|incomplete)(?!\p{L})/iu;

/** Returns null for any other line, and for a status whose words Ralph does not know. */
export function findStatusLine(text: string, line: number): StatusLine | null {
  const value = STATUS.exec(text)?.[2]?.trimEnd() ?? "";
  const isDone = DONE.test(value);
  return isDone || OPEN.test(value) ? { line, value, isDone } : null;
}

export function withStatus(text: string | undefined, value: string): string {
  return (text ?? "").replace(
    STATUS,
    (_, label: string, old: string) => label + value + old.slice(old.trimEnd().length),
  );
}
