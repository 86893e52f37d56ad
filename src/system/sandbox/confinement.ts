// The default level of sandbox limits only files. The network, sockets and the agent's real state stay as they are.

import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { confinesAgents, confinesChecks } from "../../core/confinement.ts";
import { STACKS } from "../../core/stacks/stacks.ts";
import { statFile } from "../files/inspect.ts";
import { isWithin } from "../files/paths.ts";
import { Git } from "../git/git.ts";
import { gitFolders } from "../git/repository.ts";
import { ignoringErrors } from "../ignore-errors.ts";
import type { Confined, Program, Sandbox, SandboxNeeds } from "../process/program.ts";
import { listProcesses } from "../process/table.ts";
import { which } from "../process/which.ts";
import { credentialRules, ownPaths, signingRules } from "./credential-stores.ts";
import { addedPaths, expandPaths, recordRules, type SandboxRequest, trustedPath } from "./policy.ts";
import { type Rule, resolveRules, ruleAbove, rulesFor } from "./rules.ts";

/** Each program writes to these folders in an ordinary build. None of them is on PATH. */
const CACHES: [program: string, folders: string[]][] = [
  ...STACKS.flatMap(({ homeCaches = {} }) => Object.entries(homeCaches)),
  ["sh", ["~/.cache"]],
  ["sbt", ["~/.ivy2", "~/.sbt"]],
  ["dart", ["~/.pub-cache"]],
];

/** These caches are writable if they exist. Cargo's are its lock files, beside a `bin` folder that stays read-only. */
const OTHER_CACHES = [
  ...["~/.cargo", "$CARGO_HOME"].flatMap((home) =>
    [".package-cache", ".package-cache-mutate", ".global-cache"].map((name) => `${home}/${name}`),
  ),
  ...["~/.ccache", "~/.node-gyp", "~/Library/Caches", "~/Library/pnpm/store", "~/Library/Developer/Xcode/DerivedData"],
];

const IS_MACOS = process.platform === "darwin";
const SANDBOX_EXEC = "/usr/bin/sandbox-exec";
const NAMESPACES = ["--unshare-user", "--unshare-pid", "--ro-bind", "/", "/"];

/** This command succeeds only where an agent could start a full sandbox of its own. */
export const NESTED_SANDBOX = IS_MACOS
  ? [SANDBOX_EXEC, "-p", "(version 1)(allow default)", "/usr/bin/true"]
  : ["bwrap", ...NAMESPACES, "--proc", "/proc", "/bin/sh", "-c", ":"];

/** Opens the sandbox of the level that the settings choose. There is none where nothing could be confined. */
export async function openSandbox(request: SandboxRequest): Promise<Sandbox | undefined> {
  const { sandbox, confine } = request.settings();
  if (sandbox) return (await import("./strict.ts")).openStrictSandbox(request);
  return confine ? openConfinement(request) : undefined;
}

export async function openConfinement(request: SandboxRequest): Promise<Sandbox | undefined> {
  const { env, settings, input, place } = request;
  // A `bwrap` that lies in the project is not trusted.
  const confiner = IS_MACOS ? SANDBOX_EXEC : which("bwrap", { PATH: trustedPath(env, [input.root]) });
  if (!confiner) return undefined;
  const root = place?.root ?? input.root;
  const git = new Git(root, env);
  const [{ own, common }, signing] = await Promise.all([gitFolders(git), signingRules(git)]);

  const caches = expandCaches([...CACHES.flatMap(([, folders]) => folders), ...OTHER_CACHES], env);
  const rulesOf = (needs: SandboxNeeds | undefined): Rule[] => {
    if (!request.isDry)
      makeFolders([...cachesToMake(env), ...(needs?.folders ?? []), ...(place?.temporary ? [place.temporary] : [])]);
    const added = addedPaths({ allowWrite: [...settings().allowWrite, ...(needs?.allowed ?? [])] }, input, env);
    // The prompt lets the agent add tasks, and the list may lie outside the project.
    const list = addedPaths({ allowWrite: input.tasksFile ? [input.tasksFile] : [] }, input, env);
    return resolveRules([
      ...rulesFor("write", temporaryFolders(env)),
      ...rulesFor("read", [...expandPaths(["~"], env), input.root]),
      ...rulesFor("write", [...caches, ...ownPaths(needs)]),
      ...credentialRules(needs, added, env),
      ...signing.filter(({ path }) => !isWithin(path, added)),
      ...recordRules(request),
      ...rulesFor("read", [join(own, "ralph"), join(common, "ralph")]),
      ...rulesFor("write", [root, own, common, place?.temporary, ...added, ...list]),
    ]);
  };
  const wrap = (argv: string[], needs?: SandboxNeeds): string[] =>
    IS_MACOS
      ? [confiner, "-p", seatbeltProfile(rulesOf(needs), ownPaths(needs)), ...argv]
      : [confiner, ...bubblewrapOptions(rulesOf(needs)), "--", ...argv];

  let nests: boolean | undefined;
  const canNest = (): boolean => {
    // Codex does without a /proc of its own, which root cannot mount in there.
    const nested = [confiner, ...NAMESPACES, "/bin/sh", "-c", ":"];
    nests ??= !IS_MACOS && spawnSync(confiner, wrap(nested).slice(1), { env, stdio: "ignore" }).status === 0;
    return nests;
  };

  const confine = ({ argv, needs, ownSandbox, unconfined }: Program): Confined | undefined => {
    const applies = needs ? needs.folders.length > 0 && confinesAgents(settings()) : confinesChecks(settings());
    if (!applies || unconfined) return undefined;
    if (ownSandbox && !ownSandbox.without && !canNest()) return undefined;
    return { argv: wrap(ownSandbox?.without ?? argv, needs), env: {}, ...(!IS_MACOS && { commandOf }) };
  };
  return { confine, canLift: () => confinesChecks(settings()) };
}

function temporaryFolders(env: NodeJS.ProcessEnv): string[] {
  const folders = ["/tmp", "/var/tmp", ...expandPaths(["$TMPDIR", "$TMP", "$TEMP", "$XDG_RUNTIME_DIR"], env)];
  // On macOS, compilers keep their caches beside the user's temporary folder.
  return folders.map((folder) => (/^(?:\/private)?\/var\/folders\/.*\/T$/.test(folder) ? dirname(folder) : folder));
}

/** Bubblewrap passes on no signal. Its child is the first process of the namespace, whose first child is the command. */
function commandOf(bubblewrap: number): number {
  const table = listProcesses().sort((a, b) => Number(a.started) - Number(b.started) || a.pid - b.pid);
  const childOf = (pid: number): number => table.find(({ parent }) => parent === pid)?.pid ?? pid;
  return childOf(childOf(bubblewrap));
}

/** With every capability, root could undo the mounts. It keeps these, to use its files and to nest an agent's sandbox. */
const ROOT_CAPABILITIES = ["CAP_DAC_OVERRIDE", "CAP_SETFCAP"];

/** Returns the options of `bwrap` for resolved rules. In its own namespace, a command cannot see Ralph's process. */
function bubblewrapOptions(given: Rule[]): string[] {
  const movable = given.flatMap((rule) => movableAbove(rule, given));
  const rules = resolveRules([...given, ...rulesFor("write", movable)]);
  const capabilities = process.getuid?.() === 0 ? ROOT_CAPABILITIES : [];
  const hiddenFolders = rules.filter(({ path, access }) => access === "hide" && statFile(path)?.isDirectory());
  const mount = (rule: Rule): string[] => {
    const { path, access } = rule;
    if (access !== "hide") return [access === "write" ? "--bind-try" : "--ro-bind-try", path, path];
    // The mount allows no devices, so the file cannot be opened at all.
    return hiddenFolders.includes(rule) ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  };
  return [
    ...["--unshare-user", "--unshare-pid", "--cap-drop", "ALL", ...capabilities.flatMap((name) => ["--cap-add", name])],
    ...["--ro-bind", "/", "/", ...rules.filter(({ path }) => path === "/").flatMap(mount)],
    ...["--dev-bind", "/dev", "/dev", "--proc", "/proc"],
    ...rules.filter(({ path }) => path !== "/").flatMap(mount),
    // This comes last, because deeper rules have to make their mount points in these folders.
    ...hiddenFolders.flatMap(({ path }) => ["--remount-ro", path]),
  ];
}

/** Lists the folders that a command could rename to move a protected path. A mount point cannot be renamed. */
function movableAbove({ path, access }: Rule, rules: Rule[]): string[] {
  const above = ruleAbove(path, rules);
  if (access === "write" || above?.access !== "write") return [];
  const folders: string[] = [];
  for (let folder = dirname(path); folder !== above.path; folder = dirname(folder)) folders.push(folder);
  return folders;
}

/** A command cannot make a folder in the read-only home folder, so the installed programs' caches are made for it. */
function cachesToMake(env: NodeJS.ProcessEnv): string[] {
  const installed = CACHES.flatMap(([program, folders]) => (which(program, env) ? folders : []));
  return expandCaches(installed, env);
}

/** GOPATH is a list, and Go keeps its modules in the first folder. */
function expandCaches(paths: string[], env: NodeJS.ProcessEnv): string[] {
  return expandPaths(paths, { ...env, GOPATH: env.GOPATH?.split(delimiter)[0] });
}

function makeFolders(folders: string[]): void {
  // If this fails, the program could not make the folder without the sandbox either, and it will say so itself.
  for (const folder of folders) ignoringErrors(() => mkdirSync(folder, { recursive: true, mode: 0o700 }));
}

/**
 * Returns the profile of `sandbox-exec` for resolved rules, in which the last line that matches wins. A hidden path
 * keeps its metadata, since programs look at each folder on the way to a worktree. Beside each of `replaced`, a command
 * may make files whose names add a suffix, as a program does to lock a file or to replace it.
 */
export function seatbeltProfile(rules: Rule[], replaced: string[]): string {
  const linesFor = ({ path, access }: Rule): string[] => [
    `(${access === "hide" ? "deny" : "allow"} file-read-data (subpath ${quote(path)}))`,
    `(${access === "write" ? "allow" : "deny"} file-write* (subpath ${quote(path)}))`,
  ];
  return [
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (subpath "/dev"))',
    ...rules.flatMap(linesFor),
    ...replaced.map((path) => `(allow file-write* (prefix ${quote(`${path}.`)}))`),
  ].join("\n");
}

function quote(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&")}"`;
}
