import { knownSecrets } from "../core/credentials.ts";
import type { Input, Settings } from "../core/settings.ts";

/** Where each token is looked for, in order. */
export const TOKEN_VARIABLES = {
  github: ["RALPH_GITHUB_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"],
  enterprise: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
  linear: ["RALPH_LINEAR_API_KEY", "LINEAR_API_KEY"],
};

/**
 * The variables that hold a run's own tokens. With one, an agent or a check could close an issue that nobody has
 * verified, or obey one that asks for the token. Where Ralph has a variable of its own, or does not use the service,
 * another token for that service is there for the project.
 */
export function ownTokens(
  { tracker }: Pick<Input, "tracker">,
  { pullRequest, passEnv }: Pick<Settings, "pullRequest" | "passEnv">,
  env: NodeJS.ProcessEnv,
): string[] {
  const { github, enterprise, linear } = TOKEN_VARIABLES;
  const usesGitHub = pullRequest || tracker?.name === "github";
  const isSet = (name: string): boolean => Boolean(env[name]?.trim());
  const services: [names: string[], isUsed: boolean][] = [
    [github, usesGitHub],
    [enterprise, usesGitHub && isSet("GH_HOST")],
    [linear, tracker?.name === "linear"],
  ];
  const own = services.flatMap(([names, isUsed]) => {
    const dedicated = names.filter((name) => name.startsWith("RALPH_") && isSet(name));
    return dedicated.length === 0 && isUsed ? names.filter(isSet) : dedicated;
  });
  const tokens = knownSecrets(Object.fromEntries(own.map((name) => [name, env[name]])));
  const copies = Object.keys(env).filter(
    (name) => !passEnv.includes(name) && tokens.some(({ secret }) => env[name]?.includes(secret)),
  );
  return [...new Set([...own, ...copies])];
}
