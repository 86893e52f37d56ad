export interface TimeRange {
  from: number;
  to: number;
}

/** A scale maps times to positions on an axis from 0 to 1, and back. */
export interface TimeScale {
  place(at: number): number;
  timeAt(place: number): number;
  /** A scale is shortened if some gap is drawn shorter than it was. */
  isShortened: boolean;
}

const FEWEST_SHARES = 8;

/** Shortens long gaps between `busy` ranges, so that a night's wait does not squeeze an hour's work out of sight. */
export function timeScale(whole: TimeRange, busy: TimeRange[]): TimeScale {
  const gaps: TimeRange[] = [];
  let reached = whole.from;
  for (const { from, to } of [...busy.toSorted((a, b) => a.from - b.from), { from: whole.to, to: whole.to }]) {
    if (from > reached) gaps.push({ from: reached, to: from });
    reached = Math.max(reached, to);
  }
  const length = ({ from, to }: TimeRange): number => to - from;
  const worked = reached - whole.from - gaps.reduce((sum, gap) => sum + length(gap), 0);
  const longGaps = gaps.filter((gap) => length(gap) > worked / busy.length);
  const longest = Math.max(1, worked / Math.max(FEWEST_SHARES, longGaps.length));

  const [times, places] = [[whole.from], [0]];
  let saved = 0;
  for (const gap of longGaps.filter((each) => length(each) > longest)) {
    times.push(gap.from, gap.to);
    places.push(gap.from - whole.from - saved, gap.from - whole.from - saved + longest);
    saved += length(gap) - longest;
  }
  const total = Math.max(1, reached - whole.from - saved);
  times.push(reached);
  places.push(total);
  return {
    place: (at) => interpolate(times, places, at) / total,
    timeAt: (place) => interpolate(places, times, place * total),
    isShortened: saved > 0,
  };
}

function interpolate(xs: number[], ys: number[], x: number): number {
  const next = xs.findIndex((each) => each > x);
  if (next <= 0) return ys.at(next) ?? 0;
  const [x0 = 0, x1 = 0, y0 = 0, y1 = 0] = [xs[next - 1], xs[next], ys[next - 1], ys[next]];
  return y0 + ((x - x0) / (x1 - x0)) * (y1 - y0);
}

/** Returns a round step that goes into `range` at most `most` times. */
export function roundStep(range: number, most: number): number {
  const power = 10 ** Math.floor(Math.log10(range / most));
  return power * ([1, 2, 5].find((factor) => factor * power * most >= range) ?? 10);
}
