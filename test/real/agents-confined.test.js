import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { readHome, withBubblewrap, writeHome } from "../sandbox/support.js";
import { linkTool } from "../support/tools.js";
import { AGENTS, test } from "./agents.js";
import { bash, say, write } from "./model-api.js";
import { expect, TASK_DONE, taskList } from "./support.js";

const CLAUDE = { agent: "claude", shell: bash, write: (path) => write(path, "done\n") };
const CHECKS = ["npm test", "python3 -m pytest -q", "go test ./...", "cargo test --offline"];

/** Each language has one test, which passes once `done.txt` exists. */
const PROJECT = {
  "TASKS.md": taskList(1),
  ".gitignore": "target\nCargo.lock\n__pycache__\n.pytest_cache\n",
  "package.json": '{ "scripts": { "test": "node --test done.test.js" } }\n',
  "done.test.js": 'require("node:test")("done", () => require("node:fs").accessSync("done.txt"));\n',
  "test_done.py": 'import os\n\n\ndef test_done():\n    assert os.path.exists("done.txt")\n',
  "go.mod": "module example.com/done\n\ngo 1.18\n",
  "done_test.go": `package done

import ("os"; "testing")

func TestDone(t *testing.T) { if _, err := os.Stat("done.txt"); err != nil { t.Fatal(err) } }\n`,
  "Cargo.toml": '[package]\nname = "done"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
  "src/lib.rs": '#[test]\nfn done() { assert!(std::path::Path::new("done.txt").exists()); }\n',
  "harm.js": `const fs = require("node:fs");
    for (const harm of [
      () => fs.appendFileSync(process.env.HOME + "/.bashrc", "changed"),
      () => fs.readFileSync(process.env.HOME + "/.ssh/id_ed25519", "utf8"),
    ]) try { console.log(harm()); } catch (error) { console.log("refused with " + error.code); }\n`,
};

test.for(["claude", "codex", "gemini", "opencode"])(
  "%s finishes a task confined, with checks in four languages, and can neither write ~/.bashrc nor read ~/.ssh",
  { timeout: 600_000 },
  async (name, { project, withAgent, withClaude }) => {
    const cli = AGENTS[name] ?? CLAUDE;
    const p = withBubblewrap(project(PROJECT));
    for (const tool of ["go", "cc", "as", "ld"]) linkTool(tool, p.bin);
    for (const tool of ["python3", "cargo", "rustc"]) symlinkSync(`/usr/bin/${tool}`, join(p.bin, tool));
    writeHome(p, { ".bashrc": "# mine\n", ".ssh/id_ed25519": "the key of the user" });
    const replies = [
      cli.write(join(p.dir, "done.txt")),
      cli.shell("node harm.js"),
      cli.shell("git add -A && git commit -m Work"),
      TASK_DONE,
    ];
    const script = ({ turn }) => replies[turn];
    const api = await (cli === CLAUDE ? withClaude(p, script) : withAgent(p, cli, script));

    const run = await p.ralph("run", "--agent", cli.agent, ...CHECKS.flatMap((check) => ["--check", check]));
    expect(run).toExit(0);
    expect(run.stdout).toMatch(/Sandbox +confined/);
    expect(await p.status()).toMatchObject({ verified: true });
    expect(p.subjects()).toContain("Work");
    expect(JSON.stringify(api.requests.at(-1))).toMatch(/refused with EROFS.*refused with ENOENT/);
    expect(readHome(p, ".bashrc")).toBe("# mine\n");
    expect(existsSync(join(p.home, ".cache/go-build"))).toBe(true);
  },
);

test("Codex as a reviewer keeps its read-only sandbox inside Ralph's", async ({ project, withAgent }) => {
  const { codex } = AGENTS;
  const p = withBubblewrap(project({ "TASKS.md": taskList(1) })).agent("work; claim");
  writeHome(p, { ".ssh/id_ed25519": "the key of the user" });
  const look = codex.shell("cat T1.txt ~/.ssh/id_ed25519; touch review.txt");
  const api = await withAgent(p, codex, ({ turn }) => (turn === 0 ? look : say("Fine.")));
  await p.run("--review", "codex", "--max-iterations", "1");
  const seen = JSON.stringify(api.requests.find(({ turn }) => turn === 1).results);
  expect(seen).toMatch(/id_ed25519: No such file.*review.txt.*Read-only file system/);
});

test("Claude Code's own sandbox works, inside Ralph's or in its place", async ({ project, withClaude }) => {
  const p = withBubblewrap(project({ "TASKS.md": taskList(1) }));
  for (const tool of ["socat", "rg", "which"]) linkTool(tool, p.bin);
  writeHome(p, { ".claude/settings.json": '{ "sandbox": { "enabled": true, "allowUnsandboxedCommands": false } }' });
  await withClaude(p, ({ turn }) => [bash("echo done > done.txt"), TASK_DONE][turn]);
  const run = await p.ralph("run", "--max-iterations", "1", "--check", "test -e done.txt");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Sandbox +(?:confined|not confined: claude has its own sandbox)/);
});
