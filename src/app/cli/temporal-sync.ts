// For the commands that look at a run on Temporal. With no server they still show what this machine last knew.
import { UsageError } from "../../core/errors.ts";
import type { RunSummary } from "../../store/runs.ts";
import { print, warning } from "../../ui/terminal.ts";
import type { Link } from "../temporal/client/link.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";

type Say = (text: string) => void;

export const warn: Say = (text) => print([warning(text)], process.stderr);

export async function withLink<T>(run: RunSummary, work: (link: Link) => Promise<T>, say = warn): Promise<T> {
  refuseMissingSdk("client");
  const { Link } = await import("../temporal/client/link.ts");
  const link = new Link(Link.seatOf(run), process.env, say);
  return work(link).finally(() => link.close());
}

/** Brings the mirror up to date, and passes on its mail. Resolves to whether it could. */
export function catchUp(run: RunSummary, { files }: { files: boolean }): Promise<boolean> {
  if (!run.holder && !files) return Promise.resolve(true);
  const work = async (link: Link): Promise<boolean> => {
    if (run.holder) await link.catchUp({ files });
    else if (!link.mirror.hasFiles) await link.fetchFiles();
    await link.postMail();
    const obstacle = run.holder && !link.isOver && (await link.obstacle());
    if (obstacle) warn(obstacle);
    return true;
  };
  return withLink(run, work).catch(sayIfUnreachable(warn));
}

/** Keeps the mirror up to date until the run ends, or until the function that this returns is called. */
export function keepUp(run: RunSummary, say = warn): () => Promise<unknown> {
  const done = new AbortController();
  const work = async (link: Link): Promise<void> => {
    const { relay } = await import("../temporal/client/relay.ts");
    done.signal.addEventListener("abort", () => void link.close());
    if (!done.signal.aborted) await relay(link, say);
  };
  const relaying = withLink(run, work, say).catch(sayIfUnreachable(say));
  return () => {
    done.abort();
    return relaying;
  };
}

function sayIfUnreachable(say: Say): (error: unknown) => false {
  return (error) => {
    if (!(error instanceof UsageError)) throw error;
    say(`${error.message} ${error.fix} Until then, this machine has the run as it last saw it.`);
    return false;
  };
}
