// Gitea's API follows GitHub's, so this folder has what the two share, and each one's folder has only what differs.

import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import {
  ALREADY_DONE,
  type Answer,
  type Call,
  Http,
  Outage,
  type RetryPolicy,
  type Service,
} from "../../system/http/http.ts";

const MOST_PAGES = 100;
/** Someone who loses write access is believed for this long at most. */
const ACCESS_KEPT_MS = 5 * 60_000;
const MAY_WRITE = ["owner", "admin", "maintain", "write", "push"];
/** Gitea's own accounts have no `type`, and this id is that of its Actions. */
const ACTIONS_USER = -2;

export const User = z.nullish(
  z.object({ id: z.optional(z.number()), login: z.string(), type: z.optional(z.string()) }),
);
export type User = z.infer<typeof User>;
const Posted = z.object({ user: User, body: z.nullish(z.string()) });
const Message = z.object({ message: z.optional(z.string()), type: z.optional(z.string()) });
const ErrorBody = z.object({ ...Message.shape, errors: z.catch(z.array(Message), []) });
const Repository = z.looseObject({
  default_branch: z.string(),
  has_issues: z.boolean(),
  permissions: z.nullish(z.object({ pull: z.optional(z.boolean()), push: z.optional(z.boolean()) })),
});

export interface Login {
  api: string;
  token: string;
  /** Messages name where the token came from. */
  from: string;
}

export function isBot(user: User): boolean {
  return user?.type === "Bot" || user?.id === ACTIONS_USER;
}

/** The forge answered, and would not do what was asked. */
export class Refusal extends UsageError {
  readonly status: number;

  constructor(status: number, cause: string, fix: string) {
    super(cause, fix);
    this.status = status;
  }
}

/** Returns a function for `catch` that gives null for a refusal with one of these statuses. */
export function unlessRefused(...statuses: number[]): (error: unknown) => null {
  return (error) => {
    if (error instanceof Refusal && statuses.includes(error.status)) return null;
    throw error;
  };
}

/** Use this in `catch` to get null for a resource that does not exist or was deleted. */
export const unlessMissing = unlessRefused(404, 410);

/** Calls a forge's API for one repository. A path that does not start with a slash is relative to that repository. */
export abstract class RepoApi {
  readonly title: string;
  readonly repo: string;
  protected readonly login: Login;
  protected readonly http: Http;
  /** Answers are cached for their ETags, since "not modified" does not count against the rate limit. */
  readonly #cache = new Map<string, Answer>();
  readonly #access = new Map<string, { mayWrite: boolean; until: number }>();

  /** This part of a query asks for the largest page. */
  protected abstract readonly pageSize: string;
  /** Returns the address of the page after the one at `url`, once `seen` items have come. */
  protected abstract nextPage(
    url: string,
    headers: Headers,
    page: { seen: number; isEmpty: boolean },
  ): string | undefined;

  constructor(repo: string, login: Login, service: Omit<Service, "url" | "token">, retry: RetryPolicy) {
    this.title = service.name;
    this.repo = repo;
    this.login = login;
    this.http = new Http({ ...service, url: login.api, token: login.token }, retry);
  }

  async repository(): Promise<z.infer<typeof Repository>> {
    const found = await this.get(`/repos/${this.repo}`, Repository).catch(unlessMissing);
    if (found) return found;
    throw new UsageError(
      `${this.title} has no repository ${this.repo} that the token in ${this.login.from} may see.`,
      "Check --repo, and what the token is allowed.",
    );
  }

  /** `author_association` cannot tell this, since a member or a collaborator may have only read access. */
  async mayWrite(login: string | undefined): Promise<boolean> {
    if (!login) return false;
    const known = this.#access.get(login);
    if (known && known.until > Date.now()) return known.mayWrite;
    const mayWrite = MAY_WRITE.includes(await this.permissionOf(login));
    this.#access.set(login, { mayWrite, until: Date.now() + ACCESS_KEPT_MS });
    return mayWrite;
  }

  protected async permissionOf(login: string): Promise<string> {
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    try {
      return (await this.get(path, z.object({ permission: z.string() }))).permission;
    } catch (error) {
      if (!(error instanceof Refusal) || error.status !== 403) return unlessMissing(error) ?? "none";
      return this.hiddenPermissionOf(login, `Ralph cannot tell who may write to ${this.repo}. ${error.message}`);
    }
  }

  /** The token may not ask for a user's permission. This finds it another way, or throws an error with the `cause`. */
  protected abstract hiddenPermissionOf(login: string, cause: string): Promise<string>;

  async get<T>(path: string, shape: z.ZodType<T>): Promise<T> {
    return this.http.read(shape, (await this.#get(this.#url(path))).body);
  }

  /** If the answer is an object, `field` names the list in it. */
  async *pages<T>(path: string, shape: z.ZodType<T>, field?: string): AsyncGenerator<T[]> {
    let url: string | undefined = `${this.#url(path)}${path.includes("?") ? "&" : "?"}${this.pageSize}`;
    for (let page = 0, seen = 0; url; page++) {
      if (page === MOST_PAGES)
        throw new UsageError(`${this.title}'s ${path} has over ${MOST_PAGES} pages.`, "Ask for less.");
      const { body, headers }: Answer = await this.#get(url);
      const items: T[] = this.http.read(z.array(shape), field ? this.http.read(z.looseObject({}), body)[field] : body);
      yield items;
      seen += items.length;
      url = this.nextPage(url, headers, { seen, isEmpty: items.length === 0 });
    }
  }

  async all<T>(path: string, shape: z.ZodType<T>, field?: string): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages(path, shape, field)) items.push(...page);
    return items;
  }

  async send(method: string, path: string, call: Call = {}): Promise<void> {
    await this.request(this.#url(path), { method, ...call });
  }

  /** Posts `body`, unless `wasApplied` finds that an earlier process or an earlier try has. */
  async postOnce(path: string, body: object, wasApplied: () => Promise<boolean>): Promise<void> {
    if (!(await wasApplied())) await this.send("POST", path, { body, wasApplied });
  }

  /** Comments on an issue or a pull request, unless a comment already holds the `stamp`. */
  comment(number: number | string, text: string, stamp: string): Promise<void> {
    const path = `issues/${number}/comments`;
    return this.postOnce(path, { body: text }, async () => this.hasStamp(await this.all(path, Posted), stamp));
  }

  /** Anyone can guess a stamp, so it counts only in a comment that Ralph's token may have posted. */
  async hasStamp(comments: z.infer<typeof Posted>[], stamp: string): Promise<boolean> {
    for (const { user, body } of comments) if (body?.includes(stamp) && (await this.#mayBeOwn(user))) return true;
    return false;
  }

  /** Not every token may ask for its own login. But a token that may write is no stranger's. */
  async #mayBeOwn(user: User): Promise<boolean> {
    if (isBot(user) || !(await this.repository()).permissions?.push) return true;
    return this.mayWrite(user?.login).catch((error: unknown) => {
      if (error instanceof UsageError && !(error instanceof Outage)) return true;
      throw error;
    });
  }

  /** Resolves to what was created, or to null if an earlier try had already created it. */
  async create<T>(path: string, call: Call, shape: z.ZodType<T>): Promise<T | null> {
    const answer = await this.request(this.#url(path), { method: "POST", ...call });
    return answer.status === ALREADY_DONE ? null : this.http.read(shape, answer.body);
  }

  /** Resolves to the end of a CI job's log, without the timestamp that starts each line. */
  async jobLog(id: number | string): Promise<string | null> {
    const log = await this.http.downloadEnd(this.#url(`actions/jobs/${id}/logs`));
    return log?.replace(/^\uFEFF?\d{4}-\d\d-\d\dT[\d:.]+Z ?/gm, "") || null;
  }

  protected async request(url: string, call: Call): Promise<Answer> {
    return this.#accept(await this.http.request(url, call));
  }

  protected refusal(answer: Answer): Refusal {
    const cause = `${this.title} refused: ${this.http.quote(errorMessageIn(answer))} (HTTP ${answer.status}).`;
    return new Refusal(answer.status, cause, `Check the token in ${this.login.from}, and what it is allowed.`);
  }

  #url(path: string): string {
    return this.login.api + (path.startsWith("/") ? path : `/repos/${this.repo}/${path}`);
  }

  async #get(url: string): Promise<Answer> {
    const cached = this.#cache.get(url);
    // A last page that is full stays the same when a next one appears.
    const mayGrow = Array.isArray(cached?.body) && cached.body.length === 100;
    const etag = mayGrow ? null : cached?.headers.get("etag");
    const answer = await this.http.request(url, { headers: etag ? { "if-none-match": etag } : {} });
    if (cached && answer.status === 304) return cached;
    this.#cache.set(url, this.#accept(answer));
    return answer;
  }

  #accept(answer: Answer): Answer {
    if (answer.status < 300) return answer;
    throw this.refusal(answer);
  }
}

export function errorMessageIn({ body }: Answer): string {
  const { data } = ErrorBody.safeParse(body);
  return [data, ...(data?.errors ?? [])].flatMap((each) => each?.message ?? []).join(": ");
}
