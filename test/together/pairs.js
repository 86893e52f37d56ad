import { CHOICES, GROUPS } from "./choices.js";
import { CLASHES, clash } from "./clashes.js";
import { coveringRows } from "./covering.js";

/** With a seed of their own, the tests take in every pair. */
export const SEED = process.env.RALPH_PAIRS_SEED;
export const HOSTED = Object.keys(CHOICES).filter((name) => CHOICES[name].hosted);
export const isHosted = (names) => names.some((name) => HOSTED.includes(name));

/** Such a run waits for new issues until it is stopped. Each of its pairs meets in another run. */
const isEndless = (names) =>
  ["pr-per-task", "every"].every((name) => names.includes(name)) &&
  ["issues", "linear"].some((name) => names.includes(name));

/** Runs in which every two choices that can go together do, but for those that are left out. */
export function pairwise(seed, leftOut = []) {
  const factors = GROUPS.map((group) => Object.keys(group).filter((name) => !leftOut.includes(name)));
  return coveringRows(factors, (names) => clash(names) || isEndless(names), seed).map((row) =>
    row.filter((name) => !name.startsWith("no ")),
  );
}

/** Each refusal has a run that must meet it. With a seed, so has each choice that it names. */
export const REFUSED = CLASHES.flatMap(([lists, cause]) => {
  const firsts = lists.map(([first]) => first);
  const others = lists.flatMap((list, at) => list.slice(1).map((name) => firsts.with(at, name)));
  return [firsts, ...(SEED ? others : [])].map((names) => [names, cause]);
});
