import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { UsageError } from "../../core/errors.ts";
import type { Git } from "../../system/git/git.ts";
import { findRemote } from "../../system/git/remotes.ts";
import { addressIn, tokenIn } from "../../system/http/environment.ts";
import { which } from "../../system/process/which.ts";
import type { Login } from "../forges/api.ts";
import { ENTERPRISE_TOKENS, TOKENS } from "./tokens.ts";

const PUBLIC_HOST = "github.com";
const GH_TIMEOUT_MS = 10_000;

/**
 * Finds the server, and a token that the user meant for it. A variable's token is never sent to a host just because a
 * remote's address names that host.
 */
export async function findLogin(git: Git, stop?: AbortSignal): Promise<Login> {
  const { env } = git;
  const named = addressIn(env, "GITHUB_API_URL");
  const host = named ? new URL(named).host.replace(/^api\./, "") : ((await findRemote(git))?.host ?? PUBLIC_HOST);
  const cloud = host === PUBLIC_HOST || host.endsWith(".ghe.com");
  const chosen = env.GH_HOST?.toLowerCase() === host;
  const variables = [
    ...(chosen && !cloud ? ENTERPRISE_TOKENS : []),
    ...(named || host === PUBLIC_HOST || (chosen && cloud) ? TOKENS : []),
  ];
  const found = tokenIn(env, variables) ?? (await askGh(env, host, stop));
  if (found) return { api: named ?? (cloud ? `https://api.${host}` : `https://${host}/api/v3`), ...found };
  const usual = variables.find((name) => !name.startsWith("RALPH_"));
  const login = `run \`gh auth login --hostname ${host}\``;
  throw new UsageError(
    `There is no GitHub token for ${host}.`,
    usual
      ? `Set ${usual}, or ${login}.`
      : `If that host is a GitHub, ${login}, or set both GITHUB_API_URL and GITHUB_TOKEN. For Gitea or Forgejo, set GITEA_SERVER_URL and GITEA_TOKEN.`,
  );
}

async function askGh(env: NodeJS.ProcessEnv, host: string, signal?: AbortSignal): Promise<Omit<Login, "api"> | null> {
  const gh = which("gh", env);
  if (!gh) return null;
  // With these variables set, gh would return their value for a host that it has never heard of.
  const unset = Object.fromEntries([...TOKENS, ...ENTERPRISE_TOKENS].map((name) => [name, undefined]));
  const options = { env: { ...env, ...unset }, timeout: GH_TIMEOUT_MS, killSignal: "SIGKILL", signal } as const;
  const answer = await promisify(execFile)(gh, ["auth", "token", "--hostname", host], options).catch(() => null);
  return tokenIn({ "gh's login": answer?.stdout }, ["gh's login"]);
}
