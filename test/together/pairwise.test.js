import { CLASHES, clash, GROUPS } from "./choices.js";
import { expect, pairwise, test } from "./support.js";

/** With a seed of its own, the test takes in every choice, and about a minute. */
const SEED = process.env.RALPH_PAIRS_SEED;
const LEFT_OUT = [
  ...["uncommitted task file", "github", "linear", "prompt", "lanes on a branch", "push", "no-checks"],
  ...["on-fail reset", "on-fail continue", "on-fail stop", "approve first", "approve each", "flags at resume"],
];

test.for(pairwise(Number(SEED ?? 1), SEED ? [] : LEFT_OUT).map((names) => [names.join(", "), names]))(
  "every choice has its effect: %s",
  async ([, names], { together }) => {
    await (await together(names)).complete();
  },
);

test.for(CLASHES.map(([lists, cause]) => [lists.map(([first]) => first), cause]))(
  "%j is refused at the start",
  async ([names, cause], { together }) => {
    const { p, start } = await together(names);
    expect(await start()).toMatchObject({ code: 64, stderr: expect.stringContaining(cause) });
    expect([p.calls(), p.git("for-each-ref", "refs/ralph", "refs/heads/ralph")]).toEqual([0, ""]);
  },
);

test.for([1, 2, 3])("with seed %i, every two choices meet unless they clash", (seed) => {
  const rows = pairwise(seed);
  const groups = GROUPS.map((group) => Object.keys(group).filter((name) => !name.startsWith("no ")));
  const pairs = groups.flatMap((names, at) =>
    names.flatMap((one) => groups.slice(at + 1).flatMap((others) => others.map((other) => [one, other]))),
  );
  const unmet = pairs.filter((pair) => !rows.some((row) => pair.every((name) => row.includes(name))));
  expect(unmet).toEqual(pairs.filter(clash));
});
