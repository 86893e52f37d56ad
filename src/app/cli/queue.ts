// These functions put runs in the queue. Each run then has a process of its own, which `wait-in-queue.ts` describes.
import { spawn } from "node:child_process";
import { refuseUnfitAgents } from "../../agents/agents.ts";
import { UsageError } from "../../core/errors.ts";
import { EXIT_CODES } from "../../core/events.ts";
import { required } from "../../core/state.ts";
import { shellQuote } from "../../core/text.ts";
import { type Request, setUp } from "../../engine/session/setup.ts";
import { ALL_OPTIONS } from "../../engine/settings/options.ts";
import { eventually } from "../../store/inbox.ts";
import { liveHolder, liveRunId } from "../../store/lock.ts";
import { isNext, type QueueEntry, queuedRuns, readEntry, reserveEntry, writeEntry } from "../../store/queue.ts";
import { projectFolder, ralphHome } from "../../system/home.ts";
import { findProcess } from "../../system/process/table.ts";
import { warnings } from "../../ui/text/banner.ts";
import { describeQueue } from "../../ui/text/queue.ts";
import { print, printJson } from "../../ui/text/terminal.ts";
import { ralphScript } from "./host.ts";
import type { Invocation } from "./program.ts";
import { refuseOwnAgent } from "./project.ts";

type Flags = Invocation["flags"];

/** These flags say how the command answers, and nothing about the run. */
const OUTPUT_FLAGS = ["queue", "detach", "json", "plain"];

/** Queues `ralph ARGV`. It is set up once now, so that a mistake is refused while the user is still there. */
export async function enqueue(request: Request, flags: Flags, argv: string[]): Promise<number> {
  const { env } = process;
  const project = projectFolder(ralphHome(env), request.root);
  refuseOwnAgent(project, "queue a run");
  const position = positionNow(project);
  const { settings } = await setUp(request, env);
  refuseUnfitAgents(settings, request.cwd, env);
  print(warnings(settings), process.stderr);
  const runId = reserveEntry(project);
  const command = displayedCommand(request.promptText, flags);
  const { fromPr, prPerTask } = settings;
  startWaiter(project, runId, { ...position, command, cwd: request.cwd, argv, fromPr, prPerTask });
  return report(project, [runId], flags);
}

/** Puts a held run back in the queue, or all of them. It gets this terminal's environment, since its own is gone. */
export async function releaseHeld(project: string, runId: string | undefined, flags: Flags): Promise<number> {
  refuseOwnAgent(project, "release a run that is held");
  const setting = Object.keys(flags).find((name) => !OUTPUT_FLAGS.includes(name));
  if (setting) {
    throw new UsageError(
      `--${setting} cannot change a run that is in the queue.`,
      "Leave it out, or drop the entry with `ralph cancel RUN` and queue the run again.",
    );
  }
  const held = queuedRuns(project).filter((run) => run.state === "held" && run.runId === (runId ?? run.runId));
  if (held.length === 0)
    throw new UsageError(runId ? `Run ${runId} is not held in the queue.` : "No run is held.", "See `ralph status`.");
  const ids = held.map((run) => run.runId);
  const position = positionNow(project);
  for (const id of ids) startWaiter(project, id, { ...required(readEntry(project, id), "entry"), ...position });
  return report(project, ids, flags);
}

function positionNow(project: string): Pick<QueueEntry, "queuedAt" | "behind"> {
  return { queuedAt: Date.now(), behind: liveRunId(project) ?? null };
}

/** The waiter reads its entry only once its input has ended, so an entry never exists without naming its waiter. */
function startWaiter(project: string, runId: string, entry: Omit<QueueEntry, "waiter">): void {
  const child = spawn(process.execPath, [ralphScript(), "wait-in-queue", project, runId], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const { pid = 0 } = child;
  child.unref();
  try {
    writeEntry(project, runId, { ...entry, waiter: { pid, started: findProcess(pid)?.started ?? "" } });
  } finally {
    child.stdin.on("error", () => {}).end();
  }
}

/** A run with nothing ahead of it is seen to start, so that `ralph status` shows it as soon as this command returns. */
async function report(project: string, ids: string[], { json }: Flags): Promise<number> {
  const [first = ""] = ids;
  const isQueued = (): boolean => queuedRuns(project).some(({ runId }) => runId === first);
  await eventually(() => !isNext(project, first) && !(liveHolder(project)?.runId === first && isQueued()));
  const queue = queuedRuns(project);
  for (const runId of ids) {
    const state = queue.find((run) => run.runId === runId)?.state;
    if (json) printJson({ type: "queued", runId, at: Date.now() });
    else print([`Run ${runId} ${state ? `is ${state}` : "has started in the background"}.`]);
  }
  const isHeld = queue.some(({ runId, state }) => ids.includes(runId) && state === "held");
  if (!json || isHeld) print(describeQueue(queue), json ? process.stderr : process.stdout);
  return isHeld ? EXIT_CODES.blocked : 0;
}

/** An agent can call `ralph status`, so the values of secret flags are left out. */
function displayedCommand(prompt: string | null, flags: Flags): string {
  const words = Object.entries(flags).flatMap(([name, given]) => {
    if (!given || OUTPUT_FLAGS.includes(name)) return [];
    if (given === true) return `--${name}`;
    const isSecret = ALL_OPTIONS.some((row) => row.name === name && (row.secret || row.hiddenFromAgent));
    return [given].flat().map((value) => `--${name} ${isSecret ? "…" : shellQuote(String(value))}`);
  });
  return ["ralph run", ...(prompt === null ? [] : [shellQuote(prompt)]), ...words].join(" ");
}
