import { UsageError } from "../../core/errors.ts";
import { parseRemote } from "../../system/git/remotes.ts";
import { addressIn, tokenIn } from "../../system/http/environment.ts";
import type { TokenVariable } from "../../tasks/trackers/definition.ts";
import type { Login } from "../forges/api.ts";

const SERVER = "GITEA_SERVER_URL";
const TOKENS: TokenVariable[] = ["RALPH_GITEA_TOKEN", "GITEA_TOKEN"];

/** With no server named, Ralph cannot use `GITEA_TOKEN`, so that is the project's own. */
export function tokenVariables(env: NodeJS.ProcessEnv): TokenVariable[][] {
  return [env[SERVER]?.trim() ? TOKENS : ["RALPH_GITEA_TOKEN"]];
}

/** The server may be under a path. An SSH address has neither that path nor the same port, so only its host counts. */
export function repoAt(address: string, env: NodeJS.ProcessEnv): string | null {
  const server = addressIn(env, SERVER);
  if (!server) return null;
  const url = /^https?:/i.test(address) ? URL.parse(address) : null;
  if (url) {
    const place = url.origin + url.pathname;
    return place.startsWith(`${server}/`) ? repoIn(place.slice(server.length)) : null;
  }
  const isSameHost = parseRemote(address).host === new URL(server).hostname;
  return isSameHost ? repoIn(/[^/:]+\/[^/]+\/?$/.exec(address)?.[0] ?? "") : null;
}

function repoIn(path: string): string | null {
  return /^\/?(\w[\w.-]*\/[\w.-]+?)(?:\.git)?\/?$/.exec(path)?.[1] ?? null;
}

/** The server is never taken from a remote's address, so the token goes only where the user sent it. */
export function findLogin(env: NodeJS.ProcessEnv): Login {
  const server = addressIn(env, SERVER);
  if (!server) throw new UsageError("No Gitea or Forgejo server is named.", `Set ${SERVER} to its address.`);
  const found = tokenIn(env, TOKENS);
  if (found) return { api: `${server}/api/v1`, ...found };
  throw new UsageError(
    `There is no token for ${server}.`,
    `Set GITEA_TOKEN to one from ${server}/user/settings/applications that may write to issues and repositories.`,
  );
}
