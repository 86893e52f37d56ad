import { existsSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { UsageError } from "../../core/errors.ts";
import { isLive, loadRunSummary } from "../../store/runs.ts";
import { journalFile, listProjects, listRuns, ralphHome, runFolder } from "../../system/home.ts";
import { print, styled } from "../../ui/text/terminal.ts";
import { serveDashboard } from "../../ui/web/server.ts";
import { startDetached } from "./detach.ts";
import type { Invocation } from "./program.ts";
import { refresh, whileRefreshing } from "./project.ts";

const HIGHEST_PORT = 65_535;
const POLL_MS = 1000;

/** The dashboard has nothing to clean up, so any signal may end it at once. */
export default async function ui({ flags }: Invocation): Promise<void> {
  const port = String(flags.port ?? 0);
  if (!/^\d+$/.test(port) || Number(port) > HIGHEST_PORT)
    throw new UsageError(`--port cannot be "${port}".`, `Give a number up to ${HIGHEST_PORT}, or leave it out.`);
  const address = await serveDashboard({ env: process.env, port: Number(port), ralph });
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

/** A command gets a process of its own, because it takes the project's lock, and its run outlives the dashboard. */
async function ralph(args: string[], cwd: string): Promise<void> {
  if (!existsSync(cwd)) throw new UsageError(`The project is no longer in ${cwd}.`, "Move it back there.");
  const env = { ...process.env, RALPH_HOME: ralphHome(process.env) };
  const { runId, exitCode, stderr } = await startDetached(args, { cwd, env }).result;
  // A run that has ended at once writes nothing to stderr, and its page says why it ended.
  if (runId === null && exitCode !== 0 && stderr.trim())
    throw new UsageError(stderr.trim().replace(/^error: /m, ""), "");
}
