// Tells the commits that an agent made from those that a person made meanwhile, by the reflog of HEAD.
import { appendFileSync, mkdirSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { statFile } from "../files/inspect.ts";
import { updateFile } from "../files/record.ts";
import { which } from "../process/which.ts";
import { type Git, nulSplit } from "./git.ts";

/** An agent runs with this as `GIT_REFLOG_ACTION`, which git puts at the start of each reflog entry that it writes. */
export const AGENT_REFLOG_ACTION = "ralph-agent";

const MOST_RECENT_ENTRIES = 1000;

export interface AttributedCommit {
  id: string;
  /** Only the first parent is given, and a root commit has none. */
  parent: string | null;
  subject: string;
  maker: "agent" | "ralph" | "person";
}

interface ReflogEntry {
  id: string;
  /** The time is that of the commit, and not that of the entry. */
  seconds: number;
  message: string;
  isAgents: boolean;
}

/** Reads the reflog of a ref, newest entry first. A ref that has no reflog gives no entries. */
export async function readReflog(git: Git, ref: string, ...options: string[]): Promise<ReflogEntry[]> {
  const args = ["log", "-z", "--no-show-signature", "--walk-reflogs", "--format=%H%n%ct%n%gs", ...options, ref, "--"];
  return nulSplit((await git.ask(args)) ?? "").map((entry) => {
    const [id = "", seconds, message = ""] = entry.split("\n");
    return { id, seconds: Number(seconds), message, isAgents: message.startsWith(AGENT_REFLOG_ACTION) };
  });
}

/** Git appends to a reflog that exists, even where `core.logAllRefUpdates` is off. Call this before an agent starts. */
export async function ensureReflog(git: Git): Promise<void> {
  const file = await reflogFile(git);
  if (file === null) return;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, "");
}

/**
 * Lists the commits on the first-parent line from `base` to `tip`, oldest first. A commit belongs to whoever first made
 * HEAD reach it, or to a person if the reflog does not say. `isAttributable` is false for an agent that Ralph did not
 * start, and so could not give `AGENT_REFLOG_ACTION`. Every commit but Ralph's own then counts as that agent's.
 */
export async function commitsBetween(
  git: Git,
  base: string | null,
  tip: string | null,
  isAttributable = true,
): Promise<AttributedCommit[]> {
  if (tip === null || tip === base) return [];
  const format = "--format=%H%n%P%n%s%n%(trailers:key=Ralph-Run)";
  const range = base === null ? tip : `${base}..${tip}`;
  const listed = await git.run([
    "log",
    "-z",
    "--no-show-signature",
    "--first-parent",
    "--reverse",
    format,
    range,
    "--",
  ]);
  const commits = nulSplit(listed).map((record): AttributedCommit => {
    const [id = "", parents = "", subject = "", trailer] = record.split("\n");
    return { id, parent: parents.split(" ")[0] || null, subject, maker: trailer ? "ralph" : "person" };
  });

  const reflog = commits.some(({ maker }) => maker === "person") ? await readReflog(git, "HEAD") : [];
  const positions = new Map(commits.map(({ id }, at) => [id, at]));
  let reached = 0;
  const agents = new Set(isAttributable ? [] : commits);
  for (const { id, message, isAgents } of reflog.reverse()) {
    const end = (positions.get(id) ?? -1) + 1;
    // Only `git update-ref` writes an entry with no message, and people do not commit with that.
    if (message === "" || isAgents) for (const commit of commits.slice(reached, end)) agents.add(commit);
    reached = Math.max(reached, end);
  }
  for (const commit of agents) if (commit.maker === "person") commit.maker = "agent";
  return commits;
}

/** Lists the commits that a person made after a moment, and that the agent's next git command moved HEAD from. */
export async function commitsLeftByAgent(git: Git, since: number): Promise<string[]> {
  if ((statFile((await reflogFile(git)) ?? "")?.mtimeMs ?? 0) < since) return [];
  const entries = await readReflog(git, "HEAD", `--max-count=${MOST_RECENT_ENTRIES}`);
  return entries.flatMap(({ id, seconds, message }, at) => {
    const isPersons = message.startsWith("commit") && seconds >= Math.floor(since / 1000);
    return isPersons && entries[at - 1]?.isAgents ? id : [];
  });
}

async function reflogFile(git: Git): Promise<string | null> {
  const path = await git.constant(["rev-parse", "--git-path", "logs/HEAD"]);
  return path === null ? null : resolve(git.root, path);
}

/**
 * Returns an agent's PATH, with a `git` in front that drops `GIT_REFLOG_ACTION` when it changes branch. That variable
 * would replace the reflog entry from which `git checkout -` and `@{-1}` learn the previous branch.
 */
export function pathWithGitWrapper(temporary: string, env: NodeJS.ProcessEnv): string | undefined {
  const git = which("git", env);
  if (!git) return env.PATH;
  const folder = join(temporary, "git-wrapper");
  const script = `#!/bin/sh
skip=
for word do
  if [ -n "$skip" ]; then skip=; continue; fi
  case $word in
    -C | -c | --git-dir | --work-tree) skip=1 ;;
    -*) ;;
    checkout | switch) unset GIT_REFLOG_ACTION; break ;;
    *) break ;;
  esac
done
exec ${shellQuote(git)} "$@"
`;
  mkdirSync(folder, { recursive: true });
  updateFile(join(folder, "git"), script, 0o700);
  return [folder, env.PATH].join(delimiter);
}
