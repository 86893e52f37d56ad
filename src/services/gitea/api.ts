import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { type Answer, type RetryPolicy, retryAfter } from "../../system/http/http.ts";
import { RepoApi, unlessRefused } from "../forges/api.ts";
import { findLogin } from "./server.ts";

const UNSTATED_LIMIT_MS = 60_000;

export class Gitea extends RepoApi {
  protected readonly pageSize = "limit=50&page=1";

  constructor(env: NodeJS.ProcessEnv, repo: string, retry: RetryPolicy) {
    const login = findLogin(env);
    const headers = { authorization: `token ${login.token}`, accept: "application/json" };
    super(repo, login, { name: "Gitea", headers, env, limitIn }, retry);
  }

  get owner(): string {
    return this.repo.replace(/\/.*/, "");
  }

  /** Only some of Gitea's lists have a `Link` header, and that may name the server by another address. */
  protected nextPage(url: string, headers: Headers, page: { seen: number; isEmpty: boolean }): string | undefined {
    // The total also counts what the token may not see, such as the pending reviews of others.
    const hasMore = !page.isEmpty && page.seen < Number(headers.get("x-total-count"));
    return hasMore ? url.replace(/\d+$/, (number) => `${Number(number) + 1}`) : undefined;
  }

  /**
   * Only a repository's administrator may ask for another user's permission. Anyone may list the possible assignees, who
   * are the writers, except that an organisation's list also has the teams that only read.
   */
  protected async hiddenPermissionOf(login: string, cause: string): Promise<string> {
    const assignees = await this.get("assignees", z.array(z.object({ login: z.string() })));
    if (!assignees.some((user) => user.login === login)) return "none";
    // An account that is not an organisation has no teams, and Gitea then answers 405.
    const hasTeams = await this.get("teams", z.unknown()).then(() => true, unlessRefused(405));
    if (hasTeams === null) return "write";
    throw new UsageError(cause, "In an organisation, use the token of one of the repository's administrators.");
  }
}

/** Gitea has no rate limit of its own, but a proxy in front of it may. */
function limitIn({ status, headers }: Answer): number | null {
  return status === 429 ? (retryAfter(headers) ?? UNSTATED_LIMIT_MS) : null;
}
