// This program runs first inside the sandbox. It makes loopback behave as the command expects, and then starts it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer, Socket } from "node:net";
import { pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { LOOPBACK_HOST } from "../../core/settings.ts";
import { TERM_GRACE_MS } from "../process/tree.ts";
import { CANNOT_RUN, exitCodeOf, INTERRUPT_FD, JOB_VARIABLE, receiveJob } from "./job.ts";

/** The library also lists private networks, which have no route from inside but through the proxy. */
const NO_PROXY = "localhost,127.0.0.1,::1";
const PROXY_TRIES = 500;
const PROXY_RETRY_MS = 10;

/** The library starts its bridge to the proxy in the background, and does not wait for it. */
async function awaitProxy(proxy: URL): Promise<void> {
  for (let tries = 1; ; tries++) {
    const socket = connect(Number(proxy.port), "127.0.0.1");
    try {
      await once(socket, "connect");
      return void socket.destroy();
    } catch (error) {
      if (tries === PROXY_TRIES) throw error;
      await sleep(PROXY_RETRY_MS);
    }
  }
}

/** The sandbox has a loopback of its own. This makes one of its ports lead to the machine's, through the proxy. */
async function forward(proxy: URL, target: string, port: number): Promise<void> {
  const login = btoa(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  const headers = { "proxy-authorization": `Basic ${login}` };
  const server = createServer({ allowHalfOpen: true }, (client) => {
    client.on("error", () => {});
    request({ host: "127.0.0.1", port: proxy.port, method: "CONNECT", path: target, headers })
      .on("connect", ({ statusCode }, tunnel, head) => {
        if (statusCode !== 200) return void client.destroy();
        client.write(head);
        pipeline(client, tunnel, client, () => {});
      })
      .on("error", () => client.destroy())
      .end();
  });
  await once(server.listen(port, target.startsWith("[") ? "::1" : "127.0.0.1"), "listening");
}

// The new title protects this process from agents that stop their servers with `pkill node`.
process.title = "ralph-sandbox";

try {
  const { argv, env, hosts } = receiveJob();
  if (process.platform === "linux") {
    const proxy = new URL(process.env.HTTP_PROXY ?? "");
    await awaitProxy(proxy);
    const ports = new Map(hosts.map((host) => [Number(LOOPBACK_HOST.exec(host)?.[1]), host]));
    for (const [port, host] of ports) if (port) await forward(proxy, host, port);
  }
  const child = spawn("/bin/sh", ["-c", `exec "$@" ${INTERRUPT_FD}<&-`, "sh", ...argv], {
    env: { ...process.env, NO_PROXY, no_proxy: NO_PROXY, ...env, [JOB_VARIABLE]: undefined },
    stdio: "inherit",
  });
  // Everything inside dies when this process exits, so after SIGTERM it waits out the others' grace period.
  let grace: Promise<void> | undefined;
  process.on("SIGTERM", () => {
    grace ??= sleep(TERM_GRACE_MS);
  });
  new Socket({ fd: INTERRUPT_FD }).on("data", () => child.kill("SIGINT")).on("error", () => {});
  const code = await exitCodeOf(child);
  await grace;
  process.exit(code);
} catch (error) {
  console.error(`The sandbox cannot start: ${(error as Error).message}`);
  process.exit(CANNOT_RUN);
}
