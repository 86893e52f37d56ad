import { styleText } from "node:util";
import { inert } from "../../core/text.ts";

type Style = "bold" | "dim" | "green" | "red" | "yellow" | "cyan";

/** An empty text is left out, so that callers can write `condition && text`. */
type Optional = string | false | null | undefined;

const NARROWEST = 30;
const LABEL_WIDTH = 11;

/** A line's text may come from anywhere, so `print` strips escape sequences from it. */
export type Line = string | { text: string; style: Style };

export function styled(style: Style, text: string): Line {
  return { text, style };
}

export function warning(text: string): Line {
  return styled("yellow", `  ! ${text}`);
}

export function warningLines(...texts: Optional[]): Line[] {
  return texts.flatMap((text) => (text ? warning(text) : []));
}

export function textOf(line: Line): string {
  return typeof line === "string" ? line : line.text;
}

export function withText(line: Line, text: string): Line {
  return typeof line === "string" ? text : { ...line, text };
}

export function print(lines: Line[], stream: NodeJS.WriteStream = process.stdout): void {
  if (lines.length === 0) return;
  const colour = stream.isTTY && stream.hasColors();
  const paint = (line: Line): string => {
    const text = inert(textOf(line));
    return colour && typeof line !== "string" ? styleText(line.style, text) : text;
  };
  stream.write(lines.map((line) => `${paint(line)}\n`).join(""));
}

/** Also escapes the 8-bit control characters, which `JSON.stringify` leaves and some terminals obey. */
export function printJson(value: unknown): void {
  const json = JSON.stringify(value).replace(/[\u007f-\u009f]/g, (each) => `\\u00${each.charCodeAt(0).toString(16)}`);
  process.stdout.write(`${json}\n`);
}

/** Returns a label with its values aligned beside it, or no lines if it has none. A long label gets its own line. */
export function field(label: string, ...values: Optional[]): Line[] {
  const lines = values.flatMap((value) => (value ? value.split("\n") : []));
  if (lines.length > 0 && label.length > LABEL_WIDTH) lines.unshift("");
  return lines.map((value, at) => `  ${(at === 0 ? label : "").padEnd(LABEL_WIDTH)} ${value}`.trimEnd());
}

export function fields(byLabel: Record<string, Optional | Optional[]>): Line[] {
  return Object.entries(byLabel).flatMap(([label, values]) => field(label, ...[values].flat()));
}

export function indent(text: string, prefix: string): string[] {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => (prefix + line).trimEnd());
}

/** Breaks text between words to fit a terminal. A command in backticks stays whole, so that it can be copied. */
export function wrapToTerminal(text: string, margin: number): string {
  const width = process.stdout.isTTY ? process.stdout.columns - margin : 0;
  if (!(width >= NARROWEST)) return text;
  const fit = (line: string): string[] => {
    const rows: string[] = [];
    for (const word of line.match(/ *(?:`[^`]*`|[^ ])+/g) ?? [""]) {
      const last = rows.at(-1);
      if (last === undefined) rows.push(word);
      else if (last.length + word.length > width) rows.push(word.trimStart());
      else rows[rows.length - 1] = last + word;
    }
    return rows;
  };
  return text.split("\n").flatMap(fit).join("\n");
}

/** Returns a time of day, with the date if that differs from the date of `now`. */
export function clockTime(time: number, now: number): string {
  const [date, clock] = new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().split(/[T.]/);
  return new Date(time).toDateString() === new Date(now).toDateString() ? `${clock}` : `${date} ${clock}`;
}
