// The default level of sandbox limits only files. The network, sockets and the agent's real state stay as they are.
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { confinesAgents, confinesChecks } from "../../core/confinement.ts";
import { isWithin } from "../files/paths.ts";
import { Git } from "../git/git.ts";
import { gitFolders } from "../git/repository.ts";
import type { Confined, Program, Sandbox, SandboxNeeds } from "../process/program.ts";
import { listProcesses } from "../process/table.ts";
import { which } from "../process/which.ts";
import { bubblewrapOptions } from "./bubblewrap.ts";
import { cachesToMake, makeFolders, usualCaches } from "./caches.ts";
import { credentialRules, ownPaths, signingRules } from "./credential-stores.ts";
import { addedPaths, expandPaths, recordRules, type SandboxRequest, trustedPath } from "./policy.ts";
import { type Rule, resolveRules, rulesFor } from "./rules.ts";
import { SANDBOX_EXEC, seatbeltProfile } from "./seatbelt.ts";

const IS_MACOS = process.platform === "darwin";
const NAMESPACES = ["--unshare-user", "--unshare-pid", "--ro-bind", "/", "/"];

/** This command succeeds only where an agent could start a full sandbox of its own. */
export const NESTED_SANDBOX = IS_MACOS
  ? [SANDBOX_EXEC, "-p", "(version 1)(allow default)", "/usr/bin/true"]
  : ["bwrap", ...NAMESPACES, "--proc", "/proc", "/bin/sh", "-c", ":"];

/** Finds the program that confines on this system, if it is installed. One that lies in the project is not trusted. */
function findConfiner({ input, env }: SandboxRequest): string | null {
  return IS_MACOS ? SANDBOX_EXEC : which("bwrap", { PATH: trustedPath(env, [input.root]) });
}

export async function openConfinement(request: SandboxRequest): Promise<Sandbox | undefined> {
  const { env, settings, input, place } = request;
  const confiner = findConfiner(request);
  if (!confiner) return undefined;
  const root = place?.root ?? input.root;
  const git = new Git(root, env);
  const [{ own, common }, signing] = await Promise.all([gitFolders(git), signingRules(git)]);

  const rulesOf = (needs: SandboxNeeds | undefined): Rule[] => {
    if (!request.isDry)
      makeFolders([...cachesToMake(env), ...(needs?.folders ?? []), ...(place?.temporary ? [place.temporary] : [])]);
    const added = addedPaths({ allowWrite: [...settings().allowWrite, ...(needs?.allowed ?? [])] }, input, env);
    // The prompt lets the agent add tasks, and the list may lie outside the project.
    const list = addedPaths({ allowWrite: input.tasksFile ? [input.tasksFile] : [] }, input, env);
    return resolveRules([
      ...rulesFor("write", temporaryFolders(env)),
      ...rulesFor("read", [...expandPaths(["~"], env), input.root]),
      ...rulesFor("write", [...usualCaches(env), ...ownPaths(needs)]),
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
