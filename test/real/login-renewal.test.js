import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { readHome, withBubblewrap, writeHome } from "../sandbox/support.js";
import { linkTool } from "../support/tools.js";
import { calls, write } from "./model-api.js";
import { expect, TASK_DONE, taskList, test } from "./support.js";

const SCOPES = ["user:inference", "user:profile"];

/** A proxy on loopback that answers every request itself, and renews any token. */
async function startLoginService(p) {
  linkTool("openssl", p.bin);
  const names = "DNS:*.claude.com,DNS:*.anthropic.com";
  p.sh(`cd "$OUT" && openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
    -addext subjectAltName=${names} 2> /dev/null`);
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(p.out, name)));
  const tokens = { access_token: "renewed", refresh_token: "next", expires_in: 28_800, scope: SCOPES.join(" ") };
  const service = createTlsServer({ key, cert }, ({ url }, response) => {
    const isRenewal = url.endsWith("/oauth/token");
    response.writeHead(isRenewal ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(isRenewal ? tokens : {}));
  });
  const proxy = createServer().on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    service.emit("connection", socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  Object.assign(p.env, { HTTPS_PROXY, NO_PROXY: "127.0.0.1", NODE_EXTRA_CA_CERTS: join(p.out, "cert.pem") });
  return proxy;
}

test("a confined Claude Code renews its subscription's login, and keeps the new one", async ({
  project,
  withClaude,
  onTestFinished,
}) => {
  const p = withBubblewrap(project({ "TASKS.md": taskList(1) }));
  await withClaude(p, calls([write(join(p.dir, "a.txt"), "done\n"), TASK_DONE]));
  delete p.env.ANTHROPIC_API_KEY;
  const proxy = await startLoginService(p);
  onTestFinished(() => void proxy.close());
  const expired = { accessToken: "old", refreshToken: "first", expiresAt: 1, scopes: SCOPES, subscriptionType: "max" };
  writeHome(p, { ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: expired }), ".claude.json": "{}" });

  const run = await p.ralph("run");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Sandbox +confined/);
  expect(JSON.parse(readHome(p, ".claude/.credentials.json")).claudeAiOauth).toMatchObject({ refreshToken: "next" });
  // It cannot replace this file by a rename in the read-only home folder, and writes it in place.
  expect(JSON.parse(readHome(p, ".claude.json"))).toHaveProperty("userID");
});

test("under --sandbox, Claude Code has its login, by the name that it has in the Keychain", async ({
  project,
  withClaude,
}) => {
  const p = withBubblewrap(project({ "TASKS.md": taskList(1) }));
  for (const tool of ["socat", "rg", "which"]) linkTool(tool, p.bin);
  await withClaude(p, calls([write(join(p.dir, "a.txt"), "done\n"), TASK_DONE]));
  delete p.env.ANTHROPIC_API_KEY;
  const login = { accessToken: "good", refreshToken: "first", expiresAt: Date.now() + 864e5, scopes: SCOPES };
  const hook = { type: "command", command: "env | grep ^CLAUDE_SECURESTORAGE > variable.txt" };
  writeHome(p, {
    ".claude/.credentials.json": JSON.stringify({ claudeAiOauth: login }),
    ".claude/settings.json": JSON.stringify({ hooks: { SessionStart: [{ hooks: [hook] }] } }),
  });
  expect(await p.ralph("run", "--sandbox")).toExit(0);
  expect(p.read("variable.txt")).toBe("CLAUDE_SECURESTORAGE_CONFIG_DIR=\n");
});
