import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import type { Git } from "../../system/git/git.ts";
import {
  ALREADY_DONE,
  type Answer,
  type Call,
  Http,
  type RetryPolicy,
  retryAfter,
  serverTime,
} from "../../system/http/http.ts";
import { findLogin, type Login } from "./login.ts";

const SECONDARY_LIMIT_MS = 60_000;
const MOST_PAGES = 100;
/** These are GitHub's secondary limits on requests that create content. */
const CREATION_RATES = [
  { most: 80, withinMs: 60_000 },
  { most: 500, withinMs: 3_600_000 },
];
/** GitHub takes at most this many characters. `body` applies to an issue, a pull request and a comment. */
export const LONGEST = { title: 256, body: 65_536 };

const Message = z.object({ message: z.optional(z.string()), type: z.optional(z.string()) });
const ErrorBody = z.object({ ...Message.shape, errors: z.catch(z.array(Message), []) });
const Repository = z.object({
  default_branch: z.string(),
  has_issues: z.boolean(),
  permissions: z.nullish(z.object({ pull: z.optional(z.boolean()), push: z.optional(z.boolean()) })),
});

export class GitHubError extends UsageError {
  readonly status: number;

  constructor(status: number, cause: string, fix: string) {
    super(cause, fix);
    this.status = status;
  }
}

/** Use this in `catch` to get null for a resource that does not exist or was deleted. */
export function unlessMissing(error: unknown): null {
  if (error instanceof GitHubError && (error.status === 404 || error.status === 410)) return null;
  throw error;
}

/** Calls GitHub's API for one repository. A path that does not start with a slash is relative to that repository. */
export class GitHub {
  readonly repo: string;
  readonly #login: Login;
  readonly #http: Http;
  /** Answers are cached for their ETags, since "not modified" does not count against the rate limit. */
  readonly #cache = new Map<string, Answer>();

  static async connect(git: Git, repo: string, retry: RetryPolicy): Promise<GitHub> {
    return new GitHub(repo, await findLogin(git, retry.cutoff), git.env, retry);
  }

  private constructor(repo: string, login: Login, env: NodeJS.ProcessEnv, retry: RetryPolicy) {
    const { api: url, token } = login;
    const headers = { authorization: `Bearer ${token}`, accept: "application/vnd.github+json" };
    this.repo = repo;
    this.#login = login;
    this.#http = new Http({ name: "GitHub", url, token, headers, env, creationRates: CREATION_RATES, limitIn }, retry);
  }

  async repository(): Promise<z.infer<typeof Repository>> {
    const found = await this.get(`/repos/${this.repo}`, Repository).catch(unlessMissing);
    if (found) return found;
    throw new UsageError(
      `GitHub has no repository ${this.repo} that the token in ${this.#login.from} may see.`,
      "Check --repo, and what the token is allowed.",
    );
  }

  async get<T>(path: string, shape: z.ZodType<T>): Promise<T> {
    return this.#http.read(shape, (await this.#get(this.#url(path))).body);
  }

  async *pages<T>(path: string, shape: z.ZodType<T>): AsyncGenerator<T[]> {
    let url: string | undefined = `${this.#url(path)}${path.includes("?") ? "&" : "?"}per_page=100`;
    for (let page = 0; url; page++) {
      if (page === MOST_PAGES) throw new UsageError(`GitHub's ${path} has over ${MOST_PAGES} pages.`, "Ask for less.");
      const { body, headers }: Answer = await this.#get(url);
      yield this.#http.read(z.array(shape), body);
      url = /<([^>]+)>;\s*rel="next"/.exec(headers.get("link") ?? "")?.[1];
    }
  }

  async all<T>(path: string, shape: z.ZodType<T>): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages(path, shape)) items.push(...page);
    return items;
  }

  async send(method: string, path: string, call: Call = {}): Promise<void> {
    this.#accept(await this.#http.request(this.#url(path), { method, ...call }));
  }

  /** Resolves to what was created, or to null if an earlier try had already created it. */
  async create<T>(path: string, call: Call, shape: z.ZodType<T>): Promise<T | null> {
    const answer = this.#accept(await this.#http.request(this.#url(path), { method: "POST", ...call }));
    return answer.status === ALREADY_DONE ? null : this.#http.read(shape, answer.body);
  }

  async graphql<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T> {
    const url = `${this.#login.api.replace(/\/v3$/, "")}/graphql`;
    const answer = this.#accept(await this.#http.request(url, { method: "POST", body: { query, variables } }));
    if (errorMessageIn(answer)) throw this.#error(answer);
    return this.#http.read(z.object({ data: shape }), answer.body).data as T;
  }

  #url(path: string): string {
    return this.#login.api + (path.startsWith("/") ? path : `/repos/${this.repo}/${path}`);
  }

  async #get(url: string): Promise<Answer> {
    const cached = this.#cache.get(url);
    // A last page that is full stays the same when a next one appears.
    const mayGrow = Array.isArray(cached?.body) && cached.body.length === 100;
    const etag = mayGrow ? null : cached?.headers.get("etag");
    const answer = await this.#http.request(url, { headers: etag ? { "if-none-match": etag } : {} });
    if (cached && answer.status === 304) return cached;
    this.#cache.set(url, this.#accept(answer));
    return answer;
  }

  #accept(answer: Answer): Answer {
    if (answer.status < 300) return answer;
    throw this.#error(answer);
  }

  #error(answer: Answer): GitHubError {
    const cause = `GitHub refused: ${this.#http.quote(errorMessageIn(answer))} (HTTP ${answer.status}).`;
    return new GitHubError(answer.status, cause, `Check the token in ${this.#login.from}, and what it is allowed.`);
  }
}

function errorMessageIn({ body }: Answer): string {
  const { data } = ErrorBody.safeParse(body);
  return [data, ...(data?.errors ?? [])].flatMap((each) => each?.message ?? []).join(": ");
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
