import type { VNode } from "preact";
import { duration } from "../../core/text.ts";
import type { Interval, Report, Tone } from "../report/model.ts";
import { type Appearance, appearanceOf } from "../report/words.ts";
import { grouped, percent, timeWithin } from "./format.ts";
import { type TimeRange, timeScale } from "./scale.ts";

const ROW = 40;
const AXIS = 22;
/** A bar needs this fraction of the axis to show its label, on a wide screen and on a phone. */
const LABEL_SHARE = { wide: 0.035, narrow: 0.11 };
const TICKS = [0, 0.25, 0.5, 0.75, 1];
/** Height tells the results apart where a bar is too thin for its glyph. */
const HEIGHTS: Record<Tone | Interval["kind"], number> = {
  good: 32,
  busy: 32,
  bad: 22,
  warn: 15,
  plain: 15,
  merging: 15,
  waiting: 6,
  stopped: 6,
};

/** The bars only repeat the rows of the attempts, so screen readers and the Tab key skip them. */
export function Timeline({ report: { attempts, intervals, startedAt, until } }: { report: Report }): VNode {
  const spans = attempts.map((attempt) => ({ ...attempt, from: attempt.startedAt, to: attempt.endedAt ?? until }));
  const scale = timeScale({ from: startedAt, to: until }, [
    ...spans,
    ...intervals.filter(({ kind }) => kind === "merging"),
  ]);
  const lanes = [...new Set([...spans, ...intervals].map(({ lane }) => lane))].sort((a, b) => (a ?? 1e9) - (b ?? 1e9));
  const hasLanes = lanes.some((lane) => lane !== null);
  const floorOf = (lane: number | null): number => (lanes.indexOf(lane) + 1) * ROW;
  const shareOf = ({ from, to }: TimeRange): number => scale.place(to) - scale.place(from);
  const box = (range: TimeRange & { lane: number | null }, height: number) => ({
    x: percent(scale.place(range.from)),
    y: floorOf(range.lane) - height - 1,
    width: percent(Math.max(shareOf(range), 0.001)),
    height,
  });
  const foot = lanes.length * ROW;

  return (
    <figure class="card">
      <div class={hasLanes ? "timeline with-lanes" : "timeline"}>
        <svg height={foot + AXIS} aria-hidden="true">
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
          {intervals.map((interval) => (
            <rect
              key={`${interval.lane} ${interval.from}`}
              class={interval.kind}
              {...box(interval, HEIGHTS[interval.kind])}
            >
              <title>{`${interval.label}, ${duration(interval.to - interval.from)}`}</title>
            </rect>
          ))}
          {spans.map((span) => {
            const { word, glyph, tone } = appearanceOf(span);
            const share = shareOf(span);
            return (
              <a key={span.key} href={`#attempt-${span.key}`} class={tone} tabindex={-1}>
                <title>{`Iteration ${span.iteration}: ${word}, ${duration(span.to - span.from)}`}</title>
                <rect {...box(span, HEIGHTS[tone])} class={share > LABEL_SHARE.wide / 4 ? "roomy" : undefined} />
                {share > LABEL_SHARE.wide && (
                  <text
                    x={percent(scale.place(span.from) + share / 2)}
                    y={floorOf(span.lane) - HEIGHTS[tone] / 2 + 3}
                    class={share > LABEL_SHARE.narrow ? undefined : "if-wide"}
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
      <Legend appearances={attempts.map(appearanceOf)} intervals={intervals} isShortened={scale.isShortened} />
    </figure>
  );
}

function Legend({
  appearances,
  intervals,
  isShortened,
}: {
  appearances: Appearance[];
  intervals: Interval[];
  isShortened: boolean;
}): VNode {
  const results = [...new Set(appearances)].map((appearance) => ({
    shape: appearance.tone,
    text: `${appearance.glyph} ${appearance.word}`,
    figure: grouped(appearances.filter((each) => each === appearance).length),
  }));
  const others = Array.from(new Map(intervals.map(({ label, kind }) => [label, kind])), ([label, kind]) => ({
    shape: kind,
    text: label,
    figure: duration(
      intervals.reduce((sum, interval) => sum + (interval.label === label ? interval.to - interval.from : 0), 0),
    ),
  }));
  return (
    <figcaption class="legend wrap soft">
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
