export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

export function code(text: string): string {
  return text.includes("`") ? `${ticks(text, 2)} ${text} ${ticks(text, 2)}` : `\`${text}\``;
}

/** Nothing in the text can close the fence. */
export function fenced(text: string): string {
  return `${ticks(text, 3)}\n${text}\n${ticks(text, 3)}`;
}

/** No line of the text can leave the quotation. */
export function quoted(text: string): string {
  const lines = text.split(/\r\n|[\n\r\u2028\u2029]/);
  return lines.map((line) => `> ${line}`.trimEnd()).join("\n");
}

/** Returns the first few lines of a list, and a line that says how many more there are. */
export function firstItems(lines: string[], most: number): string {
  return [...lines.slice(0, most), ...(lines.length > most ? [`- and ${lines.length - most} more`] : [])].join("\n");
}

function ticks(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}
