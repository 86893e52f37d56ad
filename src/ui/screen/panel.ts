import { styled } from "../text/terminal.ts";
import { fit, type Row, widthOf } from "./rows.ts";

/** A panel is a titled part of the screen. Its heights leave the title out. */
export interface Panel {
  title: string;
  /** Every panel gets this many rows before any panel gets more. */
  least: number;
  most: number;
  rows(height: number): Row[];
}

/**
 * Stacks panels on exactly `height` rows. Rows are given out in the order of `byPriority`, and a panel that gets none
 * is left out. Spare rows become gaps.
 */
export function stack(panels: Panel[], byPriority: Panel[], width: number, height: number): Row[] {
  const heights = new Map<Panel, number>();
  let left = height;
  const grow = (panel: Panel, to: number): void => {
    const had = heights.get(panel);
    const more = Math.min(Math.min(to, panel.most) - (had ?? 0), left - Number(had === undefined));
    if (more <= 0) return;
    heights.set(panel, (had ?? 0) + more);
    left -= more + Number(had === undefined);
  };
  for (const panel of byPriority) grow(panel, panel.least);
  const hasGaps = left >= 2 * heights.size;
  if (hasGaps) left -= heights.size - 1;
  // The panels take one row each in turn, so that a long list does not starve the others.
  const shown = byPriority.filter((panel) => heights.has(panel));
  for (let round = left; round > 0; round--) for (const panel of shown) grow(panel, (heights.get(panel) ?? 0) + 1);

  const rows = panels
    .filter((panel) => heights.has(panel))
    .flatMap((panel, at) => [
      ...(hasGaps && at > 0 ? [[]] : []),
      heading(panel.title, width),
      ...exactly(heights.get(panel) ?? 0, panel.rows(heights.get(panel) ?? 0)),
    ]);
  return exactly(height, rows).map((row) => fit(row, width));
}

function heading(title: string, width: number): Row {
  return [styled("bold", title), styled("dim", ` ${"─".repeat(Math.max(0, width - widthOf([title]) - 1))}`)];
}

function exactly(height: number, rows: Row[]): Row[] {
  return Array.from({ length: Math.max(0, height) }, (_, at) => rows[at] ?? []);
}

/** Returns at most `height` rows. If some do not fit, the last row says how many. */
export function atMost(height: number, rows: Row[], describe = (hidden: number) => `and ${hidden} more`): Row[] {
  if (rows.length <= height || height === 1) return rows.slice(0, height);
  return [...rows.slice(0, height - 1), [styled("dim", `  ${describe(rows.length - height + 1)}`)]];
}
