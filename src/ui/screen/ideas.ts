import { describeChange, type Optimization } from "../../core/objective.ts";
import { styled } from "../text/terminal.ts";
import { flow, type Row } from "./rows.ts";

const BARS = "▁▂▃▄▅▆▇█";
const COLOURS = { kept: "green", dropped: "dim", failed: "red", undone: "yellow" } as const;

/** Draws a bar for the first figure and for each idea that fits. An idea that has no figure is a cross. */
export function ideasChart({ first, best, ideas }: Optimization, width: number): Row[] {
  const shown = [{ result: "dropped" as const, value: first.value }, ...ideas].slice(-Math.max(1, width - 8));
  const values = shown.flatMap(({ value }) => value ?? []);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const bar = (value: number): string =>
    BARS.charAt(Math.round(((BARS.length - 1) * (value - least)) / (most - least || 1)));
  const bars = shown.map(({ result, value }) => styled(COLOURS[result], value === null ? "×" : bar(value)));
  const kept = ideas.filter(({ result }) => result === "kept").length;
  const parts = [
    [styled("dim", "Ideas "), ...bars],
    [`${kept} of ${ideas.length} kept`],
    [describeChange(first, best)],
  ];
  return flow(parts, width, "  ");
}
