import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { shellQuote } from "../core/text.ts";

/** Of each group, the first file that exists says what installs the locked versions. Cargo and Go fetch as they build. */
const LOCK_FILES: Record<string, string>[] = [
  { ".gitmodules": "git submodule update --init --recursive" },
  {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    // Yarn 2 and later take this for --immutable.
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

export interface Install {
  /** To be run in `cwd`. Empty when there is nothing to do. */
  command: string;
  /** Changes when the command would install something else. */
  print: string;
}

/** What prepares a worktree: the `chosen` command, or those of the lock files in `cwd` or else at the top. */
export function findInstall({ root, cwd }: { root: string; cwd: string }, chosen: string | null): Install {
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
  const hash = found.reduce((each, { file }) => each.update(readFileSync(file)), createHash("sha256").update(command));
  return { command, print: hash.digest("hex") };
}
