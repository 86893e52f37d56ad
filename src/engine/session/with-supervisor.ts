import { endProcesses } from "../../system/process/owner.ts";
import type { StopSignals } from "../../system/process/program.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { startWatchdog } from "../../system/process/watchdog.ts";
import { openSandbox } from "../../system/sandbox/open.ts";
import type { SandboxRequest } from "../../system/sandbox/policy.ts";

/** A command that starts programs as a run does, but has no journal. */
interface Owner {
  /** The command that starts Ralph itself. */
  ralph: string[];
  env: NodeJS.ProcessEnv;
  mark: string;
  stop: StopSignals;
  /** The watchdog is given it, to clear up after a crash. */
  folder: string;
  sandbox: SandboxRequest | null;
  /** Variables that no program gets. */
  withheld?: string[];
}

/** Nothing that `work` starts outlives it, even if this process is killed. */
export async function withSupervisor<T>(owner: Owner, work: (supervisor: Supervisor) => Promise<T>): Promise<T> {
  const { ralph, env, mark, stop, folder } = owner;
  const dismissWatchdog = startWatchdog(ralph, mark, folder);
  try {
    const sandbox = owner.sandbox && (await openSandbox(owner.sandbox));
    return await work(new Supervisor(env, mark, stop, sandbox ?? undefined, owner.withheld));
  } finally {
    await endProcesses(mark, stop.hurry);
    dismissWatchdog();
  }
}
