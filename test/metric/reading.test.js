import { expect, test } from "vitest";
import { MeasureReader } from "../../src/gates/checks/measure-reader.ts";

test.for([
  ["bench", "warming up\n\x1b[32m1,234.5\x1b[0m\r\n\n", 0, 1234.5],
  ["bench", " -1.5e-3 ", 0, -0.0015],
  ["bench", "87.5%", 0, 87.5],
  ["bench", "step\r1\r2\r700", 0, 700],
  ["bench", "12 ms", 0, null],
  ["bench", "1,5", 0, null],
  ["bench", "NaN", 0, null],
  ["bench", "", 0, null],
  ["bench", "0", 1, null],
  ["tsc | grep -c 'error TS'", "0", 1, 0],
  ["tsc | grep -E -ic 'a|b'", "0", 1, 0],
  ["tsc | grep -c error", "sh: 1: tsc: not found\n0", 1, null],
  ["grep -c error log; false", "0", 1, null],
  ["grep -c error missing", "0", 2, null],
])("`%s` prints %j and exits with %i, which gives %s", ([command, output, exitCode, figure]) => {
  const measure = { name: "it", command, report: null, reading: { kind: "last-line" }, atLeast: null, atMost: null };
  const reader = new MeasureReader(measure, ".");
  for (const line of output.split("\n")) reader.add(line);
  const result = reader.judge({ exitCode, timedOut: false, ms: 1, excerpt: "" });
  expect(result.passed ? result.measure.value : null).toBe(figure);
});
