// Logs travel as commits on refs of the remote, one ref for each lease. Their paths are those of a run's folder.
import { existsSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { replaceFile } from "../../system/files/record.ts";
import type { Change, Git } from "../../system/git/git.ts";
import { refs } from "../../system/git/refs.ts";
import { listFolder } from "../../system/home.ts";

/** Only these paths are sent or unpacked, because a run's folder also has copies of protected files. */
const LOG =
  /^(?:(?:iterations|opinions|merges|lanes)\/[\w-]+|surveys|hooks)\/(?:prompt\.md|activity\.jsonl|[\w-]+\.log)$/;
const KEPT_AT_EACH_END = 128 * 1024;
const BLOBS_AT_ONCE = 200;
const HIDDEN = "[ralph: the output of a hidden check stays on its worker]\n";

export interface NewLogs {
  subfolders: string[];
  since: number;
  /** This is true for the logs of hidden checks. Agents' clones fetch the refs, so only the logs' names are sent. */
  areHidden: boolean;
}

/** Stores the logs in some subfolders that were written after `since`, each cut to its start and its end. */
export async function packLogs(git: Git, folder: string, { subfolders, since, areHidden }: NewLogs): Promise<Change[]> {
  const paths = [...new Set(subfolders)]
    .flatMap((subfolder) => listFolder(join(folder, subfolder)).map((name) => `${subfolder}/${name}`))
    .filter((path) => LOG.test(path) && statSync(join(folder, path)).mtimeMs >= since);
  const store = async (path: string): Promise<Change> => {
    const id = await git.run(["hash-object", "-w", "--stdin"], {
      input: areHidden ? HIDDEN : capped(join(folder, path)),
    });
    return { path, from: null, to: { mode: "100644", id } };
  };
  return Promise.all(paths.map(store));
}

function capped(path: string): string {
  const text = readFileSync(path, "utf8");
  if (text.length <= 2 * KEPT_AT_EACH_END) return text;
  const [start, end] = [text.slice(0, KEPT_AT_EACH_END), text.slice(-KEPT_AT_EACH_END)];
  const note = `[ralph: log cut here; the worker has the rest]`;
  if (!path.endsWith(".jsonl")) return `${start}\n${note}\n${end}`;
  const line = JSON.stringify({ kind: "stderr", text: note });
  return `${start.slice(0, start.lastIndexOf("\n") + 1)}${line}${end.slice(end.indexOf("\n"))}`;
}

/** Writes the logs of fetched refs that the folder lacks. `done` has the commits that need not be looked at again. */
export async function unpackLogs(git: Git, runId: string, folder: string, done = new Set<string>()): Promise<void> {
  const listed = await git.run(["for-each-ref", "--format=%(objectname)", refs.logs(runId, "")]);
  for (const commit of listed.split("\n").filter((id) => id && !done.has(id))) {
    const files = [...(await git.files(commit))].filter(([path]) => LOG.test(path) && !existsSync(join(folder, path)));
    while (files.length > 0) {
      const batch = files.splice(0, BLOBS_AT_ONCE);
      const blobs = await git.blobs(batch.map(([, { id }]) => id));
      for (const [at, [path]] of batch.entries()) {
        mkdirSync(dirname(join(folder, path)), { recursive: true });
        replaceFile(join(folder, path), blobs[at] ?? "");
      }
    }
    done.add(commit);
  }
}
