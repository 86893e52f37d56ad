// A seeded simulation of noisy measurements, which the quick test and bench/metric.js share.

/** Returns a generator of numbers from 0 to 1, which a seed fixes. */
function seeded(seed) {
  let count = seed * 0x10000;
  return () => {
    let bits = Math.imul(++count, 0x9e3779b1);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  };
}

const normal = (random) => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
const studentT3 = (random) => normal(random) / Math.hypot(normal(random), normal(random), normal(random));

/** `draw` gives the noise of the measurement numbered `at`, and `sd` is its standard deviation apart from any trend. */
export const NOISES = {
  Normal: { sd: 1, draw: normal },
  "Heavy tails (t, 3 degrees)": { sd: 1, draw: studentT3 },
  "Skewed (log-normal)": { sd: 2.161, draw: (random) => Math.exp(normal(random)) },
  "A spike of 20 in 1 run of 10": { sd: 6.083, draw: (random) => normal(random) + (random() < 0.1 ? 20 : 0) },
  "Drift of -0.5 a measurement": { sd: 1, draw: (random, at) => normal(random) - at / 2 },
  "Every second run 1 faster": { sd: 1.118, draw: (random, at) => normal(random) - (at % 2) },
  "Warm-up, from 10 slower": { sd: 1, draw: (random, at) => normal(random) + 10 / 2 ** at },
  "Rounded, off by 1 in 1 run of 5": { sd: 0.4, draw: (random) => -Number(random() < 0.2), isRounded: true },
  Steady: { sd: 1, draw: () => 0 },
};

/**
 * Tries one idea many times, each after a baseline of its own, and returns the share that each rule keeps and its mean
 * number of measurements. `gain` is in standard deviations. "Keep if lower" compares one sample with one of the baseline.
 */
export async function simulate({ compare, SAMPLES }, { sd, draw, isRounded }, { gain, trials, seed }) {
  const random = seeded(seed);
  const total = { kept: 0, measurements: 0, keptIfLower: 0 };
  for (let trial = 0; trial < trials; trial++) {
    let at = 0;
    const measure = (side) => {
      const value = 100 + draw(random, at++) - (side === "candidate" ? gain * sd : 0);
      return isRounded ? Math.round(value) : value;
    };
    const baseline = Array.from({ length: SAMPLES }, () => measure("best"));
    const steadyAt = new Set(baseline).size === 1 ? baseline[0] : null;
    at = 0;
    const { isGain, pairs } = await compare(measure, { direction: "minimize", steadyAt }, random);
    total.kept += Number(isGain);
    total.measurements += 2 * pairs.length;
    at = 0;
    total.keptIfLower += Number(measure("best") > measure("candidate"));
  }
  return Object.fromEntries(Object.entries(total).map(([name, sum]) => [name, sum / trials]));
}
