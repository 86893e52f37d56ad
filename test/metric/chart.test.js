import { expect, test } from "vitest";
import { ideasChart } from "../../src/ui/screen/ideas.ts";
import { textOf } from "../../src/ui/text/terminal.ts";

test("the live view has a bar for the first figure, and a mark for every idea", () => {
  const steady = (value) => ({ value, low: value, high: value });
  const ideas = [
    { iteration: 1, result: "dropped", value: 80 },
    { iteration: 2, result: "failed", value: null },
    { iteration: 3, result: "kept", value: 10 },
  ];
  const rows = ideasChart({ first: steady(50), best: steady(10), ideas }, 80);
  expect(rows.map((row) => row.map(textOf).join(""))).toEqual(["Ideas ▅█×▁  1 of 3 kept  from 50 to 10, -80%"]);
});
