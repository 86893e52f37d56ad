import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { run as runInLibrary, worker } from "../library/support.js";
import { Server } from "../tasks/trackers/server.js";
import { expect, taskList, test } from "../tasks/trackers/support.js";

const ONE_TASK = { "TASKS.md": taskList(1) };

async function listen(server, onTestFinished) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

/** A proxy to this machine's loopback. It notes each request's method and target, and its credentials. */
async function startProxy(onTestFinished, { onConnect } = {}) {
  const seen = [];
  const note = ({ method, url, headers }) =>
    seen.push(`${method} ${url} ${headers["proxy-authorization"] ?? ""}`.trim());
  const server = createServer((incoming, response) => {
    note(incoming);
    const { method, headers } = incoming;
    const onAnswer = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(incoming.url, { method, headers }, onAnswer));
  }).on("connect", (incoming, near) => {
    note(incoming);
    onTestFinished(() => near.destroy());
    near.on("error", () => {});
    if (onConnect) return onConnect(near);
    const far = connect(incoming.url.split(":")[1], "127.0.0.1", () => near.write("HTTP/1.1 200 OK\r\n\r\n"));
    near.pipe(far.on("error", () => {})).pipe(near);
  });
  return { seen, address: await listen(server, onTestFinished) };
}

/** A webhook on HTTPS, whose certificate only NODE_EXTRA_CA_CERTS makes trusted. */
async function startTlsHook({ out }, onTestFinished) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(out, name));
  const options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...options, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const heard = [];
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url }, response) => {
    heard.push(url);
    response.end();
  });
  const host = (await listen(server, onTestFinished)).replace("127.0.0.1", "localhost");
  return { heard, cert, host };
}

test.for([
  ["GitHub", "HTTP_PROXY", "http://"],
  ["Linear", "http_proxy", ""],
])("%s is reached through %s", async ([name, variable, scheme], { tracked, onTestFinished }) => {
  const { server, sandpit, run } = await tracked(name, ["Sand"]);
  const proxy = await startProxy(onTestFinished);
  sandpit.env[variable] = `${scheme}${proxy.address}\n`;
  expect(await run()).toExit(0);
  expect([server.stages(), proxy.seen.length]).toEqual([["closed"], server.requests.length]);
});

test.for(["NO_PROXY", "no_proxy"])(
  "a host in %s is reached directly",
  async (variable, { tracked, onTestFinished }) => {
    const { server, sandpit, preview } = await tracked("GitHub", ["Sand"]);
    const proxy = await startProxy(onTestFinished);
    Object.assign(sandpit.env, { HTTP_PROXY: `http://${proxy.address}`, [variable]: "example.test, 127.0.0.1" });
    expect((await preview()).tasks).toHaveLength(server.issues.length);
    expect(proxy.seen).toEqual([]);
  },
);

test.for([
  ["the command", (p, address) => p.agent("work; claim").run("--notify", address)],
  ["the library", (p, address) => runInLibrary(p, { agent: worker, notify: [address] })],
])(
  "%s sends a webhook through HTTPS_PROXY, trusting NODE_EXTRA_CA_CERTS",
  async ([, run], { project, onTestFinished }) => {
    const p = project(ONE_TASK);
    const [proxy, hook] = [await startProxy(onTestFinished), await startTlsHook(p, onTestFinished)];
    Object.assign(p.env, { HTTPS_PROXY: `http://me:p%40ss%@${proxy.address}`, NODE_EXTRA_CA_CERTS: hook.cert });
    await run(p, `https://${hook.host}/news`);
    expect([proxy.seen, hook.heard]).toEqual([[`CONNECT ${hook.host} Basic ${btoa("me:p@ss%")}`], ["/news"]]);
  },
);

test.for([
  ["refuses", (socket) => socket.end("HTTP/1.1 407 No\r\n\r\n"), "it failed with HTTP 407 from the proxy"],
  ["hangs", () => {}, "it did not answer in time"],
])("a proxy that %s is a notice, and the run exits", async ([, onConnect, cause], { project, onTestFinished }) => {
  const p = project(ONE_TASK).agent("work; claim");
  const [proxy, hook] = [await startProxy(onTestFinished, { onConnect }), await new Server().start()];
  onTestFinished(() => hook.close());
  p.env.https_proxy = `http://${proxy.address}`;
  const result = await p.run("--notify", hook.url.replace("http:", "https:"));
  expect(result).toExit(0);
  expect(result.stdout).toContain(`Could not notify a webhook: ${cause}.`);
});

test("a proxy's page of refusal is not blamed on the token", async ({ tracked, onTestFinished }) => {
  const { sandpit, run } = await tracked("Linear", ["Sand"]);
  const proxy = createServer((_, response) => response.writeHead(403).end("<h1>Blocked</h1>"));
  sandpit.env.HTTP_PROXY = await listen(proxy, onTestFinished);
  expect(await run()).toMatchObject({ code: 64, stderr: expect.stringContaining("Check the address, and any proxy") });
});

test("a proxy's address that cannot be read is named, and not shown", async ({ tracked }) => {
  const { sandpit, run } = await tracked("GitHub", ["Sand"]);
  sandpit.env.HTTPS_PROXY = "ftp://me:hunter2@127.0.0.1:1";
  const result = await run();
  expect(result).toMatchObject({ code: 64, stderr: expect.stringContaining("HTTPS_PROXY is not the address") });
  expect(result.stderr).not.toContain("hunter2");
});
