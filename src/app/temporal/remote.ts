import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { MachineError } from "../../core/errors.ts";
import { oneLine } from "../../core/text.ts";
import { callRemote, ERROR_LINE } from "../../services/publish/push.ts";
import type { Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { makePrivateFolder, ralphHome } from "../../system/home.ts";

/** Git runs outside any sandbox here, and sends snapshots that a pre-push hook was not written for. */
const NO_HOOKS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "maintenance.auto=false", "gc.auto=0"];
/** The errors of ssh have none of git's prefixes. */
const FROM_SSH = /^ssh: |Permission denied \(|^Host key verification failed/;
const UNINFORMATIVE = /^error: failed to push some refs|^remote:[\s\p{P}\p{S}]*$/u;
const BY_RULE = /^\s*! \[remote rejected\].*\((.*(?:declined|deny|denied|protected|prohibited|not allowed).*)\)/i;

/** This error means that the remote is up, and that a rule of its own forbids the push. */
export class ForbiddenPush extends MachineError {}

/** A run's code travels through this git remote. A failure is a `MachineError`. */
export class Remote {
  readonly #git: Git;
  readonly #name: string;
  readonly #call: { log: string; stop: AbortSignal };

  constructor(git: Git, name: string, { folder, stop }: { folder: string; stop: AbortSignal }) {
    this.#git = git;
    this.#name = name;
    this.#call = { log: join(folder, "remote.log"), stop };
  }

  /** Fetches a run's refs, and its logs if `logs` is set. With `project`, it also fetches all branches and tags. */
  fetchRun(runId: string, { logs, project = false }: { logs: boolean; project?: boolean }): Promise<void> {
    const all = `${refs.all(runId)}*`;
    const own = [`+${all}:${all}`, ...(logs ? [] : [`^${refs.logs(runId, "*")}`])];
    if (!project) return this.#fetch(own);
    return this.#fetch([...own, `+refs/heads/*:refs/remotes/${this.#name}/*`, "+refs/tags/*:refs/tags/*"], ["--prune"]);
  }

  /** Resolves to the commit that a branch is at, or to null if the remote has no such branch. */
  async fetchBranch(branch: string): Promise<string | null> {
    const tracking = `refs/remotes/${this.#name}/${branch}`;
    // Unlike a plain name, a pattern is no error if it matches nothing.
    await this.#fetch([`+refs/heads/${branch}*:${tracking}*`], ["--prune"]);
    return this.#git.resolve(tracking);
  }

  #fetch(refspecs: string[], options: string[] = []): Promise<void> {
    const quietly = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--refmap="];
    return this.#run("fetch", [...quietly, ...options], refspecs);
  }

  push(refspecs: string[], options: string[] = []): Promise<void> {
    return this.#run("push", ["--no-follow-tags", "--recurse-submodules=no", "--no-signed", ...options], refspecs);
  }

  /** Moves the branch only if it is still at `from`, where null means that it must not exist. */
  moveBranch(branch: string, from: string | null, to: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    return this.push([`${to}:${ref}`], [`--force-with-lease=${ref}:${from ?? ""}`]);
  }

  async #run(command: string, options: string[], refspecs: string[]): Promise<void> {
    const settings = NO_HOOKS.flatMap((setting) => ["-c", setting]);
    const args = [...settings, command, "--quiet", ...options, "--", this.#name, ...refspecs];
    const lines: string[] = [];
    let rule: string | undefined;
    const { code, stopped } = await callRemote(this.#git, args, this.#call, (line) => {
      const broken = BY_RULE.exec(line)?.[1];
      rule ??= broken;
      const isError = (ERROR_LINE.test(line) || FROM_SSH.test(line)) && !UNINFORMATIVE.test(line) && !broken;
      if (lines.length < 4 && isError) lines.push(line.replace(/^remote: /, ""));
    });
    if (code === 0) return;
    const cause = stopped ? "it took too long" : oneLine(lines.join(" "), 400).replace(/\.$/, "");
    if (rule) throw new ForbiddenPush(`The remote refuses the push (${oneLine(rule, 100)})${cause && `: ${cause}`}.`);
    throw new MachineError(`git ${command} failed with the remote: ${cause || `it exited with ${code}`}.`);
  }
}

/**
 * Returns the bare repository that takes the logs and the unaccepted work of a project's runs, in place of the remote at `url`.
 * All workers and commands of one machine share it.
 */
export function localStore(url: string, env: NodeJS.ProcessEnv): string {
  return join(ralphHome(env), "workers", "local", `${createHash("sha256").update(url).digest("hex").slice(0, 12)}.git`);
}

/** Several workers may call this at once, so the repository appears whole or not at all. */
export async function createLocalStore(git: Git, path: string): Promise<void> {
  if (existsSync(path)) return;
  makePrivateFolder(dirname(path));
  const temporary = mkdtempSync(`${path}-`);
  await git.run(["init", "--quiet", "--bare", "--template=", temporary]);
  try {
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { recursive: true, force: true });
    if (!existsSync(path)) throw error;
  }
}
