import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { Readable } from "node:stream";

const IDLE_MS = 5000;

/**
 * Runs a program that waits on its input between requests, and exits when that ends. It has its own session, so that
 * Ctrl+C cannot break a request off. While idle it does not keep Node alive, and it is soon closed.
 */
export class LongLivedProcess {
  readonly #child: ChildProcessWithoutNullStreams;
  #idleTimer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor([program = "", ...args]: string[], place: { cwd: string; env: NodeJS.ProcessEnv }) {
    this.#child = spawn(program, args, { ...place, detached: true });
    // After either error the program's output ends, which is how a request learns of it.
    this.#child.on("error", () => {}).stdin.on("error", () => {});
    this.#child.on("exit", () => this.close());
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  /**
   * Send only one request at a time. Resolves to what the program prints before `end`, or to null if it exits first.
   * Set `endsBoth` for a request that prints `end` on stderr too.
   */
  async ask(request: string, end: string, endsBoth = false): Promise<{ stdout: Buffer | null; stderr: string }> {
    const { stdin, stdout, stderr } = this.#child;
    this.#setBusy(true);
    stdin.write(request);
    const [out, error] = [collect(stdout, end), collect(stderr, end)];
    const isAnswered = await out.ended;
    if (endsBoth || !isAnswered) await error.ended;
    if (!isAnswered) this.close();
    this.#setBusy(false);
    return { stdout: isAnswered ? out.take() : null, stderr: error.take().toString() };
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    this.#child.stdin.end();
  }

  #setBusy(isBusy: boolean): void {
    const { stdin, stdout, stderr } = this.#child;
    for (const handle of [this.#child, ...([stdin, stdout, stderr] as Socket[])]) handle[isBusy ? "ref" : "unref"]();
    clearTimeout(this.#idleTimer);
    if (!isBusy && !this.#isClosed) this.#idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
  }
}

/** Gathers what a stream gives before `end`. `ended` is false if it closes first. `take` stops the gathering. */
function collect(stream: Readable, end: string): { ended: Promise<boolean>; take(): Buffer } {
  const chunks: Buffer[] = [];
  let tail = "";
  let settle = (_isWhole: boolean): void => {};
  const ended = new Promise<boolean>((resolve) => {
    settle = resolve;
  });
  const onData = (chunk: Buffer): void => {
    chunks.push(chunk);
    tail = (tail + chunk.subarray(-end.length).toString("latin1")).slice(-end.length);
    if (tail === end) settle(true);
  };
  const onClose = (): void => settle(false);
  if (stream.closed) onClose();
  stream.on("data", onData).on("close", onClose);
  const take = (): Buffer => {
    stream.off("data", onData).off("close", onClose);
    return Buffer.concat(chunks).subarray(0, tail === end ? -end.length : undefined);
  };
  return { ended, take };
}
