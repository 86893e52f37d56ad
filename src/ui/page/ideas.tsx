import type { VNode } from "preact";
import { describeOptimization, formatNumber, type Idea, type Optimization } from "../../core/objective.ts";
import { percent } from "./format.ts";
import { GridLines } from "./grid-lines.tsx";
import { roundStep } from "./scale.ts";

const HEIGHT = 160;
/** An idea that has no figure is marked in a row of its own, below the axis. */
const UNMEASURED_Y = HEIGHT + 18;
const MARKS: Record<Idea["result"], { glyph: string; tone: string }> = {
  kept: { glyph: "●", tone: "good" },
  dropped: { glyph: "○", tone: "plain" },
  failed: { glyph: "×", tone: "bad" },
  undone: { glyph: "◇", tone: "warn" },
};

/** Charts every idea in the order of its verdict, with a line for the best figure so far. */
export function IdeasChart({ optimization }: { optimization: Optimization }): VNode {
  const { ideas, first } = optimization;
  const values = [first.value, ...ideas.flatMap(({ value }) => value ?? [])];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const step = roundStep(most - least || Math.abs(most) || 1, 4);
  const bottom = Math.floor(least / step);
  const levels = Math.max(1, Math.ceil(most / step) - bottom);
  const slots = ideas.length + 1;
  const x = (at: number): string => percent((at + 1) / slots);
  const y = (value: number): number => Number((HEIGHT * (1 - (value / step - bottom) / levels)).toFixed(1));
  const best = ideas.map(({ result, value }, at) =>
    result === "kept" && value !== null ? `H${at + 1}V${y(value)}` : "",
  );
  const summary = `The figure went ${describeOptimization(optimization)}.`;

  return (
    <figure class="card plot">
      <figcaption>
        <p>{summary}</p>
        <span class="soft">
          {Object.entries(MARKS)
            .map(([result, { glyph }]) => `${glyph} ${result}`)
            .join(", ")}
          . The line is the best figure so far, and the numbers below are iterations.
        </span>
      </figcaption>
      <svg height={HEIGHT + 44} role="img" aria-label={summary}>
        <GridLines
          values={Array.from({ length: levels + 1 }, (_, at) => (bottom + at) * step)}
          y={y}
          format={formatNumber}
        />
        <svg height={HEIGHT} viewBox={`0 0 ${slots} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
          <path class="curve" d={`M0 ${y(first.value)}${best.join("")}H${slots}`} />
        </svg>
        {ideas.map(({ iteration, result, value, words }, at) => (
          <g key={iteration}>
            <text class={`idea ${MARKS[result].tone}`} x={x(at)} y={value === null ? UNMEASURED_Y : y(value)}>
              <title>{`Iteration ${iteration}, ${result}${words ? `: ${words.idea}; ${words.result}` : ""}`}</title>
              {MARKS[result].glyph}
            </text>
            {at % Math.ceil(slots / 12) === 0 && (
              <text x={x(at)} y={HEIGHT + 42} text-anchor="middle">
                {iteration}
              </text>
            )}
          </g>
        ))}
      </svg>
    </figure>
  );
}
