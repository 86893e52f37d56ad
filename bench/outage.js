// The real Claude Code and Codex CLIs ride out an outage of three minutes. Run with `node bench/outage.js`, on Linux.
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import "../scripts/install-agents.js";
import "../scripts/setup.js";
import { isolation } from "../scripts/isolation.js";
import { root, run } from "../scripts/offline.js";
import { fail, say, startModelApi, use, write } from "../test/real/model-api.js";
import { startApi } from "../test/real/other-apis.js";
import { Sandpit } from "../test/support/sandpit.js";
import { makeScratch } from "../test/support/tools.js";

const OUTAGE_MS = 180_000;
const TASKS = "- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n";
const FAULTS = {
  Overloaded: (agent) =>
    agent === "claude"
      ? fail(529, "overloaded_error", "Overloaded")
      : { status: 503, error: { type: "server_error", code: "server_is_overloaded", message: "Overloaded" } },
  "Rate-limited": () => fail(429, "rate_limit_error", "Too many requests.", { "retry-after": "3" }),
  "Connection lost": () => ({ hangsUp: true }),
};

/** `connect` starts the scripted API and points the CLI at it. `write` is the reply that has the CLI write a file. */
const CLIS = {
  claude: {
    write: (path) => write(path, "done\n"),
    async connect(p, script) {
      const api = await startModelApi(script);
      Object.assign(p.env, api.env);
      return api;
    },
  },
  codex: {
    write: (path) => use("exec", `text(await tools.exec_command(${JSON.stringify({ cmd: `echo done > ${path}` })}))`),
    async connect(p, script) {
      const api = await startApi(script);
      p.env.OPENAI_API_KEY = "dummy-key-for-the-scripted-api";
      mkdirSync(join(p.home, ".codex"));
      const config = `model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features.plugins = false
        model_providers.scripted = { name = "Scripted", base_url = "${api.url}/v1", env_key = "OPENAI_API_KEY" }`;
      writeFileSync(join(p.home, ".codex/config.toml"), config);
      return api;
    },
  },
};

/** The outage begins in the middle of the second task, when the agent has written its file and not yet said so. */
async function rideOut(scratch, agent, fault) {
  const p = new Sandpit(scratch, { "TASKS.md": TASKS });
  symlinkSync(join(root, "test/real/node_modules/.bin", agent), join(p.bin, agent));
  p.env.SHELL = p.sh("command -v bash");
  let [done, refused, endsAt, resumedAt] = [0, 0, null, null];
  const api = await CLIS[agent].connect(p, ({ turn }) => {
    if (done === 1 && turn === 1) endsAt ??= Date.now() + OUTAGE_MS;
    if (endsAt && Date.now() < endsAt) {
      refused++;
      return FAULTS[fault](agent);
    }
    if (endsAt) resumedAt ??= Date.now();
    if (turn === 0) return CLIS[agent].write(join(p.dir, `${done + 1}.txt`));
    done++;
    return say("<promise>TASK_DONE</promise>");
  });
  const { code, stdout } = await p.ralph("run", "--agent", agent, "--max-iterations", "3", "--max-time", "15m");
  api.close();
  const { tasks, iterations } = await p.status();
  if (code !== 0 || p.tracked().length !== 4 || refused === 0) {
    process.exitCode = 1;
    console.error(stdout);
  }
  return {
    agent,
    fault,
    exit: code,
    "tasks done": tasks.done,
    iterations,
    "failed calls": p.events().filter(({ reply }) => reply?.failure).length,
    "refused requests": refused,
    "seconds idle after it": resumedAt && Math.round((resumedAt - endsAt) / 1000),
  };
}

if (process.argv[2] === "--isolated") {
  const scratch = makeScratch();
  const runs = Object.keys(CLIS).flatMap((agent) => Object.keys(FAULTS).map((fault) => rideOut(scratch, agent, fault)));
  console.table(await Promise.all(runs));
  rmSync(scratch, { recursive: true });
} else run([...isolation(), process.execPath, fileURLToPath(import.meta.url), "--isolated"]);
