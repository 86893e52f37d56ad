import type { VNode } from "preact";
import { duration } from "../../core/text.ts";
import type { Band, Report, Tone } from "../report/model.ts";
import { grouped, percent, timeWithin } from "./format.ts";
import { type Stretch, timeScale } from "./scale.ts";
import { type Look, lookOf } from "./words.ts";

const ROW = 40;
const AXIS = 22;
/** The share of the axis that a bar needs for its glyph, and on a phone. */
const ROOM = { wide: 0.035, narrow: 0.11 };
const TICKS = [0, 0.25, 0.5, 0.75, 1];
/** Height tells the results apart where a bar is too thin for its glyph. */
const HEIGHTS: Record<Tone | Band["kind"], number> = {
  good: 32,
  busy: 32,
  bad: 22,
  warn: 15,
  plain: 15,
  merging: 15,
  waiting: 6,
  stopped: 6,
};

export function Timeline({ report: { attempts, bands, startedAt, until } }: { report: Report }): VNode {
  const spans = attempts.map((attempt) => ({ ...attempt, from: attempt.startedAt, to: attempt.endedAt ?? until }));
  const scale = timeScale({ from: startedAt, to: until }, [
    ...spans,
    ...bands.filter(({ kind }) => kind === "merging"),
  ]);
  const lanes = [...new Set([...spans, ...bands].map(({ lane }) => lane))].sort((a, b) => (a ?? 1e9) - (b ?? 1e9));
  const hasLanes = lanes.some((lane) => lane !== null);
  const floorOf = (lane: number | null): number => (lanes.indexOf(lane) + 1) * ROW;
  const shareOf = ({ from, to }: Stretch): number => scale.place(to) - scale.place(from);
  const box = (stretch: Stretch & { lane: number | null }, height: number) => ({
    x: percent(scale.place(stretch.from)),
    y: floorOf(stretch.lane) - height - 1,
    width: percent(Math.max(shareOf(stretch), 0.001)),
    height,
  });
  const foot = lanes.length * ROW;

  return (
    <figure class="card">
      <div class={hasLanes ? "timeline with-lanes" : "timeline"}>
        <svg height={foot + AXIS} role="img" aria-label="Iterations over time. The list below has each of them.">
          {lanes.map((lane) => (
            <g key={lane}>
              <line class="grid" x2="100%" y1={floorOf(lane)} y2={floorOf(lane)} />
              {hasLanes && (
                <text x="-10" y={floorOf(lane) - 6} text-anchor="end">
                  {lane === null ? "Branch" : `Lane ${lane}`}
                </text>
              )}
            </g>
          ))}
          {bands.map((band) => (
            <rect key={`${band.lane} ${band.from}`} class={band.kind} {...box(band, HEIGHTS[band.kind])}>
              <title>{`${band.label}, ${duration(band.to - band.from)}`}</title>
            </rect>
          ))}
          {spans.map((span) => {
            const { word, glyph, tone } = lookOf(span);
            const share = shareOf(span);
            return (
              <a key={span.key} href={`#attempt-${span.key}`} class={tone} tabindex={-1}>
                <title>{`Iteration ${span.iteration}: ${word}, ${duration(span.to - span.from)}`}</title>
                <rect {...box(span, HEIGHTS[tone])} class={share > ROOM.wide / 4 ? "roomy" : undefined} />
                {share > ROOM.wide && (
                  <text
                    x={percent(scale.place(span.from) + share / 2)}
                    y={floorOf(span.lane) - HEIGHTS[tone] / 2 + 3}
                    class={share > ROOM.narrow ? undefined : "if-wide"}
                  >{`${span.iteration} ${glyph}`}</text>
                )}
              </a>
            );
          })}
          {TICKS.map((tick, at) => (
            <text
              key={tick}
              x={percent(tick)}
              y={foot + AXIS - 4}
              text-anchor={tick === 0 ? "start" : tick === 1 ? "end" : "middle"}
              class={at % 2 === 1 ? "if-wide" : undefined}
            >
              {timeWithin(scale.timeAt(tick), until - startedAt)}
            </text>
          ))}
        </svg>
      </div>
      <Legend looks={attempts.map(lookOf)} bands={bands} isShortened={scale.isShortened} />
    </figure>
  );
}

function Legend({ looks, bands, isShortened }: { looks: Look[]; bands: Band[]; isShortened: boolean }): VNode {
  const results = [...new Set(looks)].map((look) => ({
    shape: look.tone,
    text: `${look.glyph} ${look.word}`,
    figure: grouped(looks.filter((each) => each === look).length),
  }));
  const others = Array.from(new Map(bands.map(({ label, kind }) => [label, kind])), ([label, kind]) => ({
    shape: kind,
    text: label,
    figure: duration(bands.reduce((sum, band) => sum + (band.label === label ? band.to - band.from : 0), 0)),
  }));
  return (
    <figcaption class="legend">
      {[...results, ...others].map(({ shape, text, figure }) => (
        <span key={text}>
          <svg width="12" height="16" aria-hidden="true">
            <rect class={shape} width="12" y={16 - HEIGHTS[shape] / 2} height={HEIGHTS[shape] / 2} />
          </svg>
          {text} <b>{figure}</b>
        </span>
      ))}
      {isShortened && <span class="note">Long gaps are drawn shorter.</span>}
    </figcaption>
  );
}
