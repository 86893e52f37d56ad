import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 20;
const PATIENCE_MS = 2000;

/** Node has no public way to this, though it uses the same call to make a terminal block. */
type Terminal = NodeJS.WriteStream & { _handle: { setBlocking(blocks: boolean): void } };

/**
 * Node waits for a terminal to take each write, so after Ctrl+S, or over a stalled connection, no limit would be held
 * and no signal heard. From this call on, writes queue instead, and it is for the views to keep the queue short.
 *
 * The function that it returns resolves once the terminal has caught up. After a `stop` it does not wait long.
 */
export function neverWaitForTerminal(stop: AbortSignal): () => Promise<void> {
  const terminals = [process.stdout, process.stderr].filter(({ isTTY }) => isTTY) as unknown as Terminal[];
  for (const { _handle } of terminals) _handle.setBlocking(false);
  const isBehind = (): boolean => terminals.some(({ writableLength }) => writableLength > 0);
  return async () => {
    for (let waited = 0; isBehind() && waited < PATIENCE_MS; waited += stop.aborted ? POLL_MS : 0) await sleep(POLL_MS);
    // Only the queue would keep the process alive now, and it may never move.
    if (isBehind()) setTimeout(() => process.exit(), PATIENCE_MS / 4).unref();
    else for (const { _handle } of terminals) _handle.setBlocking(true);
  };
}
