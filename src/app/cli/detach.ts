// A command detaches by starting itself again in a session of its own. The first process shows what the second prints
// until that reports that its run has started, so every refusal reaches the terminal with its usual words and exit code.
import { type ChildProcess, spawn } from "node:child_process";
import { field, print, printJson } from "../../ui/text/terminal.ts";
import { DETACHED_VARIABLE, detached } from "./detached.ts";
import { EXIT_TERMINATED } from "./exit.ts";
import { ralphScript } from "./host.ts";
import type { Invocation } from "./program.ts";

interface Launch {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** A new run takes this id. */
  runId?: string;
}

interface Launched {
  /** The id is null if the command ended without leaving a run going. */
  runId: string | null;
  exitCode: number;
  stderr: string;
}

/** Starts `ralph ARGV`, which may be any command that runs a run. `result` comes once the run has started, or cannot. */
export function startDetached(
  argv: string[],
  { cwd, env, runId = "" }: Launch,
): { child: ChildProcess; result: Promise<Launched> } {
  const child = spawn(process.execPath, [ralphScript(), ...argv], {
    cwd,
    env: { ...env, [DETACHED_VARIABLE]: runId },
    detached: true,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  let stderr = "";
  let started: string | null = null;
  child.stdout?.resume();
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
  });
  const result = new Promise<Launched>((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code) => resolve({ runId: started, exitCode: code ?? EXIT_TERMINATED, stderr }));
    child.on("message", (id: string) => {
      started = id;
      // A process that is being stopped is waited for, so that the caller never reports it as going on.
      if (child.killed) return;
      setImmediate(() => {
        for (const stream of [child.stdout, child.stderr]) stream?.destroy();
        child.unref();
        resolve({ runId: id, exitCode: 0, stderr });
      });
    });
  });
  return { child, result };
}

/** Says whether a command that runs a run should call `detach` instead of doing the work. */
export function mustDetach(flags: Invocation["flags"]): boolean {
  return flags.detach === true && !detached;
}

/** Runs this command again in the background, and resolves to the exit code. Ctrl+C stops a run that is starting. */
export async function detach({ json }: Invocation["flags"], argv = process.argv.slice(2)): Promise<number> {
  const { child, result } = startDetached(argv, { cwd: process.cwd(), env: process.env });
  child.stdout?.pipe(process.stdout);
  child.stderr?.pipe(process.stderr);
  for (const signal of ["SIGINT", "SIGTERM"] as const) process.on(signal, () => child.kill(signal));
  const { runId, exitCode } = await result;
  if (runId === null || child.killed) return exitCode;
  if (json) printJson({ type: "detached", runId, at: Date.now() });
  else {
    print([
      "",
      `Run ${runId} goes on in the background, even if this terminal closes.`,
      ...field("Next", "ralph status --watch, ralph pause or ralph cancel"),
    ]);
  }
  return 0;
}
