// A trial repository commits as the project's would, and shares with it only objects, which it reads.
import { appendFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { shellQuote } from "../../../core/text.ts";
import { toRaw } from "../../files/raw-paths.ts";
import { GENERATED_GLOBS } from "../default-excludes.ts";
import { Git, nulSplit } from "../git.ts";
import { inScratchCopy, type Relocated, type ScratchCopy } from "./scratch-copy.ts";

export interface TrialRepository extends Relocated {
  git: Git;
  /** Returns a folder for `core.hooksPath`, which leads to those of the named hooks that exist. It is null if none does. */
  onlyHooks(names: string[]): string | null;
}

type Setting = [key: string, value: string | undefined];

/** These settings describe the project's own folders, lead to other repositories, or hold the credentials for those. */
const NOT_CARRIED =
  /^(?:core\.(?:bare|worktree|repositoryformatversion|sparsecheckout|fsmonitor|splitindex)$|(?:extensions|include|includeif|remote|url|http|credential)\.)/;

interface Place extends Pick<ScratchCopy, "temporary" | "env"> {
  branch: string | null;
  /** The copy gets these paths besides those in HEAD. A file is copied, and most folders are only linked. */
  others?: string[];
}

/** Runs `work` in a copy of the work tree that has the project's history, settings and hooks, with HEAD on `branch`. */
export async function inTrialRepository<T>(
  git: Git,
  { branch, others, ...place }: Place,
  work: (trial: TrialRepository) => Promise<T>,
): Promise<T> {
  const head = await git.head();
  const tree = await git.treeOf(head);
  const project = { git, pathsOutside: async () => others ?? pathsOutsideHead(git) };
  return inScratchCopy(project, { ...place, tree, aliases: [] }, async (root, copy) => {
    const edited = nulSplit(await git.run(["diff-index", "--name-only", "-z", tree]));
    for (const path of edited) await copy.relocation.file(toRaw(path));

    const folder = join(root, ".git");
    const clone = ["clone", "--quiet", "--mirror", "--shared", "--template=", git.root, folder];
    await git.run(["-c", "protocol.file.allow=always", ...clone]);
    await git.ask(["config", "--file", join(folder, "config"), "--remove-section", "remote.origin"]);
    const settings = await settingsOf(git);
    const carried = settings.map(([key, value]): Setting => [key, value && copy.relocation.text(value)]);
    appendFileSync(join(folder, "config"), [...carried, ["core.bare", "false"] as Setting].map(configText).join(""));
    const ownHooks = join(await git.locate("--git-common-dir"), "hooks");
    if (existsSync(ownHooks)) cpSync(ownHooks, join(folder, "hooks"), { recursive: true, verbatimSymlinks: true });

    const trial = new Git(root, git.env);
    if (branch !== null) await trial.run(["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
    if (head !== null) await trial.run(["update-ref", ...(branch === null ? ["--no-deref"] : []), "HEAD", head]);
    await trial.run(["read-tree", tree]);

    const configured = carried.findLast(([key]) => key === "core.hookspath")?.[1];
    const hooks = resolve(root, configured?.replace(/^~(?=\/)/, () => git.env.HOME ?? "~") ?? ".git/hooks");
    return work({ ...copy, git: trial, onlyHooks: (names) => leadTo(hooks, names, join(folder, `only-${names[0]}`)) });
  });
}

/** Untracked work is listed file by file, so that it is copied. A folder would be linked, and a hook could write to it. */
export async function pathsOutsideHead(git: Git): Promise<string[]> {
  const generated = GENERATED_GLOBS.map((glob) => `--exclude=${glob}`);
  const others = ["--others", "--exclude-standard", ...generated];
  return [...(await git.lsFiles([...others, "--ignored", "--directory"])), ...(await git.lsFiles(others))];
}

/** Git resolves the settings in the project, because an `includeIf` may choose the signing key by the folder. */
async function settingsOf(git: Git): Promise<Setting[]> {
  const listing = await git.run(["config", "--list", "--show-scope", "-z"]);
  return [...listing.matchAll(/([^\0]+)\0([^\0\n]+)(?:\n([^\0]*))?\0/g)].flatMap(
    ([, scope, key = "", value]): Setting[] => (scope === "command" || NOT_CARRIED.test(key) ? [] : [[key, value]]),
  );
}

/** Writes one setting in the syntax of git-config(1). */
function configText([key, value]: Setting): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
  const heading = subsection === undefined ? section : `${section} ${quoted(subsection)}`;
  return `[${heading}]\n${name}${value === undefined ? "" : ` = ${quoted(value)}`}\n`;
}

/** A hook may find its other parts by its own path, so it runs from where it is. */
function leadTo(hooks: string, names: string[], folder: string): string | null {
  const found = names.filter((name) => existsSync(join(hooks, name)));
  mkdirSync(folder);
  for (const name of found) {
    const hook = shellQuote(join(hooks, name));
    writeFileSync(join(folder, name), `#!/bin/sh\n[ ! -x ${hook} ] || exec ${hook} "$@"\n`, { mode: 0o755 });
  }
  return found.length > 0 ? folder : null;
}
