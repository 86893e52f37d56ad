/** The crash tests draw their points from this seed. `npm run test:soak` sets a random one. */
export const SEED = Number(process.env.RALPH_CRASH_SEED ?? 0);

const TOTAL = Number(process.env.RALPH_CRASH_POINTS ?? 40);

/** The numbers of points at which a run is killed or interrupted, without lanes and with them. */
export const CRASH_POINTS = { serial: (TOTAL * 3) / 4, lanes: TOTAL / 4 };
