import { knownSecrets } from "../core/credentials.ts";
import type { Input, Settings } from "../core/settings.ts";
import { isForge } from "./forges/definition.ts";
import { TRACKERS } from "./trackers.ts";

/**
 * Returns the variables that hold a run's own tokens, which neither agents nor checks may have. With one, they could
 * close an issue that nobody has verified, or obey an issue that asks for the token. If Ralph has a `RALPH_` variable
 * for a service, or does not use the service, any other token for it is taken to be the project's own.
 */
export function ownTokens(
  { tracker }: Pick<Input, "tracker">,
  { pullRequest, passEnv }: Pick<Settings, "pullRequest" | "passEnv">,
  env: NodeJS.ProcessEnv,
): string[] {
  const isSet = (name: string): boolean => Boolean(env[name]?.trim());
  const own = [...TRACKERS].flatMap(([service, definition]) => {
    const isUsed = service === tracker?.name || (pullRequest && isForge(definition));
    return definition.tokenVariables(env).flatMap((names) => {
      const dedicated = names.filter((name) => name.startsWith("RALPH_") && isSet(name));
      return dedicated.length === 0 && isUsed ? names.filter(isSet) : dedicated;
    });
  });
  const tokens = knownSecrets(Object.fromEntries(own.map((name) => [name, env[name]])));
  const copies = Object.keys(env).filter(
    (name) => !passEnv.includes(name) && tokens.some(({ secret }) => env[name]?.includes(secret)),
  );
  return [...new Set([...own, ...copies])];
}
