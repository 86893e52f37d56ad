import { until } from "../support/test.js";

/** Each list has one task, named after it. */
export const LISTS = Object.fromEntries(["A", "B", "C"].map((id) => [`${id}.md`, `- [ ] ${id}1 Step\n`]));

/** Starts a run of `A.md` in the foreground, and resolves once its agent waits for `go`. */
export async function startLive(p, ...flags) {
  const run = p.startRun("--tasks", "A.md", ...flags);
  await p.agentReaches("working");
  return run;
}

/** The agent does `deed` once it may go on with the first list, and finishes the others at once. */
export const gated = (deed = "work; claim") =>
  `if [ $TASK = A1 ]; then touch $OUT/working; await go; ${deed}; else echo "$FLAVOUR" > $OUT/flavour-$TASK; work; claim; fi`;

/** Queues a run of one list, and resolves to its id. */
export async function queue(p, list, { flags = [], env = {} } = {}) {
  const args = ["run", "--queue", "--json", "--agent-cmd", "agent", "--tasks", `${list}.md`, ...flags];
  const { code, stdout, stderr } = await p.start(args, { env }).done;
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout).runId;
}

/** A waiter and a run's watchdog both name the sandpit, and one of them is alive for as long as work is to come. */
export const allDone = (p) =>
  until(
    () => p.survivors().every((row) => row.includes("tmux")),
    () => `these to end: ${p.survivors()}`,
  );
