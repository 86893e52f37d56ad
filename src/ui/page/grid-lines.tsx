import type { VNode } from "preact";

interface Props {
  values: number[];
  /** Returns the height in the chart at which a value is drawn. */
  y(value: number): number;
  format(value: number): string;
}

/** Draws a labelled line across a chart at each value. */
export function GridLines({ values, y, format }: Props): VNode {
  return (
    <>
      {values.map((value) => (
        <g key={value}>
          <line class="grid" x2="100%" y1={y(value)} y2={y(value)} />
          <text x="-8" y={y(value) + 4} text-anchor="end">
            {format(value)}
          </text>
        </g>
      ))}
    </>
  );
}
