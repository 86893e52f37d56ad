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

/** The first few lines of a list, and how many more there are. */
export function firstItems(lines: string[], most: number): string {
  return [...lines.slice(0, most), ...(lines.length > most ? [`- and ${lines.length - most} more`] : [])].join("\n");
}

/** Cuts the middle out of a text that is too long: a log tells most at its two ends. */
export function fitBytes(text: string, most: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= most) return text;
  const room = Math.max(0, most - Buffer.byteLength("\n…\n"));
  const head = bytes.toString("utf8", 0, Math.ceil(room * 0.7)).replace(/\ufffd+$/, "");
  const tail = bytes.toString("utf8", bytes.length - Math.floor(room * 0.3)).replace(/^\ufffd+/, "");
  return `${head}\n…\n${tail}`;
}

function ticks(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}
