import { join } from "node:path";
import type { State } from "../../core/state.ts";
import { ownTokens } from "../../services/tokens.ts";
import { Git } from "../../system/git/git.ts";
import { hasIdentity, RALPH_IDENTITY } from "../../system/git/repository.ts";
import { markEnvironment } from "../../system/process/marks.ts";
import type { Sandbox, StopSignals } from "../../system/process/program.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { openSandbox } from "../../system/sandbox/confinement.ts";
import { outsidePath, type SandboxPlace, type SandboxRequest } from "../../system/sandbox/policy.ts";
import type { Run } from "../context.ts";
import { FOR_AGENT } from "../steps/prompt-files.ts";

/** A runtime is what all the programs of one command share, whichever work tree they run in. */
export interface Runtime {
  /** The agent and the checks get this environment. */
  env: NodeJS.ProcessEnv;
  /** This git works in the user's own work tree. It runs outside the sandbox, so `--sandbox` narrows its PATH. */
  users: Git;
  mark: string;
  stop: StopSignals;
  /** This folder, such as a run's, holds the command's records. */
  folder: string;
  sandboxFor(place: SandboxPlace): Promise<Sandbox | undefined>;
}

/** In the result, `anonymous` is true if git has no name for the user, so that commits are made in Ralph's. */
export async function openRuntime(
  request: SandboxRequest,
  { folder, stop }: Pick<Runtime, "folder" | "stop">,
): Promise<Runtime & { anonymous: boolean }> {
  const { input, mark } = request;
  // Each environment gets shells of its own to start git, so the usual run has only this one.
  const asUser = new Git(input.root, markEnvironment({ ...request.env, PATH: outsidePath(request) }, mark));
  const anonymous = !(await hasIdentity(asUser));
  const env = anonymous ? { ...request.env, ...RALPH_IDENTITY } : request.env;
  const users = anonymous ? new Git(input.root, { ...asUser.env, ...RALPH_IDENTITY }) : asUser;
  return { env, users, mark, stop, folder, anonymous, sandboxFor: (place) => openSandbox({ ...request, place }) };
}

/** Opens the sandbox and the supervisor for one work tree. `own` is the folder of that work tree's records. */
export async function openSupervisor(
  { env, mark, stop, folder, sandboxFor }: Runtime,
  { input, settings }: Pick<State, "input" | "settings">,
  { root, cwd, own } = { root: input.root, cwd: input.cwd, own: folder },
): Promise<Pick<Run, "supervisor" | "sandbox" | "temporary">> {
  const temporary = join(folder, "tmp");
  const sandbox = await sandboxFor({ root, cwd, temporary, readable: join(own, FOR_AGENT) });
  const supervisor = new Supervisor(env, mark, stop, sandbox, ownTokens(input, settings, env));
  return { supervisor, sandbox, temporary: sandbox?.temporary ?? temporary };
}
