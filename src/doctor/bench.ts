import { dirname } from "node:path";
import type { Input, Settings } from "../core/settings.ts";
import { newOwnerMark } from "../process/marks.ts";
import { openSandbox } from "../process/sandbox/sandbox.ts";
import { clearScratch, openScratch } from "../process/sandbox/scratch.ts";
import { Supervisor } from "../process/supervisor.ts";
import { ProcessTree } from "../process/tree.ts";
import { startWatchdog } from "../process/watchdog.ts";
import type { Host } from "../run/session.ts";

/** Where programs run as they would in a run, with no journal and no lock. */
export interface Bench {
  supervisor: Supervisor;
  cwd: string;
  /** Takes the logs, and goes with the bench. */
  folder: string;
}

/** Nothing that `work` starts or logs outlives it, even if this process is killed. */
export async function withBench<T>(
  { env, ralph, cancel, hurry }: Host,
  {
    cwd,
    confined,
    withheld,
  }: { cwd: string; withheld: string[]; confined: { input: Input; settings: Settings } | null },
  work: (bench: Bench) => Promise<T>,
): Promise<T> {
  const mark = newOwnerMark();
  let dismissWatchdog: (() => void) | undefined;
  try {
    const sandbox = confined
      ? await openSandbox({ input: confined.input, env, mark, settings: () => confined.settings })
      : undefined;
    const folder = sandbox ? dirname(sandbox.temporary) : openScratch(mark);
    dismissWatchdog = startWatchdog(ralph, mark, folder);
    return await work({
      supervisor: new Supervisor(env, mark, { cancel: cancel.signal, hurry }, sandbox, withheld),
      cwd,
      folder,
    });
  } finally {
    await new ProcessTree(mark).end(hurry);
    clearScratch(mark);
    dismissWatchdog?.();
  }
}
