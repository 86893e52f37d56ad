import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { UsageError } from "../core/errors.ts";
import { ralphHome } from "../journal/home.ts";
import type { StoredRun } from "../journal/runs.ts";
import { print, styled } from "../views/terminal.ts";
import { serveDashboard } from "../views/web/server.ts";
import { ralphScript } from "./host.ts";
import type { Invocation } from "./program.ts";

const HIGHEST_PORT = 65_535;

/** It holds nothing that must be put away, so any signal may end it at once. */
export default async function ui({ flags }: Invocation): Promise<void> {
  const port = String(flags.port ?? 0);
  if (!/^\d+$/.test(port) || Number(port) > HIGHEST_PORT)
    throw new UsageError(`--port cannot be "${port}".`, `Give a number up to ${HIGHEST_PORT}, or leave it out.`);
  const address = await serveDashboard({ env: process.env, port: Number(port), cancel });
  print([
    styled("bold", address),
    "Open that in a browser. Whoever has it can steer your runs, until Ctrl+C ends the dashboard.",
  ]);
}

/** In a process of its own: closing a run takes the project's lock and catches Ctrl+C, and must not be broken off. */
async function cancel({ state }: StoredRun): Promise<void> {
  const child = spawn(process.execPath, [ralphScript(), "cancel"], {
    cwd: state.input.root,
    env: { ...process.env, RALPH_HOME: ralphHome(process.env) },
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
  });
  const [[code], complaint] = await Promise.all([once(child, "close"), text(child.stderr)]);
  if (code !== 0) throw new UsageError(`Run ${state.runId} could not be cancelled.`, complaint.trim());
}
