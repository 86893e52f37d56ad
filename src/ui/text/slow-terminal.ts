import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 20;
const FLUSH_TIMEOUT_MS = 2000;

/** Node has no public API to stop a terminal from blocking, though it uses this same call to make one block. */
type Terminal = NodeJS.WriteStream & { _handle: { setBlocking(blocks: boolean): void } };

/**
 * Makes writes to the terminal queue, and leaves it to the views to keep the queue short. By default Node blocks on
 * each write, so after Ctrl+S or on a stalled connection Ralph would enforce no limit and handle no signal. The
 * returned function resolves once the terminal has caught up, or soon after `stop` is aborted.
 */
export function unblockTerminal(stop: AbortSignal): () => Promise<void> {
  const terminals = [process.stdout, process.stderr].filter(({ isTTY }) => isTTY) as unknown as Terminal[];
  for (const { _handle } of terminals) _handle.setBlocking(false);
  const isBehind = (): boolean => terminals.some(({ writableLength }) => writableLength > 0);
  return async () => {
    for (let waited = 0; isBehind() && waited < FLUSH_TIMEOUT_MS; waited += stop.aborted ? POLL_MS : 0)
      await sleep(POLL_MS);
    // Only the queue would keep the process alive now, and it may never move.
    if (isBehind()) setTimeout(() => process.exit(), FLUSH_TIMEOUT_MS / 4).unref();
    else for (const { _handle } of terminals) _handle.setBlocking(true);
  };
}
