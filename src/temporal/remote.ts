import { join } from "node:path";
import { MachineError } from "../core/errors.ts";
import { oneLine } from "../core/text.ts";
import { newOwnerMark } from "../process/marks.ts";
import { Supervisor } from "../process/supervisor.ts";
import { NO_PROMPTS, TELLING_LINE } from "../publish/push.ts";
import type { Git } from "../workspace/git.ts";
import { refs } from "../workspace/refs.ts";

const TIMEOUT_MS = 10 * 60_000;
/** It runs outside any sandbox, and sends snapshots that a pre-push hook was not written for. */
const PLAINLY = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "maintenance.auto=false", "gc.auto=0"];

/** The git remote that a run's code travels through. A failure is a `MachineError`. */
export class Remote {
  readonly #git: Git;
  readonly #name: string;
  readonly #supervisor: Supervisor;
  readonly #log: string;

  constructor(git: Git, name: string, { folder, stop }: { folder: string; stop: AbortSignal }) {
    this.#git = git;
    this.#name = name;
    this.#supervisor = new Supervisor(git.env, newOwnerMark(), { cancel: stop, hurry: stop });
    this.#log = join(folder, "remote.log");
  }

  /** Brings in a run's refs: all of them, or all but its logs. */
  fetchRun(runId: string, { logs }: { logs: boolean }): Promise<void> {
    const all = `${refs.all(runId)}*`;
    return this.fetch([`+${all}:${all}`, ...(logs ? [] : [`^${refs.logs(runId, "*")}`])]);
  }

  fetch(refspecs: string[], options: string[] = []): Promise<void> {
    const quietly = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--refmap="];
    return this.#run("fetch", [...quietly, ...options], refspecs);
  }

  push(refspecs: string[], options: string[] = []): Promise<void> {
    return this.#run("push", ["--no-follow-tags", "--recurse-submodules=no", "--no-signed", ...options], refspecs);
  }

  /** Compare and swap: the branch moves only if it is still at `from`. Null stands for no branch. */
  moveBranch(branch: string, from: string | null, to: string): Promise<void> {
    const ref = `refs/heads/${branch}`;
    return this.push([`${to}:${ref}`], [`--force-with-lease=${ref}:${from ?? ""}`]);
  }

  async #run(command: string, options: string[], refspecs: string[]): Promise<void> {
    const settings = PLAINLY.flatMap((setting) => ["-c", setting]);
    const lines: string[] = [];
    const { code, stopped } = await this.#supervisor.start(
      {
        argv: ["git", ...settings, command, "--quiet", ...options, "--", this.#name, ...refspecs],
        env: NO_PROMPTS,
        onLine(line) {
          if (lines.length < 3 && TELLING_LINE.test(line)) lines.push(line.replace(/\/\/[^\s/]*@/g, "//"));
        },
      },
      { cwd: this.#git.root, log: this.#log, timeoutMs: TIMEOUT_MS },
    ).exit;
    if (code === 0) return;
    const cause = stopped ? "it took too long" : oneLine(lines.join(" "), 400).replace(/\.$/, "");
    throw new MachineError(`git ${command} failed with the remote: ${cause || `it exited with ${code}`}.`);
  }
}
