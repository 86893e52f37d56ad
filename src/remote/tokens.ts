import type { Input, Settings } from "../core/settings.ts";

/** Where each token is looked for, in order. */
export const TOKEN_VARIABLES = {
  github: ["RALPH_GITHUB_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"],
  enterprise: ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"],
  linear: ["RALPH_LINEAR_API_KEY", "LINEAR_API_KEY"],
};

/**
 * The variables that a run takes its own tokens from. With one, an agent could close an issue that nobody has verified,
 * or obey one that asks for the token. Any other is there for the project.
 */
export function ownTokens(
  { tracker }: Pick<Input, "tracker">,
  { pullRequest }: Pick<Settings, "pullRequest">,
  env: NodeJS.ProcessEnv,
): string[] {
  const { github, enterprise, linear } = TOKEN_VARIABLES;
  const usesGitHub = pullRequest || tracker?.name === "github";
  const lists = [
    usesGitHub ? github : [],
    usesGitHub && env.GH_HOST ? enterprise : [],
    tracker?.name === "linear" ? linear : [],
  ];
  return lists.flatMap((names) => names.find((name) => env[name]?.trim()) ?? []);
}
