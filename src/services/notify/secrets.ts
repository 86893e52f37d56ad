import { join } from "node:path";
import { UsageError } from "../../core/errors.ts";
import { type ChosenTarget, isAddress } from "../../core/notify-targets.ts";
import type { Settings } from "../../core/settings.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";

/** Maps the key of each notification target to its address or command. */
export type Secrets = Record<string, string>;

/** Returns the secrets of the targets that have just been `chosen`, and of earlier ones whose variable is set here. */
export function findSecrets({ notify }: Settings, chosen: ChosenTarget[] | undefined, env: NodeJS.ProcessEnv): Secrets {
  const secrets: Secrets = {};
  for (const { target, secret } of chosen ?? []) if (secret) secrets[target.key] = secret;
  for (const { key, variable } of notify) {
    if (!variable) continue;
    const address = env[variable]?.trim();
    if (address && isAddress(address)) secrets[key] = address;
    else if (address || chosen) {
      throw new UsageError(
        `${variable}, which notify names, ${address ? "does not hold an address" : "is not set"}.`,
        "Set it to the webhook's address, as https://HOST/PATH, or pass --notify none.",
      );
    }
  }
  return secrets;
}

/** Stores secrets beside the earlier ones, which a live run uses until it has read its new settings. */
export function keepSecrets(folder: string, secrets: Secrets): void {
  if (Object.keys(secrets).length === 0) return;
  replaceFile(fileIn(folder), JSON.stringify({ ...readSecrets(folder), ...secrets }), { mode: 0o600, flush: true });
}

export function readSecrets(folder: string): Secrets {
  return readRecord<Secrets>(fileIn(folder)) ?? {};
}

/** Takes the variables that hold addresses out of an environment, so that no program inherits them. */
export function hideVariables(env: NodeJS.ProcessEnv, ...settings: Settings[]): void {
  for (const { variable } of settings.flatMap(({ notify }) => notify)) if (variable) delete env[variable];
}

const fileIn = (folder: string): string => join(folder, "notify-secrets.json");
