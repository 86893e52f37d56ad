// The level of `--sandbox` adds a list of hosts, and keeps a command from writing anything that later runs outside.
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { MachineError, UsageError } from "../../core/errors.ts";
import type { Input } from "../../core/settings.ts";
import { filesBelow, pathOf, statFile } from "../files/inspect.ts";
import { realPath } from "../files/paths.ts";
import { Git, nulSplit } from "../git/git.ts";
import { type GitFolders, gitFolders } from "../git/repository.ts";
import type { Confined, Program, Sandbox, SandboxNeeds } from "../process/program.ts";
import { createCommondirPlaceholder, discard, openScratch } from "../process/scratch.ts";
import { credentialRules } from "./credential-stores.ts";
import { JOB_VARIABLE, type Job } from "./job.ts";
import {
  addedPaths,
  cacheFolder,
  cacheVariables,
  outsidePath,
  REGISTRIES,
  recordRules,
  type SandboxRequest,
  trustedPath,
} from "./policy.ts";
import { pathsWith, resolveRules, rulesFor } from "./rules.ts";

export const OUTER = fileURLToPath(new URL("sandbox-outer.js", import.meta.url));

export async function openStrictSandbox(request: SandboxRequest): Promise<Sandbox> {
  const { env, mark, settings } = request;
  const project = request.input.root;
  const input = { ...request.input, ...request.place };
  const added = (): string[] => addedPaths(settings(), request.input, env);
  const git = new Git(input.root, { ...env, PATH: outsidePath(request) });
  const folders = await gitFolders(git);
  await createControlPaths(git, folders);
  const readOnly = (await controlPaths(git, folders, input)).filter((each) => existsSync(each));
  refuseLinks(findLinks(input, folders, readOnly));

  mkdirSync(cacheFolder(project, env), { recursive: true, mode: 0o700 });
  const cache = realPath(cacheFolder(project, env));
  const scratch = openScratch(mark);
  const temporary = join(scratch, "tmp");

  const confine = ({ argv, needs, env: own }: Program, cwd: string): Confined | undefined => {
    if (!settings().sandbox) return undefined;
    const state = needs?.state ? seedState(scratch, needs.state) : {};
    const { PATH = "", NODE_OPTIONS = "" } = { ...env, ...own };
    const job: Job = {
      argv,
      cwd,
      env: { PATH, NODE_OPTIONS, ...cacheVariables(cache), ...needs?.state?.env, ...state },
      hosts: [...REGISTRIES, ...(needs?.hosts ?? []), ...settings().allowHosts],
      rules: resolveRules([
        ...credentialRules(needs, added(), env),
        ...recordRules(request),
        ...rulesFor("write", [input.root, folders.common, cache, temporary, ...Object.values(state), ...added()]),
        ...rulesFor("read", [createCommondirPlaceholder(scratch, folders.common), ...readOnly]),
      ]),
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
    env: {
      PATH: trustedPath(env, pathsWith("write", job.rules)),
      NODE_OPTIONS: undefined,
      [JOB_VARIABLE]: JSON.stringify(job),
    },
  };
}

/** Makes a state folder, with copies of the user's files and links to their folders. Returns the variables for it. */
function seedState(scratch: string, state: NonNullable<SandboxNeeds["state"]>): Record<string, string> {
  const { variable, aliases = [], within = "", seeds } = state;
  const folder = mkdtempSync(join(scratch, "state-"));
  mkdirSync(join(folder, within), { recursive: true });
  for (const seed of seeds.filter((path) => existsSync(path))) {
    const place = statSync(seed).isDirectory() ? symlinkSync : copyFileSync;
    place(seed, join(folder, within, basename(seed)));
  }
  return Object.fromEntries([variable, ...aliases].map((name) => [name, folder]));
}

/** There were no links when the sandbox opened, so a command has made these. */
function removeLinks(links: string[]): void {
  if (links.length === 0) return;
  for (const link of links) rmSync(link);
  throw new MachineError(
    `A command in the sandbox made ${links[0]} a symbolic link. Ralph writes there, so it removed it.`,
  );
}

/** These settings make another program run commands as soon as it opens the project, or they set up the next run. */
const SETTINGS = [".claude", ".mcp.json", ".vscode", ".idea", "ralph.config.toml"];

/** Lists the paths that say what git, and other programs outside the sandbox, will run. Not all of them exist. */
export async function controlPaths(git: Git, { own, common }: GitFolders, { root, cwd }: Input): Promise<string[]> {
  const worktrees = join(common, "worktrees");
  // An `include` can bring in a configuration file from the work tree.
  const origins = nulSplit(await git.run(["config", "--list", "--show-origin", "--name-only", "-z"]));
  return [
    ...origins.flatMap((field) => (field.startsWith("file:") ? resolve(git.root, field.slice("file:".length)) : [])),
    ...["config", "config.worktree", "hooks", "modules", "ralph"].map((name) => join(common, name)),
    ...["config.worktree", "commondir", "gitdir", "modules", "ralph"].map((name) => join(own, name)),
    ...(dirname(own) === worktrees ? readdirSync(worktrees).map((name) => join(worktrees, name)) : [worktrees]),
    join(root, ".git"),
    ...[root, cwd].flatMap((folder) => SETTINGS.map((name) => join(folder, name))),
  ].filter((path) => path !== own);
}

/** Creates empty hooks and configuration, since git would obey new ones, and only what exists can be read-only. */
async function createControlPaths(git: Git, { own, common }: GitFolders): Promise<void> {
  if (!statFile(join(common, "hooks"))) mkdirSync(join(common, "hooks"));
  if ((await git.ask(["config", "--bool", "extensions.worktreeConfig"])) === "true") {
    for (const folder of [own, common]) writeFileSync(join(folder, "config.worktree"), "", { flag: "a" });
  }
}

/** Finds links in the git folder and on the way to the task file, where Ralph writes from outside the sandbox. */
export function findLinks({ root, cwd, tasksFile }: Input, { common }: GitFolders, readOnly: string[]): string[] {
  const onTheWay = (path: string): string[] => (path.startsWith(`${root}/`) ? [...onTheWay(dirname(path)), path] : []);
  const named = [join(root, ".git"), ...onTheWay(resolve(cwd, tasksFile ?? "."))];
  const inGitFolder = filesBelow(common, readOnly).filter((entry) => entry.isSymbolicLink());
  // What lies beyond the first link is not the project's.
  return [named.find((path) => statFile(path)?.isSymbolicLink()) ?? [], inGitFolder.map(pathOf)].flat();
}

export function refuseLinks([link]: string[]): void {
  if (!link) return;
  throw new UsageError(
    `${link} is a symbolic link, which could lead Ralph's own writes out of the sandbox.`,
    "Put the real file or folder in its place.",
  );
}
