// Short commands, started by shells that wait for them. To start one itself, Node forks its whole heap and stands still
// until the child is under way: several times what a git command takes, and every lane waits for it.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";

export interface Command {
  argv: string[];
  /** Added to the shell's environment. */
  env: NodeJS.ProcessEnv;
  input?: string | undefined;
}

export interface Output {
  /** Null when the shell was ended. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

const IDLE_MS = 5000;
const idleShells = new WeakMap<NodeJS.ProcessEnv, Set<Shell>>();

/** Runs in a session of its own, so that Ctrl+C cannot break it off. It must leave nothing that writes to its output. */
export function runInShell(env: NodeJS.ProcessEnv, command: Command): Promise<Output> {
  const idle = idleShells.get(env) ?? new Set();
  idleShells.set(env, idle);
  const [shell = new Shell(env, idle)] = idle;
  return shell.run(command);
}

class Shell {
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #idle: Set<Shell>;
  #retirement: NodeJS.Timeout | undefined;

  constructor(env: NodeJS.ProcessEnv, idle: Set<Shell>) {
    this.#idle = idle;
    this.#child = spawn("/bin/sh", ["-s"], { cwd: "/", env, detached: true });
    // Either way its output ends, which is how a command hears of it.
    this.#child.on("error", () => {}).stdin.on("error", () => {});
    this.#child.on("exit", () => {
      clearTimeout(this.#retirement);
      idle.delete(this);
    });
  }

  async run({ argv, env, input = "" }: Command): Promise<Output> {
    this.#setBusy(true);
    const end = randomUUID();
    const variables = Object.entries(env).flatMap(([name, value]) =>
      value === undefined ? [] : `${name}=${quote(value)}`,
    );
    const program = [...variables, ...argv.map(quote)].join(" ");
    const fed = input === "" ? `${program} < /dev/null` : `${printer(input)} | ${program}`;
    this.#child.stdin.write(`${fed}; printf '%03d${end}' $?; printf ${end} >&2\n`);

    const [stdout, stderr] = await Promise.all([
      readUntil(this.#child.stdout, end),
      readUntil(this.#child.stderr, end),
    ]);
    if (!stdout || !stderr) return { code: null, stdout: Buffer.alloc(0), stderr: "it was ended" };
    this.#setBusy(false);
    return { code: Number(stdout.subarray(-3)), stdout: stdout.subarray(0, -3), stderr: stderr.toString() };
  }

  /** An idle shell keeps no process alive, and exits when its input ends. */
  #setBusy(isBusy: boolean): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...([stdin, stdout, stderr] as Socket[])]) handle[isBusy ? "ref" : "unref"]();
    clearTimeout(this.#retirement);
    if (isBusy) return void this.#idle.delete(this);
    this.#idle.add(this);
    this.#retirement = setTimeout(() => this.#idle.delete(this) && stdin.end(), IDLE_MS).unref();
  }
}

/** Always in quotes, so that no word is an assignment or a keyword. */
function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** No word of a shell can hold a NUL. */
function printer(text: string): string {
  const parts = text.split("\0").map(quote);
  const last = `printf %s ${parts.pop()}`;
  return parts.length === 0 ? last : `{ printf '%s\\000' ${parts.join(" ")}; ${last}; }`;
}

/** What a stream gives before `end`. Null if it closes first. */
function readUntil(stream: Readable, end: string): Promise<Buffer | null> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let tail = "";
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      tail = (tail + chunk.subarray(-end.length).toString("latin1")).slice(-end.length);
      if (tail === end) finish(Buffer.concat(chunks).subarray(0, -end.length));
    };
    const onClose = (): void => finish(null);
    const finish = (result: Buffer | null): void => {
      stream.off("data", onData).off("close", onClose);
      resolve(result);
    };
    if (stream.closed) finish(null);
    else stream.on("data", onData).on("close", onClose);
  });
}
