import fc from "fast-check";
import { expect, test } from "vitest";
import { timeScale } from "../../src/ui/page/scale.ts";

test("however long the gaps, work keeps its proportions and half of the time axis", () => {
  const turns = fc.array(fc.tuple(fc.nat(1e9), fc.integer({ min: 1000, max: 1e6 })), { minLength: 1, maxLength: 40 });
  const holds = (pairs) => {
    let now = 0;
    const busy = pairs.map(([gap, length]) => {
      now += gap + length;
      return { from: now - length, to: now };
    });
    const { place, timeAt } = timeScale({ from: 0, to: now }, busy);
    const shares = busy.map(({ from, to }) => place(to) - place(from));
    expect([place(0), place(now)]).toEqual([0, 1]);
    expect(shares.reduce((sum, share) => sum + share)).toBeGreaterThan(0.499);
    for (const [at, { from }] of busy.entries()) {
      expect(shares[at] / shares[0]).toBeCloseTo(pairs[at][1] / pairs[0][1], 3);
      expect(timeAt(place(from))).toBeCloseTo(from, 0);
    }
  };
  fc.assert(fc.property(turns, holds), { seed: 1 });
});
