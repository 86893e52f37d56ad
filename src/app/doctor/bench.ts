import type { Input, Settings } from "../../core/settings.ts";
import type { Host } from "../../engine/session/session.ts";
import { withSupervisor } from "../../engine/session/with-supervisor.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { openScratch } from "../../system/process/scratch.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";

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
  const folder = openScratch(mark);
  const sandbox = confined && { input: confined.input, env, mark, settings: () => confined.settings };
  const owner = { ralph, env, mark, folder, sandbox, withheld, stop: { cancel: cancel.signal, hurry } };
  return withSupervisor(owner, (supervisor) => work({ supervisor, cwd, folder }));
}
