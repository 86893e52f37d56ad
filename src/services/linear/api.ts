import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { addressIn, tokenIn } from "../../system/http/environment.ts";
import {
  ALREADY_DONE,
  type Answer,
  type Call,
  Http,
  type RetryPolicy,
  retryAfter,
  serverTime,
} from "../../system/http/http.ts";
import { TOKENS } from "./options.ts";

const PUBLIC_API = "https://api.linear.app/graphql";
const UNSTATED_LIMIT_MS = 60_000;
const MOST_PAGES = 100;

export const Id = z.object({ id: z.string() });
export const Name = z.object({ name: z.string() });
const Text = z.nullish(z.string());
const Extensions = z.object({ code: Text, type: Text, userPresentableMessage: Text });
const ErrorBody = z.object({ errors: z.array(z.object({ message: Text, extensions: z.nullish(Extensions) })) });
const PageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.nullish(z.string()) });
export const PAGE_INFO = "pageInfo { hasNextPage endCursor }";

export interface Page<T> {
  nodes: T[];
  pageInfo: z.infer<typeof PageInfo>;
}

export function pageOf<T>(node: z.ZodType<T>): z.ZodType<Page<T>> {
  return z.object({ nodes: z.array(node), pageInfo: PageInfo });
}

/** Calls Linear's GraphQL API. Each query names its result `it`. */
export class Linear {
  /** A server that the user named may be an emulator with only a part of Linear's schema. */
  readonly #isCustomServer: boolean;
  readonly #url: string;
  readonly #http: Http;

  constructor(env: NodeJS.ProcessEnv, retry: RetryPolicy) {
    const { token } = tokenIn(env, TOKENS) ?? {};
    if (!token)
      throw new UsageError("LINEAR_API_KEY is not set.", "Set it to a personal API key from Linear's settings.");
    const named = addressIn(env, "LINEAR_API_URL");
    this.#isCustomServer = named !== null;
    this.#url = named ? named + (new URL(named).pathname === "/" ? "/graphql" : "") : PUBLIC_API;
    const headers = { authorization: token.startsWith("lin_oauth_") ? `Bearer ${token}` : token };
    this.#http = new Http({ name: "Linear", url: this.#url, token, headers, env, limitIn }, retry);
  }

  async query<T>(query: string, variables: object, shape: z.ZodType<T>): Promise<T> {
    return this.#read(await this.#http.request(this.#url, { method: "POST", body: { query, variables } }), shape);
  }

  every<T>(kind: string, fields: string, shape: z.ZodType<T>): Promise<T[]> {
    const query = `query Every($after: String) { it: ${kind}(first: 100, after: $after) { nodes { ${fields} } ${PAGE_INFO} } }`;
    return collect((after) => this.query(query, { after }, pageOf(shape)));
  }

  /** Returns true if this error only shows that an emulator lacks a field. */
  lacks(field: string, error: unknown): boolean {
    return (
      this.#isCustomServer &&
      error instanceof UsageError &&
      new RegExp(`Cannot query field .${field}`).test(error.message)
    );
  }

  /** Resolves to null if an earlier try had already taken effect. */
  async create<T>(
    query: string,
    variables: object,
    shape: z.ZodType<T>,
    wasApplied: Call["wasApplied"],
  ): Promise<T | null> {
    const answer = await this.#http.request(this.#url, { method: "POST", body: { query, variables }, wasApplied });
    return answer.status === ALREADY_DONE ? null : this.#read(answer, shape);
  }

  async mutate(query: string, variables: object, wasApplied?: Call["wasApplied"]): Promise<void> {
    const result = await this.create(query, variables, z.object({ success: z.boolean() }), wasApplied);
    if (result === null || result.success) return;
    throw new UsageError("Linear did not make the change.", "Check what LINEAR_API_KEY is allowed.");
  }

  #read<T>(answer: Answer, shape: z.ZodType<T>): T {
    const [error] = ErrorBody.safeParse(answer.body).data?.errors ?? [];
    if (!error && answer.status < 300) {
      const { data } = this.#http.read(z.object({ data: z.object({ it: z.unknown() }) }), answer.body);
      return this.#http.read(shape, data.it);
    }
    // The message often names only the kind of error, and the presentable one says what is wrong.
    const { userPresentableMessage, type } = error?.extensions ?? {};
    const message = [...new Set([error?.message, userPresentableMessage].filter(Boolean))].join(": ");
    throw new UsageError(
      `Linear refused: ${this.#http.quote(message).replace(/\.$/, "")} (HTTP ${answer.status}).`,
      type === "invalid input" || type === "user error"
        ? "Change what it names."
        : "Check LINEAR_API_KEY, and what it is allowed.",
    );
  }
}

/** Collects the nodes of a connection, until it ends or there are more than `most`. */
export async function collect<T>(fetchPage: (after: string | null) => Promise<Page<T>>, most = Infinity): Promise<T[]> {
  const all: T[] = [];
  for (let after: string | null = null, page = 0; page < MOST_PAGES; page++) {
    const { nodes, pageInfo }: Page<T> = await fetchPage(after);
    all.push(...nodes);
    if (!pageInfo.hasNextPage || all.length > most) return all;
    after = pageInfo.endCursor ?? null;
  }
  throw new UsageError(`Linear's answer has over ${MOST_PAGES} pages.`, "Ask for less.");
}

/** A limit comes as status 400 with a code. Requests and complexity each have one, with a reset in milliseconds. */
function limitIn({ status, headers, body }: Answer): number | null {
  const errors = ErrorBody.safeParse(body).data?.errors ?? [];
  const isLimited = errors.some(({ extensions: it }) => it?.code === "RATELIMITED" || it?.type === "ratelimited");
  if (status !== 429 && !isLimited) return null;
  const asked = retryAfter(headers);
  if (asked !== null) return asked;
  const bucket = headers.get("x-ratelimit-requests-remaining") === "0" ? "requests" : "complexity";
  const reset = Number(headers.get(`x-ratelimit-${bucket}-reset`));
  return reset > 0 ? reset - serverTime(headers) : UNSTATED_LIMIT_MS;
}
