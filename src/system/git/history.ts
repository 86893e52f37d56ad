import type { Git } from "./git.ts";

export async function isAncestor(git: Git, commit: string, tip: string): Promise<boolean> {
  return (await git.ask(["merge-base", "--is-ancestor", commit, tip])) !== null;
}

/** Finds a commit in the history of `tip`, or its copy there. A rebase keeps a commit's date and subject. */
export async function findInHistory(git: Git, commit: string, tip: string): Promise<string | null> {
  if (await isAncestor(git, commit, tip)) return commit;
  const log = (format: string, ...range: string[]): Promise<string | null> =>
    git.ask(["log", "--no-show-signature", `--format=${format}`, ...range, "--"]);
  const [original, others] = await Promise.all([log("%at %s", "-1", commit), log("%H %at %s", `${commit}..${tip}`)]);
  const copy = others?.split("\n").find((line) => line.slice(commit.length + 1) === original);
  return copy?.slice(0, commit.length) ?? null;
}
