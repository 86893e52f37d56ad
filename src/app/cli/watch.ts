import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isLive, loadRunSummary, type RunSummary } from "../../store/runs.ts";
import { journalFile } from "../../system/home.ts";
import { Follower } from "../../ui/follow.ts";
import { plainView } from "../../ui/text/plain-view.ts";
import { unblockTerminal } from "../../ui/text/slow-terminal.ts";
import { describeStatus } from "../../ui/text/status.ts";
import { print } from "../../ui/text/terminal.ts";
import { hasScreen } from "./host.ts";
import { whileRefreshing } from "./project.ts";

const POLL_MS = 250;
const DETACHING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Shows a run of another process until it ends, for `ralph status --watch`. */
export async function watch(run: RunSummary, plain: boolean): Promise<void> {
  const { state, holder } = run;
  if (state.ending && !holder) return print(describeStatus(run, Date.now()));
  // An agent may look at its own run, but gets no keys to steer it with.
  const isItsAgent = process.env.RALPH_RUN_ID === state.runId;
  try {
    await (plain || isItsAgent || !hasScreen(process.env)
      ? whileRefreshing(run, () => watchPlain(run))
      : watchOnScreen(run));
  } catch (error) {
    if (existsSync(journalFile(run.folder))) throw error;
    print([`Run ${state.runId} was removed, so there is nothing more to watch.`]);
  }
}

function printStatus({ project, state }: RunSummary): void {
  print(describeStatus(loadRunSummary(project, state.runId), Date.now()));
}

/** The plain view ends with the runner, so that a script that waits for it is not left hanging by a crash. */
async function watchPlain(run: RunSummary): Promise<void> {
  const view = plainView();
  let isPast = true;
  const follower = new Follower(run.folder, (event, state) => {
    if (!isPast && event.type !== "run-ended") view(event, state);
  });
  follower.catchUp(true);
  isPast = false;
  printStatus(run);
  if (!run.holder || run.state.ending) return;
  for (let live = true; live && process.stdout.writable; follower.catchUp(live)) {
    await sleep(POLL_MS);
    live = isLive(run);
  }
  print([""]);
  printStatus(run);
}

/** The live view outlasts a runner that dies, and goes on when the run is resumed. */
async function watchOnScreen(run: RunSummary): Promise<void> {
  const { Screen } = await import("../../ui/screen/screen.ts");
  const detached = new AbortController();
  const detach = (): void => detached.abort();
  const screen = new Screen(run.state, { project: run.project, folder: run.folder, detach });
  for (const signal of DETACHING_SIGNALS) process.on(signal, detach);
  process.on("SIGTSTP", () => screen.say("Press q to detach. The run goes on."));

  const follower = new Follower(run.folder, (event, state) => screen.show(event, state));
  const caughtUp = unblockTerminal(detached.signal);
  const show = async (): Promise<void> => {
    while (!detached.signal.aborted) {
      const live = isLive(run);
      const state = follower.catchUp(live);
      if (state.ending && !live) break;
      screen.assume(state);
      await sleep(POLL_MS);
    }
  };
  try {
    screen.open();
    await whileRefreshing(run, show, (text) => screen.say(text));
  } finally {
    screen.close();
    await caughtUp();
  }
  printStatus(run);
}
