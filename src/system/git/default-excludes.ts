// Ralph keeps untracked files out of git by these rules, even where the project has no `.gitignore`.

import { join, posix } from "node:path";
import { ofAllStacks } from "../../core/stacks/stacks.ts";
import { pathMatcher } from "../files/globs.ts";
import { updateFile } from "../files/record.ts";
import type { Git } from "./git.ts";

/** These globs match dependencies and caches. */
export const GENERATED_GLOBS = [...ofAllStacks("dependencies"), ...ofAllStacks("caches"), ".DS_Store"];

const SECRET_NAMES = [
  ...[".env", ".env.*", "*.env"],
  ...["!.env*.example", "!.env*.sample", "!.env*.template", "!.env.dist", "!example.env", "!sample.env"],
  ...[".envrc", ".netrc", ".pypirc", "credentials.json", "**/.claude/settings.local.json"],
  ...["*.pem", "*.key", "*.p12", "*.pfx", "id_rsa", "id_ecdsa", "id_ed25519"],
];

/** Writes both lists as a `.gitignore` in `folder`, and returns its path. The project's own rules outrank it. */
export function defaultExcludesFile(folder: string): string {
  const file = join(folder, "exclude");
  updateFile(file, `${[...GENERATED_GLOBS, ...SECRET_NAMES].join("\n")}\n`);
  return file;
}

/** Returns those of the paths that the project's rules or the default ones exclude, whether or not git tracks them. */
export async function excludedAmong(git: Git, paths: string[], scratch: string): Promise<string[]> {
  if (paths.length === 0) return [];
  return git.ignored(paths, ["--no-index"], ["-c", `core.excludesFile=${defaultExcludesFile(scratch)}`]);
}

/** Returns those of the paths that are secrets by their names, such as `.env`. */
export function secretsAmong(paths: string[], root: string): string[] {
  if (paths.length === 0) return [];
  const isSecret = pathMatcher(SECRET_NAMES, { root, cwd: root });
  // A virtual environment may be a folder named `.env`, so a folder counts only where a rule names it.
  const nameOf = (path: string): string => /(?:^|\/)(\.claude\/[^/]+)$/.exec(path)?.[1] ?? posix.basename(path);
  return paths.filter((path) => !path.endsWith("/") && isSecret(nameOf(path)));
}

/** Lists untracked files, ignored or not, without dependencies and caches. A nested repository ends with `/`. */
export function untrackedPaths(git: Git, index?: string, except: string[] = []): Promise<string[]> {
  return git.lsFiles(["--others", ...[...GENERATED_GLOBS, ...except].map((glob) => `--exclude=${glob}`)], index);
}
