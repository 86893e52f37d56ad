import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { statFile } from "../../system/files/inspect.ts";
import type { Git } from "../../system/git/git.ts";

/** In each group, the first lock file that exists gives the install command. Cargo and Go fetch as they build. */
const LOCK_FILES: Record<string, string>[] = [
  { ".gitmodules": "git submodule update --init --recursive --force" },
  {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    // Yarn 2 and later accept this flag in place of --immutable.
    "yarn.lock": "yarn install --frozen-lockfile",
    "bun.lock": "bun install --frozen-lockfile",
    "bun.lockb": "bun install --frozen-lockfile",
    "package-lock.json": "npm ci",
    "npm-shrinkwrap.json": "npm ci",
  },
  { "uv.lock": "uv sync --frozen", "poetry.lock": "poetry install", "Pipfile.lock": "pipenv sync --dev" },
  { "Gemfile.lock": "bundle install" },
  { "composer.lock": "composer install" },
];

const MANIFESTS = [
  "package.json",
  "pyproject.toml",
  "requirements.txt",
  "requirements-dev.txt",
  "setup.py",
  "go.mod",
  "Cargo.toml",
];

export interface Install {
  /** The command runs in `cwd`, and is empty when there is nothing to install. */
  command: string;
  /** The fingerprint changes when the command would install something else. */
  fingerprint: string;
}

/** Finds what prepares a worktree: the `chosen` command, or those for the lock files in `cwd` or else at the top. */
export async function findInstall(git: Git, cwd: string, chosen: string | null): Promise<Install> {
  const { root } = git;
  const found = LOCK_FILES.flatMap((group) => {
    const candidates = [cwd, root].flatMap((folder) =>
      Object.entries(group).map(([name, command]) => ({ file: join(folder, name), folder, command })),
    );
    return candidates.find(({ file }) => existsSync(file)) ?? [];
  });
  const commands = found.map(({ folder, command }) =>
    folder === cwd ? command : `(cd ${shellQuote(relative(cwd, folder))} && ${command})`,
  );
  const command = chosen ?? commands.join(" && ");
  // Nothing says what a command of the user's reads, so it is taken to be the manifests and any file that it names.
  const named = chosen ? [...MANIFESTS, ...chosen.split(/[\s'"=;&|()<>]+/)].map((name) => resolve(cwd, name)) : [];
  const files = [
    ...found.map(({ file }) => file),
    ...named.filter((file) => file.startsWith(`${root}/`) && statFile(file)?.isFile()),
  ];
  const hash = files.reduce((each, file) => each.update(readFileSync(file)), createHash("sha256").update(command));
  if (existsSync(join(root, ".gitmodules")))
    hash.update(`${(await git.run(["ls-files", "-s"])).match(/^160000 .*/gm)}`);
  return { command, fingerprint: hash.digest("hex") };
}
