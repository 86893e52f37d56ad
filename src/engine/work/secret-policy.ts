import { join } from "node:path";
import { knownSecrets } from "../../core/credentials.ts";
import type { State } from "../../core/state.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import type { SecretPolicy } from "../../system/git/secrets/commit-rules.ts";
import type { KnownSecret } from "../../system/git/secrets/scanner.ts";
import { readUserSecrets } from "../../system/git/secrets/user-secrets.ts";
import { loadShapes, rememberSecret } from "../../system/process/redact.ts";
import type { Runtime } from "../session/runtime.ts";

type PolicyState = Pick<State, "settings" | "input"> & Partial<Pick<State, "current" | "call" | "merge" | "origin">>;

/**
 * The secret values from the user's files are kept in the run's folder. A later process must know them when the agent
 * has deleted `.env`, and must not take one that the agent wrote for the user's.
 */
export async function openSecretPolicy(
  { users, env, folder }: Pick<Runtime, "users" | "env" | "folder">,
  run: { readonly state: PolicyState },
): Promise<SecretPolicy> {
  const record = join(folder, "known-secrets.json");
  const stored = readRecord<KnownSecret[]>(record);
  let known: KnownSecret[] = [];
  const learn = (fromFiles: KnownSecret[]): void => {
    for (const { name, secret } of fromFiles) rememberSecret(name, secret);
    known = [...knownSecrets(env), ...fromFiles];
  };
  const readFiles = async (isAgents: (path: string) => boolean): Promise<void> => {
    const all = [...(await readUserSecrets(users, isAgents)), ...(readRecord<KnownSecret[]>(record) ?? [])];
    const distinct = [...new Map(all.map((each) => [`${each.name} ${each.secret}`, each])).values()];
    replaceFile(record, JSON.stringify(distinct), { mode: 0o600 });
    learn(distinct);
  };
  await Promise.all([stored ? learn(stored) : readFiles(() => false), loadShapes()]);

  const allowed = (): string[] => run.state.settings.allowSecrets;
  return {
    readFiles,
    known: () => known,
    dummies: () => known.flatMap(({ name, secret }) => (allowed().includes(name) ? secret : [])),
    allows: (path) => allowed().length > 0 && pathMatcher(allowed(), run.state.input)(path),
    inIteration: () => Boolean(run.state.current ?? run.state.call ?? run.state.merge),
    origin: () => run.state.origin?.tree ?? null,
  };
}
