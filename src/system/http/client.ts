// All HTTP goes through this client. Load it with `import()`, since undici takes long to load.

import { setMaxListeners } from "node:events";
import { readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import { EnvHttpProxyAgent } from "undici";
import { proxiesIn } from "./environment.ts";
import type { Answer } from "./http.ts";

interface HttpRequest {
  method?: string | undefined;
  headers: Record<string, string>;
  body?: string | undefined;
  signal: AbortSignal;
  /** The response's body is not awaited, and its `text` is empty. */
  statusOnly?: true;
  /** Only about this many bytes are kept, from the end of the body. */
  lastBytes?: number | undefined;
}

type HttpResponse = Omit<Answer, "body"> & { text: string };

/** Sends one request at a time, through the proxy that the environment names for its address. It follows no redirect. */
export class HttpClient {
  readonly #env: NodeJS.ProcessEnv;
  #open: { agent: EnvHttpProxyAgent; sockets: AbortController } | null = null;

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  /**
   * If no response comes, resolves to the cause, in a few words that name no address. A bad proxy is a `UsageError`.
   */
  async send(
    url: URL,
    { method = "GET", statusOnly, lastBytes, ...request }: HttpRequest,
  ): Promise<HttpResponse | string> {
    const proxies = proxiesIn(this.#env);
    const close = (): void => this.close();
    request.signal.addEventListener("abort", close);
    try {
      request.signal.throwIfAborted();
      const response = await this.#agent(proxies).request({
        ...request,
        method,
        origin: url.origin,
        path: url.pathname + url.search,
        headers: { "user-agent": "afk-ralph", ...request.headers },
      });
      const headers = new Headers(Object.entries(response.headers).map(([name, value]) => [name, `${value}`]));
      if (statusOnly) response.body.on("error", () => {}).destroy();
      const text = statusOnly ? "" : await (lastBytes ? endOf(response.body, lastBytes) : response.body.text());
      return { status: response.statusCode, headers, text };
    } catch (error) {
      if (request.signal.aborted) return "it took too long";
      const { code = "an error", message } = error as NodeJS.ErrnoException;
      const refusal = /^Proxy .*\((\d{3})\)/.exec(message)?.[1];
      if (refusal) return `HTTP ${refusal} from the proxy`;
      return proxies.httpProxy || proxies.httpsProxy ? `${code}, with a proxy set` : code;
    } finally {
      request.signal.removeEventListener("abort", close);
    }
  }

  /** Ends every connection, also one that is still being made, which would otherwise hold up the exit. */
  close(): void {
    this.#open?.sockets.abort();
    void this.#open?.agent.destroy();
    this.#open = null;
  }

  #agent(proxies: ReturnType<typeof proxiesIn>): EnvHttpProxyAgent {
    if (this.#open) return this.#open.agent;
    const sockets = new AbortController();
    setMaxListeners(0, sockets.signal);
    const connect = { signal: sockets.signal, ...extraCertificates(this.#env) };
    // Most proxies open a tunnel only to port 443, so plain HTTP is forwarded instead.
    const agent = new EnvHttpProxyAgent({ ...proxies, connect, proxyTls: connect, proxyTunnel: false });
    this.#open = { agent, sockets };
    return agent;
  }
}

/** A line that is cut is dropped, since the rest of a secret in it could no longer be recognised. */
async function endOf(body: AsyncIterable<Buffer>, bytes: number): Promise<string> {
  let end = Buffer.alloc(0);
  for await (const chunk of body) end = Buffer.concat([end, chunk]).subarray(-bytes);
  return end.length < bytes ? end.toString() : end.toString().replace(/^[^\n]*\n?/, "");
}

/** Node reads NODE_EXTRA_CA_CERTS only from its own environment, and the library may be given another. */
function extraCertificates({ NODE_EXTRA_CA_CERTS: file }: NodeJS.ProcessEnv): { ca?: string[] } {
  return file && file !== process.env.NODE_EXTRA_CA_CERTS
    ? { ca: [...rootCertificates, readFileSync(file, "utf8")] }
    : {};
}
