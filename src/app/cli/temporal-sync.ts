// These functions refresh this machine's copy of a run on Temporal. Without a server, commands show the last copy.
import { UsageError } from "../../core/errors.ts";
import { required } from "../../core/state.ts";
import { currentCluster, type RunSummary } from "../../store/runs.ts";
import { print, warning } from "../../ui/text/terminal.ts";
import type { RunClient } from "../temporal/client/run-client.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";

type Say = (text: string) => void;

export const warn: Say = (text) => print([warning(text)], process.stderr);

export async function withClient<T>(run: RunSummary, work: (client: RunClient) => Promise<T>, say = warn): Promise<T> {
  refuseMissingSdk("client");
  const { RunClient } = await import("../temporal/client/run-client.ts");
  const { runId, input } = run.state;
  const address = currentCluster(run.folder, required(input.temporal, "cluster"));
  const client = new RunClient({ runId, folder: run.folder, root: input.root, address }, process.env, say);
  return work(client).finally(() => client.close());
}

/** Brings the mirror up to date, and sends its mailbox's messages. Resolves to false if the server is unreachable. */
export function catchUp(run: RunSummary, { files }: { files: boolean }): Promise<boolean> {
  if (!run.holder && !files) return Promise.resolve(true);
  const work = async (client: RunClient): Promise<boolean> => {
    if (run.holder) await client.catchUp({ files });
    else if (!client.mirror.hasFiles) await client.fetchFiles();
    await client.postMail();
    const obstacle = run.holder && !client.isOver && (await client.whyStalled());
    if (obstacle) warn(obstacle);
    return true;
  };
  return withClient(run, work).catch(sayIfUnreachable(warn));
}

/** Keeps the mirror up to date until the run ends, or until the function that this returns is called. */
export function keepUp(run: RunSummary, say = warn): () => Promise<unknown> {
  const done = new AbortController();
  const work = async (client: RunClient): Promise<void> => {
    const { followHistory } = await import("../temporal/client/follow.ts");
    done.signal.addEventListener("abort", () => void client.close());
    if (!done.signal.aborted) await followHistory(client, say);
  };
  const following = withClient(run, work, say).catch(sayIfUnreachable(say));
  return () => {
    done.abort();
    return following;
  };
}

function sayIfUnreachable(say: Say): (error: unknown) => false {
  return (error) => {
    if (!(error instanceof UsageError)) throw error;
    say(`${error.message} ${error.fix} Until then, this machine has the run as it last saw it.`);
    return false;
  };
}
