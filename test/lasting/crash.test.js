import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { liveHolder } from "../../src/store/lock.ts";
import { hasBegun, queuedRuns } from "../../src/store/queue.ts";
import { signal as send } from "../../src/system/process/tree.ts";
import {
  addUsersWork,
  expectTickedOnce,
  killRepeatedly,
  PATIENT,
  projectOf,
  runOrResume,
  SERIES,
  statusesOf,
  USERS_FILES,
} from "../support/crashes.js";
import { RALPH } from "../support/sandpit.js";
import { expect, test } from "../support/test.js";
import { LISTS, queue } from "./support.js";

const AGENT = '"$OUT/sleep" 600 &\nawait go; work; claim';
const IDS = ["A1", "B1", "C1"];

/** The queue is read before the lock, because a run takes the lock before it leaves the queue. */
const isAtRest = (p) => queuedRuns(projectOf(p)).every(({ state }) => state === "held") && !liveHolder(projectOf(p));

/** Returns the ids of the sandpit's waiters and queued runs, in the order in which they would start, the last first. */
function queuesProcesses(p) {
  return execFileSync("/bin/ps", ["axww", "-o", "pid=,command="], { encoding: "utf8" })
    .split("\n")
    .map((row) => ({ pid: Number.parseInt(row, 10), args: row.split(`${RALPH} `)[1] ?? "" }))
    .filter(({ args }) => args.includes(p.base) && /^(?:run|wait-in-queue) /.test(args))
    .sort((one, other) => (one.args < other.args ? 1 : -1))
    .map(({ pid }) => pid);
}

/** A kill hits the live run alone, or else every process of the queue, as a restart of the machine would. */
function inBackground(p, release) {
  const isDue = () => !p.running.has(release?.child) && isAtRest(p);
  const rest = async () => {
    while (!isDue()) await sleep(50);
  };
  return {
    isDue,
    async kill({ signal, variant }) {
      const holder = liveHolder(projectOf(p));
      if ((variant || signal === "SIGINT") && holder && hasBegun(projectOf(p), holder.runId)) {
        send(holder.pid, signal);
        return rest().then(() => true);
      }
      release?.child.kill("SIGKILL");
      let isHit = (await release?.done)?.signal === "SIGKILL";
      for (let pids = queuesProcesses(p); pids.length > 0; pids = queuesProcesses(p)) {
        for (const pid of pids) send(pid, "SIGKILL");
        isHit = true;
      }
      await rest();
      return isHit;
    },
    async finish() {
      if (release) expect(await release.done).toExit(0);
      await rest();
      expect(queuedRuns(projectOf(p))).toEqual([]);
      return true;
    },
  };
}

/** A user resumes the run that was stopped, and then releases the rest. */
function goOn(p) {
  if (!isAtRest(p)) {
    p.signalAgent("go");
    return inBackground(p);
  }
  const isLast = queuedRuns(projectOf(p)).length === 0;
  if (!isLast && statusesOf(p).at(-1).outcome === "complete") return inBackground(p, p.start(["resume", "--queue"]));
  const resumed = runOrResume(p);
  return { ...resumed, finish: () => resumed.finish().then(() => isLast) };
}

test.for(SERIES)("a queue survives $kills kills from seed $seed", PATIENT, (series, { project, task }) =>
  killRepeatedly(series, task, {
    stride: 9,
    async setUp() {
      const p = project({ ...LISTS, ...USERS_FILES }).agent(AGENT);
      const expectUsersWork = addUsersWork(p);
      // The check names the sandpit, so that each run's command line does.
      const flags = ["--check", `test -d '${p.out}'`, "--max-iterations", "0"];
      const runIds = [];
      for (const list of ["A", "B", "C"]) runIds.push(await queue(p, list, { flags }));
      return {
        p,
        launch: () => goOn(p),
        async expectEnd() {
          expect(statusesOf(p)).toMatchObject(runIds.map((runId) => ({ runId, outcome: "complete", verified: true })));
          expect(await p.status()).toMatchObject({ runId: runIds[2], queuedRuns: [] });
          expect(p.subjects()).toEqual(["start", ...IDS.map((id) => `${id} Step`)]);
          expectTickedOnce(p, IDS, ...Object.keys(LISTS));
          expect(p.tracked().filter((name) => name.endsWith(".txt"))).toEqual(IDS.map((id) => `${id}.txt`));
          expectUsersWork();
        },
      };
    },
  }),
);
