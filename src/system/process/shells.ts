// Short commands, started by shells that wait for them. To start one itself, Node forks its whole heap and stands still
// until the child is under way: several times what a git command takes, and every lane waits for it.
import { randomUUID } from "node:crypto";
import { LongLivedProcess } from "./long-lived.ts";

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

const idleShells = new WeakMap<NodeJS.ProcessEnv, LongLivedProcess[]>();

/** Runs in a session of its own, so that Ctrl+C cannot break it off. It must leave nothing that writes to its output. */
export async function runInShell(env: NodeJS.ProcessEnv, command: Command): Promise<Output> {
  const idle = idleShells.get(env)?.filter(({ isGone }) => !isGone) ?? [];
  idleShells.set(env, idle);
  const shell = idle.pop() ?? new LongLivedProcess(["/bin/sh", "-s"], { cwd: "/", env });
  const end = randomUUID();
  const script = `${commandLine(command)}; printf '%03d${end}' $?; printf ${end} >&2\n`;
  const { stdout, stderr } = await shell.ask(script, end, true);
  if (!stdout) return { code: null, stdout: Buffer.alloc(0), stderr: "it was ended" };
  idleShells.get(env)?.push(shell);
  return { code: Number(stdout.subarray(-3)), stdout: stdout.subarray(0, -3), stderr };
}

function commandLine({ argv, env, input = "" }: Command): string {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${quote(value)}`,
  );
  const program = [...variables, ...argv.map(quote)].join(" ");
  return input === "" ? `${program} < /dev/null` : `${printer(input)} | ${program}`;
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
