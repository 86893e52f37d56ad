import type { Git } from "./git.ts";

export interface Remote {
  name: string;
  address: string;
  /** The host is null for a folder on this machine. */
  host: string | null;
  /** The repository is `OWNER/NAME`, or null if the address has another form. */
  repo: string | null;
}

/** Resolves to null when HEAD is detached. */
export async function currentBranch(git: Git): Promise<string | null> {
  return (await git.ask(["symbolic-ref", "--quiet", "HEAD"]))?.replace(/^refs\/heads\//, "") ?? null;
}

/** Finds the remote that `git push` would use, or else the only one. */
export async function findRemote(git: Git): Promise<Remote | null> {
  const names = (await git.run(["remote"])).split("\n").filter(Boolean);
  const branch = await currentBranch(git);
  const keys = [`branch.${branch}.pushRemote`, "remote.pushDefault", `branch.${branch}.remote`];
  const chosen = await Promise.all(keys.map((key) => git.ask(["config", "--get", key])));
  const name = [...chosen, "origin", names.length === 1 ? names[0] : null].find((each) => each && names.includes(each));
  if (!name) return null;
  const address = await git.run(["remote", "get-url", "--", name]);
  return { name, address, ...parseRemote(address) };
}

/** Takes `https://host/o/r.git`, `ssh://git@host:22/o/r` and `git@host:o/r.git`. */
export function parseRemote(address: string): Pick<Remote, "host" | "repo"> {
  const url = URL.parse(address.includes("://") ? address : address.replace(/^([^/:]+):\/?/, "ssh://$1/"));
  if (!url?.hostname) return { host: null, repo: null };
  const host = url.protocol === "https:" ? url.host : url.hostname.toLowerCase();
  return {
    host: host.replace(/^(?:www|ssh)\.(?=github\.com$)/, ""),
    repo: /^\/([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(url.pathname)?.[1] ?? null,
  };
}
