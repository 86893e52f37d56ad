/** Cuts the middle out of a text that is too long: a log tells most at its two ends. */
export function fitBytes(text: string, most: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= most) return text;
  const room = Math.max(0, most - Buffer.byteLength("\n…\n"));
  const head = bytes.toString("utf8", 0, Math.ceil(room * 0.7)).replace(/\ufffd+$/, "");
  const tail = bytes.toString("utf8", bytes.length - Math.floor(room * 0.3)).replace(/^\ufffd+/, "");
  return `${head}\n…\n${tail}`;
}
