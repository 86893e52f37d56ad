import { copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync, statSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { MachineError } from "../core/errors.ts";
import type { Input, Settings } from "../core/settings.ts";
import { ralphHome } from "../journal/home.ts";
import type { Confined, Needs, Program, Sandbox } from "../process/program.ts";
import { discard, occupyCommondir, openScratch } from "../process/scratch.ts";
import { Git } from "../workspace/git.ts";
import { JOB_VARIABLE, type Job } from "./job.ts";
import { addedPaths, cacheFolder, cacheVariables, isWithin, REGISTRIES, real, trustedPath } from "./policy.ts";
import { controlPaths, createControlPaths, findGitFolders, findLinks, refuseLinks } from "./project.ts";

export const OUTER = fileURLToPath(new URL("sandbox-outer.js", import.meta.url));

export interface SandboxRequest {
  input: Input;
  env: NodeJS.ProcessEnv;
  /** The runner's mark. Give it to `endProcesses` at the end. */
  mark: string;
  /** Asked for each command, since `resume` can change a live run's. */
  settings(): Settings;
  /** The folder of the run's worktrees, if it has any. */
  worktrees?: string | null;
  /** The work tree to confine commands to, if it is not the user's. */
  place?: Pick<Input, "root" | "cwd">;
}

/** PATH for what the runner starts outside the sandbox. */
export function outsidePath({ input, env, settings, worktrees }: SandboxRequest): string {
  const writable = [input.root, cacheFolder(input.root, env), ...addedPaths(settings(), input, env)];
  return trustedPath(env, [...writable, ...(worktrees ? [worktrees] : [])]);
}

export async function openSandbox(request: SandboxRequest): Promise<Sandbox> {
  const { env, mark, settings } = request;
  const project = request.input.root;
  const input = { ...request.input, ...request.place };
  const added = (): string[] => addedPaths(settings(), request.input, env);
  const git = new Git(input.root, { ...env, PATH: outsidePath(request) });
  const folders = await findGitFolders(git);
  await createControlPaths(git, folders);
  const control = (await controlPaths(git, folders, input)).filter((each) => existsSync(each));
  const records = real(ralphHome(env));
  const readOnly = isWithin(input.root, [records]) ? control : [...control, records];
  refuseLinks(findLinks(input, folders, readOnly));

  mkdirSync(cacheFolder(project, env), { recursive: true, mode: 0o700 });
  const cache = real(cacheFolder(project, env));
  const scratch = openScratch(mark);
  const temporary = join(scratch, "tmp");

  const confine = ({ argv, needs, env: own }: Program, cwd: string): Confined => {
    const state = needs?.state ? seedState(scratch, needs.state) : {};
    const extra = [...Object.values(state), ...(needs?.writable ?? []), ...added()];
    const { PATH = "", NODE_OPTIONS = "" } = { ...env, ...own };
    const job: Job = {
      argv,
      cwd,
      env: { PATH, NODE_OPTIONS, ...cacheVariables(cache), ...state },
      hosts: [...REGISTRIES, ...(needs?.hosts ?? []), ...settings().allowHosts],
      writable: [input.root, folders.common, cache, temporary, ...extra],
      // The library would make a placeholder for one that has gone.
      readOnly: [occupyCommondir(scratch, folders.common), ...readOnly.filter((each) => existsSync(each))],
      folder: scratch,
      temporary,
    };
    return {
      ...launch(job, env),
      stateFolder: Object.values(state)[0],
      after() {
        Object.values(state).forEach(discard);
        removeLinks(findLinks(input, folders, readOnly));
      },
    };
  };
  return { temporary, confine };
}

/** Until the command is inside, nothing that it could have written may be loaded. */
export function launch(job: Job, env: NodeJS.ProcessEnv): Pick<Confined, "argv" | "env"> {
  return {
    argv: [process.execPath, OUTER],
    env: { PATH: trustedPath(env, job.writable), NODE_OPTIONS: undefined, [JOB_VARIABLE]: JSON.stringify(job) },
  };
}

/** A new state folder, with copies of the user's files and links to their folders. Returns the variables that name it. */
function seedState(scratch: string, state: NonNullable<Needs["state"]>): Record<string, string> {
  const { variable, aliases = [], within = "", seeds } = state;
  const folder = mkdtempSync(join(scratch, "state-"));
  mkdirSync(join(folder, within), { recursive: true });
  for (const seed of seeds.filter((path) => existsSync(path))) {
    const place = statSync(seed).isDirectory() ? symlinkSync : copyFileSync;
    place(seed, join(folder, within, basename(seed)));
  }
  return Object.fromEntries([variable, ...aliases].map((name) => [name, folder]));
}

/** There were none when the sandbox opened, so these are a command's. */
function removeLinks(links: string[]): void {
  if (links.length === 0) return;
  for (const link of links) rmSync(link);
  throw new MachineError(
    `A command in the sandbox made ${links[0]} a symbolic link. Ralph writes there, so it removed it.`,
  );
}
