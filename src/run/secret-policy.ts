import { knownSecrets } from "../core/credentials.ts";
import type { State } from "../core/state.ts";
import { loadShapes, rememberSecret } from "../process/redact.ts";
import type { Git } from "../workspace/git.ts";
import { pathMatcher } from "../workspace/globs.ts";
import type { SecretPolicy } from "../workspace/secrets/commit-rules.ts";
import type { KnownSecret } from "../workspace/secrets/scanner.ts";
import { readUserSecrets } from "../workspace/secrets/user-secrets.ts";

/** What the user's files have held, for all the work trees of a run. A value stays a secret when its file has gone. */
const fromFiles = new WeakMap<Git, Map<string, KnownSecret>>();

/** `users` is git in the user's own work tree, which has their `.env` when a run's worktree does not. */
export async function openSecretPolicy(
  { users, env }: { users: Git; env: NodeJS.ProcessEnv },
  run: { readonly state: State },
): Promise<SecretPolicy> {
  const values = fromFiles.get(users) ?? new Map<string, KnownSecret>();
  const readFiles = async (): Promise<void> => {
    for (const each of await readUserSecrets(users)) {
      values.set(each.secret, each);
      rememberSecret(each.name, each.secret);
    }
  };
  if (!fromFiles.has(users)) {
    fromFiles.set(users, values);
    await Promise.all([readFiles(), loadShapes()]);
  }
  const inEnvironment = knownSecrets(env);
  const allowed = (): string[] => run.state.settings.allowSecrets;
  return {
    readFiles,
    known: () => [...inEnvironment, ...values.values()].filter(({ name }) => !allowed().includes(name)),
    allows: (path) => allowed().length > 0 && pathMatcher(allowed(), run.state.input)(path),
    inIteration: () => run.state.current !== null || run.state.call !== null,
    origin: () => run.state.origin?.tree ?? null,
  };
}
