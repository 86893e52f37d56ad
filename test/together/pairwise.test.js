import { GROUPS } from "./choices.js";
import { clash } from "./clashes.js";
import { HOSTED, isHosted, pairwise, REFUSED, SEED } from "./pairs.js";
import { expect, test } from "./support.js";

const LEFT_OUT = [
  ...["uncommitted task file", "issues", "linear", "prompt", "minimize", "maximize", "lanes on a branch", "push"],
  ...["no-checks", "on-fail reset", "on-fail continue", "on-fail stop", "approve first", "approve each"],
  ...["flags at resume", "until open", "no-review"],
];

// With a seed, test/forges/pairwise.test.js runs the rows that need a forge.
const ROWS = SEED ? pairwise(Number(SEED)).filter((names) => !isHosted(names)) : pairwise(1, [...LEFT_OUT, ...HOSTED]);

test.for(ROWS.map((names) => [names.join(", "), names]))(
  "every choice has its effect: %s",
  async ([, names], { together }) => {
    await (await together(names)).complete();
  },
);

test.for(REFUSED.filter(([names]) => !isHosted(names)))(
  "%j is refused at the start",
  async ([names, cause], { together }) => {
    await (await together(names)).refuse(cause);
  },
);

test.for([1, 2, 3])("with seed %i, every two choices meet unless they clash", (seed) => {
  const rows = pairwise(seed);
  const groups = GROUPS.map((group) => Object.keys(group).filter((name) => !name.startsWith("no ")));
  const pairs = groups.flatMap((names, at) =>
    names.flatMap((one) => groups.slice(at + 1).flatMap((others) => others.map((other) => [one, other]))),
  );
  const unmet = pairs.filter((pair) => !rows.some((row) => pair.every((name) => row.includes(name))));
  // --push with --until needs --from-pr, which refuses --until open.
  expect(unmet).toEqual(pairs.filter((pair) => clash(pair) || pair.join() === "push,until open"));
});
