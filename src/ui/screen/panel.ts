import { styled } from "../terminal.ts";
import { fit, type Row, widthOf } from "./rows.ts";

/** A titled part of the screen. Its heights leave the title out. */
export interface Panel {
  title: string;
  /** With fewer rows than this it says too little, so it gets them before any panel gets more. */
  least: number;
  most: number;
  rows(height: number): Row[];
}

/**
 * Panels one under another, on exactly `height` rows. They are served in the order of `byNeed`, and one that cannot
 * have a row is left out. Rows that are over become gaps.
 */
export function stack(panels: Panel[], byNeed: Panel[], width: number, height: number): Row[] {
  const heights = new Map<Panel, number>();
  let left = height;
  const grow = (panel: Panel, to: number): void => {
    const had = heights.get(panel);
    const more = Math.min(Math.min(to, panel.most) - (had ?? 0), left - Number(had === undefined));
    if (more <= 0) return;
    heights.set(panel, (had ?? 0) + more);
    left -= more + Number(had === undefined);
  };
  for (const panel of byNeed) grow(panel, panel.least);
  const hasGaps = left >= 2 * heights.size;
  if (hasGaps) left -= heights.size - 1;
  // A row each in turn, so that a long list does not starve the others.
  const shown = byNeed.filter((panel) => heights.has(panel));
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

/** With the last row given over to a count of the others, if they do not all fit. */
export function atMost(height: number, rows: Row[], describe = (hidden: number) => `and ${hidden} more`): Row[] {
  if (rows.length <= height || height === 1) return rows.slice(0, height);
  return [...rows.slice(0, height - 1), [styled("dim", `  ${describe(rows.length - height + 1)}`)]];
}
