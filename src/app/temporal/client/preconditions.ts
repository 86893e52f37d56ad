// These functions check that a run can go to workers, which see only what this machine pushes.
import { existsSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { createAgent } from "../../../agents/agents.ts";
import { UsageError } from "../../../core/errors.ts";
import type { AgentInfo } from "../../../core/events.ts";
import type { Cluster, Input, Settings } from "../../../core/settings.ts";
import { required } from "../../../core/state.ts";
import { some } from "../../../core/text.ts";
import { openSecretPolicy } from "../../../engine/work/secret-policy.ts";
import { findUnpublishable } from "../../../services/publish/push.ts";
import type { Git } from "../../../system/git/git.ts";
import { findRemote, parseRemote } from "../../../system/git/remotes.ts";
import { CommitRules } from "../../../system/git/secrets/commit-rules.ts";
import { UNSUPPORTED } from "../../unsupported.ts";

export function workersAgent(settings: Settings): AgentInfo {
  return { ...createAgent(settings, {}).info, billing: "each worker's own login" };
}

/** Resolves to the input with paths relative to `cwd`. Refuses a file that the workers would not see as it is here. */
export async function committedInput(git: Git, input: Input): Promise<Input> {
  if ((await git.head()) === null)
    throw new UsageError("This repository has no commit for workers to start from.", "Make one.");
  const { lfs } = UNSUPPORTED.temporal;
  if (await git.ask(["grep", "--cached", "-l", "filter=lfs", "--", ":(glob)**/.gitattributes"]))
    throw new UsageError(`Git LFS cannot go with --temporal: ${lfs.reason}.`, lfs.fix);
  const fromCwd = (file: string | null): string | null => (file && isAbsolute(file) ? relative(input.cwd, file) : file);
  const { promptFile, tasksFile, processFile, signsFile } = input;
  const unfit: string[] = [];
  for (const file of [promptFile, tasksFile, processFile, signsFile]) {
    if (file === null) continue;
    const path = `:(literal)${relative(input.root, resolve(input.cwd, file))}`;
    const isTracked = await git.ask(["ls-tree", "HEAD", "--", path]);
    if (!isTracked || (await git.ask(["diff", "--quiet", "HEAD", "--", path])) === null) unfit.push(file);
  }
  if (unfit.length > 0)
    throw new UsageError(
      `Workers see only what is committed, and ${some(unfit)} is not, or has changed since.`,
      "Commit it.",
    );
  return { ...input, promptFile: fromCwd(promptFile), processFile: fromCwd(processFile) };
}

/** Starting a run pushes HEAD, with any of the user's commits that the remote lacks. `folder` is the run's folder. */
export async function refuseSecrets(
  git: Git,
  state: { input: Input; settings: Settings },
  folder: string,
): Promise<void> {
  const { name } = required(state.input.temporal, "cluster").remote;
  const rules = new CommitRules(git, folder, await openSecretPolicy({ users: git, env: git.env, folder }, { state }));
  const found = await findUnpublishable({ git, rules }, "HEAD", [`--remotes=${name}`]);
  if (found.length === 0) return;
  throw new UsageError(
    `The run would push your commits to ${name}, and they hold ${some(found)}.`,
    "Take that out of them. If it may be published, push them yourself first.",
  );
}

/** Resolves to the remote for the workers. They use their own credentials, so its address has no password. */
export async function sharedRemote(git: Git): Promise<Cluster["remote"]> {
  const { name } = (await findRemote(git)) ?? {};
  if (name === undefined) {
    throw new UsageError(
      "This repository has no git remote, and that is how the code reaches the workers.",
      "Add one that they can push to: git remote add origin URL",
    );
  }
  return { name, url: await sharedUrl(git, name) };
}

/** Resolves to this clone's name for a run's remote. The clone may be of a fork, or may follow another remote. */
export async function localRemoteName(git: Git, { name, url }: Cluster["remote"]): Promise<string> {
  const names = (await git.run(["remote"])).split("\n").filter(Boolean);
  const identityOf = (address: string): string => {
    const { host, repo } = parseRemote(address);
    return repo ? `${host}/${repo}` : address;
  };
  const identities = await Promise.all(names.map(async (each) => identityOf(await sharedUrl(git, each))));
  const same = names.filter((_, at) => identities[at] === identityOf(url));
  if (same.includes(name)) return name;
  return same[0] ?? (names.includes(name) ? name : ((await findRemote(git))?.name ?? name));
}

async function sharedUrl(git: Git, name: string): Promise<string> {
  const address = await git.run(["remote", "get-url", "--push", "--", name]);
  const url = address.includes("://") ? URL.parse(address) : null;
  if (!url) return existsSync(resolve(git.root, address)) ? resolve(git.root, address) : address;
  // Over HTTP, a token may stand where the user's name does.
  Object.assign(url, { password: "", search: "" }, url.protocol.startsWith("http") && { username: "" });
  return url.href;
}
