import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { until } from "../support/sandpit.js";
import { linkTool, removeScratch } from "../support/tools.js";

const NOBODY = 65534;
const PASSWORD = "dummy-password-for-tests";
const USERS = ["owner", "maintainer", "stranger"];

const settings = (port) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[log]
LEVEL = Error
`;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts one real Gitea on loopback for the whole suite, and provides its address and its users' tokens. */
export default async function setup({ provide }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "ralph-gitea-")));
  const [bin, config, port] = [join(folder, "bin"), join(folder, "app.ini"), await freePort()];
  mkdirSync(bin);
  for (const tool of ["gitea", "git"]) linkTool(tool, bin);
  // Gitea refuses to run as root, and another user may be unable to reach the place where it is installed.
  const gitea = join(folder, "gitea");
  copyFileSync(join(bin, "gitea"), gitea);
  writeFileSync(config, settings(port));
  const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  if (user.uid) for (const path of [folder, config]) chownSync(path, NOBODY, NOBODY);
  const options = { ...user, cwd: folder, env: { PATH: `${bin}:/usr/bin:/bin`, HOME: folder, GITEA_WORK_DIR: folder } };

  const server = spawn(gitea, ["--config", config, "web"], options);
  let output = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (text) => (output += text));
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill("SIGKILL");
    await exited;
    await removeScratch(folder);
  };

  try {
    const url = `http://127.0.0.1:${port}`;
    await until(async () => {
      if (server.exitCode !== null) throw new Error(`Gitea ended:\n${output}`);
      return (await fetch(`${url}/api/v1/version`).catch(() => null))?.ok;
    }, "Gitea to start");

    const newToken = async (login, name, scopes) => {
      const answer = await fetch(`${url}/api/v1/users/${login}/tokens`, {
        method: "POST",
        headers: { authorization: `Basic ${btoa(`${login}:${PASSWORD}`)}`, "content-type": "application/json" },
        body: JSON.stringify({ name, scopes }),
      });
      return (await answer.json()).sha1;
    };
    const tokens = {};
    for (const login of USERS) {
      const account = ["--username", login, "--password", PASSWORD, "--email", `${login}@example.com`];
      execFileSync(
        gitea,
        ["--config", config, "admin", "user", "create", ...account, "--must-change-password=false"],
        options,
      );
      tokens[login] = await newToken(login, "tests", ["all"]);
    }
    // Ralph's token has only the scopes that the manual asks for.
    tokens.ralph = await newToken("owner", "ralph", ["write:issue", "write:repository", "read:user"]);
    provide("gitea", { url, tokens });
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
