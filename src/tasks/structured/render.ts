import type { Pair, Value } from "./tree.ts";

const LITERAL = /^(?:true|false|-?(?:0|[1-9]\d*))$/;

export function asProse(pairs: readonly Pair[]): string[] {
  return pairs.flatMap(({ key, value }) => {
    const lines = linesOf(value);
    if (lines.length === 0) return [];
    return bullet(
      value.kind === "scalar" && lines.length === 1 ? [`${key.text}: ${lines[0]}`] : [`${key.text}:`, ...lines],
    );
  });
}

/** Renders a value as one line of JSON, which is also valid wherever YAML takes a value. */
export function asJson(value: Value): string {
  if (value.kind === "scalar") return LITERAL.test(value.text) ? value.text : JSON.stringify(value.text);
  if (value.kind === "sequence") return `[${value.items.map((item) => asJson(item.value)).join(", ")}]`;
  return `{${value.pairs.map((pair) => `${JSON.stringify(pair.key.text)}: ${asJson(pair.value)}`).join(", ")}}`;
}

function linesOf(value: Value): string[] {
  if (value.kind === "mapping") return asProse(value.pairs);
  if (value.kind === "sequence") return value.items.flatMap((item) => bullet(linesOf(item.value)));
  return value.text.trim() === "" ? [] : value.text.trim().split(/\r\n?|\n/);
}

function bullet(lines: string[]): string[] {
  return lines.map((line, at) => (at === 0 ? `- ${line}` : `  ${line}`.trimEnd()));
}
