import type { VNode } from "preact";
import { dollars } from "../../core/text.ts";
import type { Plot } from "../report/model.ts";
import { grouped, percent } from "./format.ts";
import { GridLines } from "./grid-lines.tsx";
import { roundStep } from "./scale.ts";

const HEIGHT = 110;
const MOST_DOTS = 40;
const COMPACT = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export function Plots({ plots }: { plots: Plot[] }): VNode {
  const missing = plots.filter(({ points }) => points.length === 0).map(({ title }) => title.toLowerCase());
  return (
    <>
      <div class="plots">{plots.map((plot) => plot.points.length > 0 && <Chart key={plot.title} {...plot} />)}</div>
      {missing.length > 0 && <p class="soft aside">Nothing was reported to plot for: {missing.join(", ")}.</p>}
    </>
  );
}

/** Lengths along the x axis are percentages, so that the chart stretches to any width and its text does not. */
function Chart({ title, unit, note, points }: Plot): VNode {
  const show = (value: number): string => (unit === "dollars" ? dollars(value) : COMPACT.format(value));
  const [first, last] = [points[0]?.[0] ?? 0, points.at(-1)?.[0] ?? 0];
  const slots = last - first + 1;
  const highest = points.reduce((most, [, value]) => Math.max(most, value), 0);
  const yStep = Math.max(unit === "dollars" ? 0 : 1, roundStep(highest || 1, 4));
  const levels = Math.max(1, Math.ceil(highest / yStep));
  const xStep = Math.max(1, roundStep(slots, 6));
  const x = (iteration: number): number => (iteration - first + 0.5) / slots;
  const y = (value: number): number => Number((HEIGHT * (1 - value / (levels * yStep))).toFixed(1));
  const xTicks = Array.from({ length: slots }, (_, at) => first + at).filter((each) => each % xStep === 0);
  const yTicks = Array.from({ length: levels + 1 }, (_, at) => at * yStep);
  const half = Math.min(slots > MOST_DOTS ? 0.5 : 0.35, slots / 20);
  const path = points.map(([iteration, value], at) => {
    const middle = iteration - first + 0.5;
    if (unit === "dollars") return `M${middle - half} ${HEIGHT}V${y(value)}h${2 * half}V${HEIGHT}z`;
    return `${at === 0 ? "M" : "L"}${middle} ${y(value)}`;
  });
  const summary = `${title}, by iteration. The highest is ${show(highest)}, and the last ${show(points.at(-1)?.[1] ?? 0)}.`;

  return (
    <figure class="card plot">
      <figcaption>
        <h3>{title}</h3>
        <span class="soft">{note}</span>
      </figcaption>
      <svg height={HEIGHT + 36} role="img" aria-label={summary}>
        <GridLines values={yTicks} y={y} format={show} />
        <svg height={HEIGHT} viewBox={`0 0 ${slots} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
          <path class={unit === "dollars" ? "columns" : "curve"} d={path.join("")} />
        </svg>
        {unit !== "dollars" &&
          points.length <= MOST_DOTS &&
          points.map(([iteration, value]) => (
            <circle key={iteration} cx={percent(x(iteration))} cy={y(value)} r="3.5">
              <title>{`Iteration ${iteration}: ${grouped(value)}`}</title>
            </circle>
          ))}
        {xTicks.map((iteration) => (
          <text key={iteration} x={percent(x(iteration))} y={HEIGHT + 17} text-anchor="middle">
            {iteration}
          </text>
        ))}
        <text x="50%" y={HEIGHT + 34} text-anchor="middle">
          Iteration
        </text>
        <text transform={`translate(-50 ${HEIGHT / 2}) rotate(-90)`} text-anchor="middle">
          {unit}
        </text>
      </svg>
    </figure>
  );
}
