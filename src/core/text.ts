// biome-ignore lint/suspicious/noControlCharactersInRegex: matching them is the point
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g;
const CONTROL = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;
export const DURATION = new RegExp(`^(?:0|(?:${DURATION_PART.source} ?)+)$`);

/**
 * Removes escape sequences, control characters and direction overrides, so that a terminal can only display the text.
 */
export function inert(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "").replace(CONTROL, "");
}

export function collapse(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Works like `clip`, but keeps the end of the text. */
export function clipStart(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(text.length - length + 1).replace(/^[\udc00-\udfff]/, "")}`;
}

export function oneLine(text: string, length: number): string {
  return clip(collapse(inert(text)), length);
}

/** Adds a full stop, unless the text has one of its own. */
export function sentence(text: string): string {
  return /[.!?…。！？]"?$/.test(text) ? text : `${text}.`;
}

/** The digits are grouped without `toLocaleString`, whose first call takes a fifth of what `ralph status` may take. */
export function count(amount: number, noun: string): string {
  return `${String(amount).replace(/\B(?=(?:\d{3})+$)/g, ",")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Lists the first few items, and says how many more there are. */
export function some(items: readonly string[], most = 5, separator = ", "): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(separator) + more;
}

/** Writes a duration in a form that flags take, such as `1m30s`. */
export function duration(ms: number): string {
  if (ms < 10_000) return `${Math.round(ms / 100) / 10}s`;
  const seconds = Math.round(ms / 1000);
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 };
  return Object.entries(parts)
    .map(([unit, amount]) => (amount > 0 ? amount + unit : ""))
    .join("");
}

/** Returns the milliseconds in a text that matches `DURATION`. */
export function parseDuration(text: string): number {
  return [...text.matchAll(DURATION_PART)].reduce(
    (sum, [, amount, unit]) => sum + Math.ceil(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]),
    0,
  );
}

export function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? Number(amount.toPrecision(2)) : amount.toFixed(2)}`;
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
