import type { Input, Settings } from "../core/settings.ts";
import { newOwnerMark } from "../process/marks.ts";
import { openScratch } from "../process/scratch.ts";
import type { Supervisor } from "../process/supervisor.ts";
import type { Host } from "../run/session.ts";
import { withSupervisor } from "../run/with-supervisor.ts";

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
