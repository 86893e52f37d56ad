import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Git, nulJoin, nulSplit } from "./git.ts";
import { pathMatcher } from "./globs.ts";

/** Dependencies and caches, as the lines of a `.gitignore`. */
export const BY_PRODUCTS = `
node_modules
bower_components/
.pnpm-store/
.yarn/cache/
.venv/
.tox/
.gradle/
**/vendor/bundle/
*.egg-info/

__pycache__/
*.pyc
.pytest_cache/
.mypy_cache/
.ruff_cache/
.coverage
.nyc_output/
.eslintcache
*.tsbuildinfo
.DS_Store
`
  .split("\n")
  .filter(Boolean);

/** Untracked files that are never snapshotted or committed, as a `.gitignore`. The project's own rules outrank it. */
export const NEVER_KEPT = `${BY_PRODUCTS.join("\n")}
.env
.env.*
*.env
!.env*.example
!.env*.sample
!.env*.template
!.env.dist
!example.env
!sample.env
.envrc
.netrc
.pypirc
*.pem
*.key
*.p12
*.pfx
id_rsa
id_ecdsa
id_ed25519
credentials.json
**/.claude/settings.local.json
`;

export function byProductsAmong(paths: string[], root: string): string[] {
  return paths.filter(pathMatcher(BY_PRODUCTS, { root, cwd: root }));
}

/** Those of the paths that are secrets, dependencies or ignored, whether or not git tracks them. */
export async function neverKept(git: Git, paths: string[], scratch: string): Promise<string[]> {
  if (paths.length === 0) return [];
  const rules = join(scratch, "never-pushed");
  writeFileSync(rules, NEVER_KEPT);
  const matches = await git.ask(["-c", `core.excludesFile=${rules}`, "check-ignore", "--no-index", "-z", "--stdin"], {
    input: nulJoin([...new Set(paths)].map((path) => `./${path}`)),
  });
  return nulSplit(matches ?? "").map((path) => path.slice("./".length));
}
