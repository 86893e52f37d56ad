// This driver kills one run again and again, at seeded points, and resumes it after each kill.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { loadRunSummary } from "../../src/store/runs.ts";
import { journalFile, listRuns, projectFolder, runFolder } from "../../src/system/home.ts";
import { statusOf } from "../../src/ui/text/status.ts";
import { expect, until } from "./test.js";

const SEED = Number(process.env.RALPH_CRASH_SEED ?? 0);
const KILLS = Number(process.env.RALPH_CRASH_POINTS ?? 75);
/** Each scenario is a file named crash.test.js, and has an equal share of the kills. */
const SCENARIOS = 5;
const MOST_KILLS_IN_A_TEST = 50;
const COUNTS = ["iterations", "costUsd", "tokens", "runTimeMs"];

/** A scenario's test runs once for each of these. */
export const SERIES = Array.from({ length: Math.ceil(KILLS / SCENARIOS / MOST_KILLS_IN_A_TEST) }, (_, at) => ({
  kills: Math.min(MOST_KILLS_IN_A_TEST, Math.ceil(KILLS / SCENARIOS) - at * MOST_KILLS_IN_A_TEST),
  seed: SEED + at,
}));
/** The soak test runs fifteen series at once, and the timeout is only to catch a hang. */
export const PATIENT = { timeout: 1_800_000 };

/**
 * A kill comes once the journals have grown by `events` lines, and then a little `late`. With no events, it comes while
 * the command starts. `late` is a share of the time that the last start took, so that it suits any machine and load.
 * Each scenario has its own use for `variant`.
 */
function* pointsOf(seed, stride) {
  const percent = (most) => fc.nat(most).map((value) => value / 100);
  const moment = fc.oneof(
    { weight: 1, arbitrary: fc.record({ events: fc.constant(0), late: percent(100) }) },
    {
      weight: 5,
      arbitrary: fc.record({ events: fc.integer({ min: 1, max: stride }), late: fc.oneof(percent(3), percent(30)) }),
    },
  );
  const manner = fc.record({
    signal: fc.constantFrom("SIGKILL", "SIGKILL", "SIGKILL", "SIGKILL", "SIGINT"),
    atOnce: fc.constantFrom(true, false, false, false),
    variant: fc.boolean(),
  });
  for (const parts of fc.sample(fc.noBias(fc.tuple(moment, manner)), { seed, numRuns: 20 * MOST_KILLS_IN_A_TEST }))
    yield Object.assign({}, ...parts);
}

export const projectOf = (p) => projectFolder(p.env.RALPH_HOME, p.dir);

/** Returns what `ralph status --json` would print for each run, the oldest first, at no cost of a process. */
export const statusesOf = (p) =>
  listRuns(projectOf(p)).map((runId) => statusOf(loadRunSummary(projectOf(p), runId), Date.now()));

function countEvents(p) {
  const journals = listRuns(projectOf(p)).map((runId) => readFileSync(journalFile(runFolder(projectOf(p), runId))));
  let count = 0;
  for (const bytes of journals) for (let at = bytes.indexOf(10); at >= 0; at = bytes.indexOf(10, at + 1)) count++;
  return count;
}

/**
 * Starts `ralph ARGS`, or `ralph resume` if there is a run already, and returns a launch:
 *
 * - `isDue()` says that there is nothing more to wait for, as when the command has ended
 * - `kill(point)` resolves to whether it hit a live process
 * - `finish()` expects the work to end well by itself, and resolves to whether the scenario is over
 */
export function runOrResume(p, args, exitCode = 0) {
  const { child, done } = p.start(listRuns(projectOf(p)).length > 0 ? ["resume"] : args);
  return {
    isDue: () => !p.running.has(child),
    async kill({ signal, events }) {
      child.kill(signal);
      const result = await done;
      // Ctrl+C gives the code 130, unless the command has not begun its work or has finished it.
      if (result.signal === "SIGINT" && events > 0)
        expect(statusesOf(p).at(-1).outcome, result.stdout + result.stderr).toBeTruthy();
      return result.signal === signal || result.code === 130;
    },
    async finish() {
      expect(await done).toExit(exitCode);
      return true;
    },
  };
}

/**
 * Plays a scenario, in as many new projects as it takes, until `kills` kills have hit a live process. `setUp(round)`
 * resolves to `{ p, launch(point), expectEnd() }`. At most `stride` events lie between two kills.
 */
export async function killRepeatedly({ kills, seed }, task, { stride, setUp }) {
  const points = pointsOf(seed, stride);
  let startMs = 400;

  async function reach({ events, late }, p, launch) {
    const [before, launchedAt] = [countEvents(p), performance.now()];
    const awaitEvents = async (count) => {
      while (!launch.isDue() && countEvents(p) < before + count) await sleep(10);
    };
    if (events > 0) {
      await awaitEvents(1);
      startMs = performance.now() - launchedAt;
      await awaitEvents(events);
    }
    if (!launch.isDue()) await sleep(late * startMs);
  }

  task.meta.kills = 0;
  for (let round = seed; task.meta.kills < kills; round++) {
    const { p, launch: start, expectEnd } = await setUp(round);
    const expectNoCountBack = countWatcher(p);
    for (let isOver = false; !isOver; ) {
      const point = task.meta.kills < kills ? points.next().value : null;
      const launch = await start(point);
      if (point) await reach(point, p, launch);
      if (point && (await launch.kill(point))) {
        task.meta.kills++;
        // Either the watchdog clears up, or the resumed run does so itself.
        if (!point.atOnce) await allGone(p);
      } else isOver = await launch.finish();
      expectNoCountBack();
    }
    await expectEnd();
    await allGone(p);
  }
}

function countWatcher(p) {
  let last = [];
  return () => {
    const now = statusesOf(p);
    for (const [at, before] of last.entries()) {
      expect(now[at].runId).toBe(before.runId);
      for (const count of COUNTS) expect(now[at][count] ?? 0, count).toBeGreaterThanOrEqual(before[count] ?? 0);
    }
    last = now;
  };
}

/** This asks less often than the sandpit's `allGone`, since each question costs a process. */
function allGone(p) {
  return until(
    () => sleep(80).then(() => p.survivors().length === 0),
    () => `these to end: ${p.survivors()}`,
  );
}

/** Gives the user an edit, a staged change and a new file. Returns a function that expects them to be as they were. */
export function addUsersWork(p) {
  p.sh("echo 1 > edited; echo 1 > staged; git add staged; echo 1 > untracked");
  const look = () => [
    p.git("diff", "--cached"),
    p.git("diff"),
    p.read("untracked"),
    p.dirty().replace("?? check-output\n", ""),
  ];
  const before = look();
  return () => expect(look()).toEqual(before);
}

/** A project needs these files for `addUsersWork`. */
export const USERS_FILES = { edited: "0\n", staged: "0\n" };

/** Expects the history to tick each of these tasks once, and no other. */
export function expectTickedOnce(p, ids, ...lists) {
  const ticks = p.git("log", "-p", "--format=", "--", ...lists).match(/(?<=^\+- \[x\] )\w+/gm);
  expect(ticks.sort()).toEqual(ids);
}
