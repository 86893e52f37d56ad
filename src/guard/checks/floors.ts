import { keyed, valuesOf } from "./config.ts";
import type { Step } from "./plan.ts";

const METRIC = "(lines|branches|functions|statements)";

const FLOOR = new RegExp(
  `^(?:(?:coverage\\.thresholds\\.|coverage\\.|coveragethreshold\\.|testcoverage)(?:.*\\.)?)?(?:${METRIC}|(100))$|^(?:cov|report\\.|main\\.)?failunder$`,
);

/** The coverage that a step demands, by what is measured. A threshold counts only while coverage is switched on. */
export function floors({ tool, settings, words }: Step): [metric: string, floor: number][] {
  const isOn = (key: RegExp): boolean => valuesOf(settings, key).some((value) => value !== "false");
  const SWITCHES: Record<string, boolean> = {
    vitest: isOn(/^coverage(?:\.enabled)?$/),
    jest: isOn(/^(?:collect)?coverage$/),
    pytest: isOn(/^cov$/),
    "node --test": isOn(/^experimentaltestcoverage$/),
    // Its own defaults are thresholds too, and differ by release.
    tap: false,
    coverage: !words.includes("run"),
    c8: isOn(/^(?:checkcoverage|100)$/) || words.includes("check-coverage"),
    nyc: isOn(/^checkcoverage$/) || words.includes("check-coverage"),
  };
  if (SWITCHES[tool] === false || isOn(/^nocov(?:erage)?$/)) return [];
  const found = new Map<string, number>();
  for (const [name, values] of settings) {
    const [match, metric = "lines", all] = FLOOR.exec(keyed(name)) ?? [];
    const value = all ? (values[0] === "false" ? 0 : 100) : Number(values.at(-1));
    if (!match || Number.isNaN(value)) continue;
    // Flags come first, and they win.
    for (const each of all ? METRIC.slice(1, -1).split("|") : [metric]) if (!found.has(each)) found.set(each, value);
  }
  return [...found];
}
