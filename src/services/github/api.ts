import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import type { Git } from "../../system/git/git.ts";
import { type Answer, type RetryPolicy, retryAfter, serverTime } from "../../system/http/http.ts";
import { errorMessageIn, RepoApi } from "../forges/api.ts";
import { findLogin } from "./login.ts";

const SECONDARY_LIMIT_MS = 60_000;
/** These are GitHub's secondary limits on requests that create content. */
const CREATION_RATES = [
  { most: 80, withinMs: 60_000 },
  { most: 500, withinMs: 3_600_000 },
];
/** GitHub takes at most this many characters. `body` applies to an issue, a pull request and a comment. */
export const LONGEST = { title: 256, body: 65_536 };

export class GitHub extends RepoApi {
  protected readonly pageSize = "per_page=100";

  static async connect(git: Git, repo: string, retry: RetryPolicy): Promise<GitHub> {
    const login = await findLogin(git, retry.cutoff);
    const headers = { authorization: `Bearer ${login.token}`, accept: "application/vnd.github+json" };
    return new GitHub(
      repo,
      login,
      { name: "GitHub", headers, env: git.env, creationRates: CREATION_RATES, limitIn },
      retry,
    );
  }

  async graphql<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T> {
    const url = `${this.login.api.replace(/\/v3$/, "")}/graphql`;
    const answer = await this.request(url, { method: "POST", body: { query, variables } });
    if (errorMessageIn(answer)) throw this.refusal(answer);
    return this.http.read(z.object({ data: shape }), answer.body).data as T;
  }

  protected nextPage(_url: string, headers: Headers): string | undefined {
    return /<([^>]+)>;\s*rel="next"/.exec(headers.get("link") ?? "")?.[1];
  }

  protected hiddenPermissionOf(_login: string, cause: string): never {
    throw new UsageError(
      cause,
      "Use the token of someone with write access. For issues alone, --from-anyone takes them all.",
    );
  }
}

/** GitHub gives the time of a reset in seconds, and its GraphQL API reports a limit with status 200. */
export function limitIn(answer: Answer): number | null {
  const { status, headers } = answer;
  const mentionsLimit = /rate limit/i.test(errorMessageIn(answer));
  if (status !== 403 && status !== 429 && !(status === 200 && mentionsLimit)) return null;
  const asked = retryAfter(headers);
  if (asked !== null) return asked;
  const reset = Number(headers.get("x-ratelimit-reset")) * 1000;
  if (headers.get("x-ratelimit-remaining") === "0" && reset > 0) return reset - serverTime(headers);
  return status === 429 || mentionsLimit ? SECONDARY_LIMIT_MS : null;
}
