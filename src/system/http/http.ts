import { setTimeout as sleep } from "node:timers/promises";
import type * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { duration, oneLine } from "../../core/text.ts";
import { ignoringErrors } from "../ignore-errors.ts";
import type { HttpClient } from "./client.ts";

/** A policy says how long the caller will wait for a service. */
export interface RetryPolicy {
  /** This signal ends every wait between tries. */
  stop: AbortSignal;
  /** This signal ends the request in flight. */
  cutoff: AbortSignal;
  /** The run is ending and cannot try later, so even a service that is known to be down gets every retry. */
  isFinalAttempt: boolean;
  say(text: string): void;
}

export interface Service {
  name: string;
  /** No request goes to another origin. */
  url: string;
  token: string;
  headers: Record<string, string>;
  /** The environment names the proxy, if there is one. */
  env: NodeJS.ProcessEnv;
  /** The service publishes these limits on creating content. Ralph keeps to them, so that it is not refused. */
  creationRates?: { most: number; withinMs: number }[];
  /** Returns the milliseconds to wait if the answer reports a rate limit, and otherwise null. */
  limitIn(answer: Answer): number | null;
}

export interface Call {
  method?: string;
  headers?: Record<string, string>;
  body?: unknown;
  /** The answer is text, of which this many bytes are kept from the end. A redirect to another origin is not followed. */
  lastBytes?: number;
  /** A call that creates content must not take effect twice, so each retry first asks whether an earlier try did. */
  wasApplied?(): Promise<boolean>;
}

export interface Answer {
  status: number;
  headers: Headers;
  /** The body is null if it is not JSON, unless the call asked for text. */
  body: unknown;
}

/** The service is down or at its rate limit, so any other call would fail as well. */
export class Outage extends UsageError {
  constructor(cause: string) {
    super(cause, "Try again later.");
  }
}

/** `request` returns this status if `wasApplied` finds that an earlier try took effect. */
export const ALREADY_DONE = 208;

const FORBIDDEN = 403;
const RETRIES = 3;
const FIRST_BACK_OFF_MS = 1000;
/** A shorter wait is not announced. */
const SHORT_WAIT_MS = 500;
const LONGEST_WAIT_MS = 90_000;
const TIMEOUT_MS = 20_000;
const MOST_REDIRECTS = 3;
const REDIRECTS = [301, 302, 307, 308];
const DOWNLOAD_BYTES = 512 * 1024;

export function retryUntil(stop = new AbortController().signal, say: RetryPolicy["say"] = () => {}): RetryPolicy {
  return { stop, cutoff: stop, isFinalAttempt: false, say };
}

/** Returns the milliseconds that a `Retry-After` header asks for, which holds either seconds or a date. */
export function retryAfter(headers: Headers): number | null {
  const value = headers.get("retry-after") ?? "";
  const ms = Number.isNaN(Number(value)) ? Date.parse(value) - serverTime(headers) : Number(value) * 1000;
  return ms > 0 ? ms : null;
}

/** A limit resets by the server's clock, which may differ from this machine's. */
export function serverTime(headers: Headers): number {
  return Date.parse(headers.get("date") ?? "") || Date.now();
}

/** Sends JSON requests to one service, one at a time. It waits out rate limits, and retries after transient faults. */
export class Http {
  readonly #service: Service;
  readonly #retry: RetryPolicy;
  readonly #creationTimes: number[] = [];
  #client: HttpClient | undefined;
  #down = false;
  #limitEndsAt = 0;

  constructor(service: Service, retry: RetryPolicy) {
    this.#service = service;
    this.#retry = retry;
  }

  async request(url: string, call: Call = {}): Promise<Answer> {
    const { name } = this.#service;
    const retries = this.#down && !this.#retry.isFinalAttempt ? 0 : RETRIES;
    for (let tries = 0; ; tries++) {
      await this.#awaitLimit(Math.max(this.#limitEndsAt, call.wasApplied ? this.#nextCreationAt() : 0));
      if (tries > 0 && (await call.wasApplied?.())) return { status: ALREADY_DONE, headers: new Headers(), body: null };
      const answer = await this.#follow(url, call);
      if (call.wasApplied) this.#creationTimes.push(Date.now());
      const limit = typeof answer === "string" ? null : this.#service.limitIn(answer);
      if (limit !== null) this.#limitEndsAt = Date.now() + Math.max(limit, FIRST_BACK_OFF_MS * 2 ** tries);
      else if (typeof answer !== "string" && answer.status < 500) {
        this.#down = false;
        // A 403 that is not JSON comes from a proxy, and says nothing about the token.
        if (answer.status === FORBIDDEN && answer.body === null) throw this.#notTheApi();
        return answer;
      }
      if (tries === retries) {
        this.#down = true;
        if (limit !== null) throw new Outage(`${name}'s rate limit is reached.`);
        throw new Outage(`${name} does not answer (${typeof answer === "string" ? answer : `HTTP ${answer.status}`}).`);
      }
      if (limit === null) await this.#wait(FIRST_BACK_OFF_MS * 2 ** tries);
    }
  }

  /**
   * Resolves to the end of a text file, or to null if it cannot be had. The service may point to another server for
   * it, which gets none of the service's headers and so not the token.
   */
  async downloadEnd(url: string): Promise<string | null> {
    const call = { lastBytes: DOWNLOAD_BYTES };
    let answer: Answer | string = await this.request(url, call);
    for (let at = url, hops = 0; typeof answer !== "string" && hops <= MOST_REDIRECTS; hops++) {
      if (answer.status === 200) return `${answer.body}`;
      const next = REDIRECTS.includes(answer.status) && URL.parse(answer.headers.get("location") ?? "", at);
      if (!next) break;
      at = next.href;
      answer = await this.#send(at, call);
    }
    return null;
  }

  /** Validates a body, since an answer such as a proxy's login page must not pass for an empty list. */
  read<T>(shape: z.ZodType<T>, body: unknown): T {
    const result = shape.safeParse(body);
    if (result.success) return result.data;
    throw this.#notTheApi();
  }

  #notTheApi(): UsageError {
    const { name, url } = this.#service;
    return new UsageError(`${url} does not answer as ${name}'s API does.`, "Check the address, and any proxy.");
  }

  /** Makes a server's message safe to print. */
  quote(text: string): string {
    return oneLine(text.replaceAll(this.#service.token, "[token]"), 300);
  }

  /** Returns the time from which more content may be created. It is in the past while no limit is reached. */
  #nextCreationAt(): number {
    const { creationRates: rates = [] } = this.#service;
    return Math.max(0, ...rates.map(({ most, withinMs }) => (this.#creationTimes.at(-most) ?? -withinMs) + withinMs));
  }

  async #awaitLimit(endsAt: number): Promise<void> {
    const ms = endsAt - Date.now();
    if (ms <= 0) return;
    const cause = `${this.#service.name}'s rate limit is reached, and resets in ${duration(ms)}.`;
    if (ms > LONGEST_WAIT_MS) throw new Outage(cause);
    if (ms >= SHORT_WAIT_MS) this.#retry.say(`${cause} Ralph waits for it.`);
    await this.#wait(ms);
  }

  async #wait(ms: number): Promise<void> {
    await sleep(ms, null, { signal: this.#retry.stop }).catch(() => {
      throw new Outage(`The run stopped before ${this.#service.name} answered.`);
    });
  }

  /** A redirect is followed with the same method, and never to another origin. */
  async #follow(url: string, call: Call): Promise<Answer | string> {
    const { name, url: base } = this.#service;
    for (let next = url, hops = 0; hops <= MOST_REDIRECTS; hops++) {
      if (URL.parse(next)?.origin !== new URL(base).origin) {
        throw new UsageError(
          `${base} points on to ${this.quote(URL.parse(next)?.origin ?? next)}, and the token is not for there.`,
          `Name the address at which ${name}'s API is served.`,
        );
      }
      const headers = { "content-type": "application/json", ...this.#service.headers, ...call.headers };
      const answer = await this.#send(next, { ...call, headers });
      if (typeof answer === "string" || !REDIRECTS.includes(answer.status)) return answer;
      next = URL.parse(answer.headers.get("location") ?? "", next)?.href ?? "";
      if (call.lastBytes && URL.parse(next)?.origin !== new URL(base).origin) return answer;
    }
    return "too many redirects";
  }

  /** Resolves to the cause of the failure if no answer comes. */
  async #send(url: string, { method, headers = {}, body, lastBytes }: Call): Promise<Answer | string> {
    this.#client ??= new (await import("./client.ts")).HttpClient(this.#service.env);
    const timeout = new AbortController();
    const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
    try {
      const answer = await this.#client.send(new URL(url), {
        method,
        headers,
        lastBytes,
        body: JSON.stringify(body),
        signal: AbortSignal.any([this.#retry.cutoff, timeout.signal]),
      });
      if (typeof answer === "string") return answer;
      return {
        status: answer.status,
        headers: answer.headers,
        body:
          lastBytes && answer.status === 200 ? answer.text : (ignoringErrors(() => JSON.parse(answer.text)) ?? null),
      };
    } finally {
      clearTimeout(timer);
    }
  }
}
