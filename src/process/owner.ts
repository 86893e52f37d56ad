import type { SandboxRequest } from "./sandbox/sandbox.ts";
import { clearScratch } from "./sandbox/scratch.ts";
import { type StopSignals, Supervisor } from "./supervisor.ts";
import { ProcessTree } from "./tree.ts";
import { startWatchdog } from "./watchdog.ts";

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
    const sandbox = owner.sandbox && (await (await import("./sandbox/sandbox.ts")).openSandbox(owner.sandbox));
    return await work(new Supervisor(env, mark, stop, sandbox ?? undefined, owner.withheld));
  } finally {
    await endProcesses(mark, stop.hurry);
    dismissWatchdog();
  }
}

/** Ends all that bears an owner's mark, and removes its temporary files. */
export async function endProcesses(mark: string, hurry?: AbortSignal): Promise<void> {
  await new ProcessTree(mark).end(hurry);
  clearScratch(mark);
}
