import { spawn } from "node:child_process";
import { once } from "node:events";
import { statSync } from "node:fs";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../core/errors.ts";
import { refuseImpossibleResume } from "../../engine/session/resume-preconditions.ts";
import { isLive, loadRunSummary, type StoredRun } from "../../store/runs.ts";
import { journalFile, listProjects, listRuns, ralphHome, runFolder } from "../../system/home.ts";
import { print, styled } from "../../ui/text/terminal.ts";
import { serveDashboard } from "../../ui/web/server.ts";
import { ralphScript } from "./host.ts";
import type { Invocation } from "./program.ts";
import { refresh, whileRefreshing } from "./project.ts";

const HIGHEST_PORT = 65_535;
const POLL_MS = 1000;

/** The dashboard has nothing to clean up, so any signal may end it at once. */
export default async function ui({ flags }: Invocation): Promise<void> {
  const port = String(flags.port ?? 0);
  if (!/^\d+$/.test(port) || Number(port) > HIGHEST_PORT)
    throw new UsageError(`--port cannot be "${port}".`, `Give a number up to ${HIGHEST_PORT}, or leave it out.`);
  const address = await serveDashboard({
    env: process.env,
    port: Number(port),
    cancel,
    refuseUnfitResume: (run) => refuseImpossibleResume(run, { settings: run.state.settings, flags: {} }, process.env),
  });
  refreshRunsOnTemporal(ralphHome(process.env));
  print([
    styled("bold", address),
    "Open that in a browser. Whoever has it can steer your runs, until Ctrl+C ends the dashboard.",
  ]);
}

/** The dashboard reads only this machine's folders, so each run that is live on Temporal needs its copy refreshed. */
function refreshRunsOnTemporal(home: string): void {
  const skipped = new Set<string>();
  const sizes = new Map<string, number>();
  const poll = (project: string, runId: string): void => {
    const folder = runFolder(project, runId);
    const size = statSync(journalFile(folder), { throwIfNoEntry: false })?.size ?? 0;
    if (skipped.has(folder) || sizes.get(folder) === size) return;
    const run = loadRunSummary(project, runId);
    sizes.set(folder, size);
    if (!run.state.input.temporal) return void skipped.add(folder);
    if (!run.holder) return void refresh(run, { files: true });
    skipped.add(folder);
    const untilItEnds = async (): Promise<void> => {
      while (isLive(run)) await sleep(POLL_MS);
    };
    // Refreshing fails if the run is removed.
    void whileRefreshing(run, untilItEnds)
      .catch(() => {})
      .then(() => skipped.delete(folder));
  };
  const pollAll = (): void => {
    for (const project of listProjects(home)) {
      try {
        for (const runId of listRuns(project).slice(-1)) poll(project, runId);
      } catch {
        // The dashboard's page reports a damaged record itself.
      }
    }
  };
  pollAll();
  setInterval(pollAll, POLL_MS);
}

/** Cancels in a separate process, because that takes the project's lock, catches Ctrl+C, and must not be interrupted. */
async function cancel({ state }: StoredRun): Promise<void> {
  const child = spawn(process.execPath, [ralphScript(), "cancel"], {
    cwd: state.input.root,
    env: { ...process.env, RALPH_HOME: ralphHome(process.env) },
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  const [[code], stderr] = await Promise.all([once(child, "close"), text(child.stderr)]);
  if (code !== 0) throw new UsageError(`Run ${state.runId} could not be cancelled.`, stderr.trim());
}
