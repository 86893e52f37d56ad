import { expect, test } from "vitest";
import { COMMANDS } from "../../src/app/cli/commands.ts";
import { ALL_OPTIONS } from "../../src/engine/settings/options.ts";
import { CHOICES, flagsOf } from "./choices.js";

const TEMPORAL = "It needs a Temporal server. test/temporal/parity.test.js compares such runs with local ones.";
const FILTER = "It only narrows the tracker's list, before the run sees any task.";
const GIVEN = "The scenes add it themselves, wherever a run needs it.";

/** These flags are in no choice, each for a reason. */
const EXEMPT = {
  temporal: TEMPORAL,
  namespace: TEMPORAL,
  "task-queue": TEMPORAL,
  heartbeat: TEMPORAL,
  "local-logs": TEMPORAL,
  "no-local-logs": TEMPORAL,
  label: FILTER,
  milestone: FILTER,
  assignee: FILTER,
  project: FILTER,
  "from-anyone": "It only lets in a stranger's issues or pull request, before the run starts.",
  repo: GIVEN,
  poll: GIVEN,
  "max-iterations": GIVEN,
  "dry-run": "It starts no run.",
  plain: "The tests have no terminal, so every run without --json is plain.",
  "prompt-file": "It gives the same input as a prompt that is typed.",
  "completion-promise": "It only changes the word that ends a run on a prompt.",
  "agent-cmd": "A command reports no cost and takes no model, which other choices need. Most other tests use one.",
  "test-report": "It only says where a check writes its results.",
  "wait-for-human": "It only keeps the process alive where the scenes resume it.",
};

test("each flag of `ralph run` is in a choice of the pairs test, or is exempt for a reason", () => {
  const run = COMMANDS.Start.find(({ usage }) => usage.startsWith("run "));
  const own = Object.keys(run.flags).map((usage) => usage.match(/--([\w-]+)/)[1]);
  const scene = { source: [], number: 1, ids: ["T1"], out: "out" };
  const chosen = Object.values(CHOICES).flatMap((choice) =>
    ["fixed", "flags", "everyTime"].flatMap((kind) => flagsOf(choice, kind, scene)),
  );
  const unchosen = [...own, ...ALL_OPTIONS.map(({ name }) => name)].filter((name) => !chosen.includes(`--${name}`));
  expect(unchosen.sort()).toEqual(Object.keys(EXEMPT).sort());
});
