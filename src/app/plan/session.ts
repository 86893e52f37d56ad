import { join } from "node:path";
import { clearTheWay } from "../../engine/session/launch.ts";
import type { Host } from "../../engine/session/session.ts";
import { withSupervisor } from "../../engine/session/with-supervisor.ts";
import { hideVariables } from "../../services/notify/secrets.ts";
import { PLANNING } from "../../store/lock.ts";
import { lockWorkTree } from "../../store/work-tree-lock.ts";
import { Git } from "../../system/git/git.ts";
import { hasIdentity, RALPH_IDENTITY } from "../../system/git/repository.ts";
import { makePrivateFolder, newRunId, projectFolder, ralphHome } from "../../system/home.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { endProcesses } from "../../system/process/owner.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import { outsidePath } from "../../system/sandbox/policy.ts";
import { Checkpoint } from "./checkpoint.ts";
import { awaitSweep, plansFolder } from "./crash.ts";
import type { Setup } from "./setup.ts";

/** The project, while nothing else may work in it. */
export interface ProjectLock {
  project: string;
  mark: string;
  /** About an earlier planning that died. */
  warnings: string[];
}

export interface Session {
  /** Holds the prompts and logs. It is not among the runs' folders. */
  folder: string;
  /** The one folder outside the project that the planner is let into. */
  readable: string;
  checkpoint: Checkpoint;
  supervisor: Supervisor;
  stop: AbortSignal;
}

export async function withLock<T>(host: Host, root: string, work: (tenure: ProjectLock) => Promise<T>): Promise<T> {
  const project = projectFolder(ralphHome(host.env), root);
  const warnings = await awaitSweep(project);
  // The ticks that a crashed run left unverified must not be kept as done.
  await clearTheWay(host, root);
  const mark = newOwnerMark();
  const lock = await lockWorkTree(new Git(root, host.env), PLANNING, mark);
  try {
    if (lock.dead) await endProcesses(lock.dead.mark);
    return await work({ project, mark, warnings });
  } finally {
    lock.release();
  }
}

/** Nothing that `work` starts outlives it, even if this process dies. */
export async function withSession<T>(
  host: Host,
  { project, mark }: ProjectLock,
  setup: Setup,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { input, settings } = setup;
  const folder = join(plansFolder(project), newRunId(new Date()));
  const readable = join(folder, "for-agent");
  makePrivateFolder(readable);
  hideVariables(host.env, settings);
  const place = { root: input.root, cwd: input.cwd, readable };
  const sandbox = { input, env: host.env, mark, settings: () => settings, place };
  const trusted = { ...host.env, PATH: outsidePath(sandbox) };
  const env = (await hasIdentity(new Git(input.root, trusted))) ? host.env : { ...host.env, ...RALPH_IDENTITY };
  const stop = { cancel: host.cancel.signal, hurry: host.hurry };
  return withSupervisor({ ralph: host.ralph, env, mark, stop, folder, sandbox }, (supervisor) => {
    const checkpoint = Checkpoint.create(folder, setup, mark, trusted);
    return work({ folder, readable, checkpoint, supervisor, stop: stop.cancel });
  });
}
