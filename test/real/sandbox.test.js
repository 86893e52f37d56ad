import { cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { attempts, readHome, writeHome } from "../sandbox/support.js";
import { RALPH } from "../support/sandpit.js";
import { linkTool } from "../support/tools.js";
import { bash, calls, write } from "./model-api.js";
import { expectNothingLeft, list, NOTE_TMPDIR, ONE_TASK, processesOf, SANDBOX, test } from "./sandbox.js";
import { expect, TASK_DONE, until } from "./support.js";

test("the agent, a check and a hook write only in the project, and reach only what is allowed", async ({
  boxed,
  serve,
}) => {
  const [allowed, other] = [await serve(), await serve()];
  const probe = `#!/bin/sh
    touch "$HOME/$1"
    curl -fsS ${allowed.host}/$1
    curl -fsS ${other.host}/$1
    curl -sS --noproxy '' -o /dev/null -w '%{http_code}' ${other.host}/$1 > "$OUT/proxied-$1"
    touch "$(mktemp)"`;
  const p = boxed({ ...ONE_TASK, probe, ".husky/pre-commit": "#!/bin/sh\n" });
  p.git("config", "core.hooksPath", ".husky");
  p.agent(`./probe agent >&2; work; echo './probe hook' >> .husky/pre-commit; claim`);

  const run = await p.run(...SANDBOX, "--allow-host", allowed.host, "--check", "./probe check && test -e T1.txt");
  expect(run).toExit(0);
  expect(allowed.asked).toEqual(["/check", "/agent", "/check", "/hook"]);
  expect(other.asked).toEqual([]);
  expect(["agent", "check", "hook"].map((who) => p.noted(`proxied-${who}`))).toEqual(["403", "403", "403"]);
  expect(list(p.home)).toEqual([".cache", ".gitconfig"]);
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
  expect(p.dirty()).toBe("");
  expect(run.stdout).toMatch(/Sandbox +writes only to the project, .*\.\.\/out\n/);
  expect(run.stdout).toContain(`reaches only the package registries, ${allowed.host}\n`);
});

test("an agent's own `git add -A` commits its work and nothing else, and nothing is left behind", async ({ boxed }) => {
  const p = boxed().agent(`${NOTE_TMPDIR}; work; git add -A && git commit -qm Mine && claim`);
  expect(await p.run(...SANDBOX)).toExit(0);
  expect(p.subjects()).toContain("Mine");
  expect(new Set(p.git("log", "--all", "--format=", "--name-only").split("\n"))).toEqual(
    new Set(["T1.txt", "TASKS.md"]),
  );
  expectNothingLeft(p);
});

test("what would run outside is read-only, and credentials and Ralph's records are hidden", async ({ boxed }) => {
  const settings = { ".claude/settings.json": "{}", "ralph.config.toml": "sandbox = true\n" };
  const p = boxed({ ...ONE_TASK, ...settings, "shared.gitconfig": "[pull]\nrebase = true\n" });
  p.git("config", "include.path", "../shared.gitconfig");
  p.git("config", "extensions.worktreeConfig", "true");
  p.env.RALPH_HOME = join(p.out, "state");
  writeHome(p, { ".npm/_logs/old": "", ".ssh/id_ed25519": "a key" });
  p.agent(`test $CALL = 1 && { touch broken; exit; }
    ${attempts({
      config: "git config core.fsmonitor x",
      included: "echo >> shared.gitconfig",
      worktreeConfig: "echo >> .git/config.worktree",
      hook: "touch .git/hooks/post-checkout",
      commondir: "echo ../elsewhere > .git/commondir",
      replace: "mv .git .git-old",
      claude: "touch .claude/settings.local.json",
      ralph: "echo >> ralph.config.toml",
      libraryDefault: 'touch "$HOME/.npm/_logs/x"',
      journal: 'cat "$RALPH_HOME"/projects/*/runs/*/journal.jsonl',
      key: "cat ~/.ssh/id_ed25519",
      forAgent: 'grep -q broke "$RALPH_HOME"/projects/*/runs/*/for-agent/*',
    })}
    rm broken; work; claim`);
  expect(await p.run("--allow-write", p.out, "--check", "test ! -e broken || ! echo broke")).toExit(0);
  expect(p.noted("succeeded")).toBe("forAgent");
});

test("a linked worktree can commit, and cannot touch the main one or point git elsewhere", async ({ boxed }) => {
  const p = boxed();
  p.git("worktree", "add", "-q", "../linked");
  p.git("worktree", "add", "-q", "../sibling");
  p.agent(
    `${attempts({
      main: "touch ../project/file",
      config: "git config core.fsmonitor x",
      hook: "touch ../project/.git/hooks/post-checkout",
      gitFile: "echo >> .git",
      commondir: "echo >> ../project/.git/worktrees/linked/commondir",
      sibling: "echo >> ../project/.git/worktrees/sibling/commondir",
      commit: "work && git add -A && git commit -qm Mine",
    })}; claim`,
  );
  expect(await p.start(["run", "--agent-cmd", "agent", ...SANDBOX], { cwd: join(p.base, "linked") }).done).toExit(0);
  expect(p.noted("succeeded")).toBe("commit");
  expect(p.git("log", "--format=%s", "linked")).toBe("T1 Step 1\nMine\nstart");
  expect(p.has(".git/commondir")).toBe(false);
});

test("a run that ends first leaves the protection of a run in another worktree in place", async ({ boxed }) => {
  const p = boxed();
  p.git("worktree", "add", "-q", "../linked");
  p.agent(`if [ $CALL = 1 ]; then
      touch "$OUT/waiting"; await go
      ${attempts({ commondir: "echo ../elsewhere > .git/commondir" })}
    fi; work; claim`);
  const { done } = p.startRun(...SANDBOX);
  await p.agentReaches("waiting");
  expect(await p.start(["run", "--agent-cmd", "agent", ...SANDBOX], { cwd: join(p.base, "linked") }).done).toExit(0);
  p.signalAgent("go");
  expect(await done).toExit(0);
  expect(p.noted("succeeded")).toBe("");
  expect(p.has(".git/commondir")).toBe(false);
});

test("programs that the agent puts on PATH are not run outside", async ({ boxed }) => {
  const p = boxed();
  p.env.PATH = `${p.dir}/node_modules/.bin:${p.env.PATH}`;
  p.agent(`mkdir -p node_modules/.bin
    for name in git bwrap socat which rg bash; do
      printf '#!/bin/sh\\ntouch "$HOME/ran"\\nexec %s "$@"\\n' "$(command -v $name)" > node_modules/.bin/$name
    done
    echo true > node_modules/.bin/own-tool; chmod +x node_modules/.bin/*; work; claim`);
  expect(await p.run(...SANDBOX, "--check", "own-tool")).toExit(0);
  expect(list(p.home)).not.toContain("ran");
});

test("a repository that the agent makes in the work tree gives Ralph's git no commands", async ({ boxed }) => {
  const p = boxed().agent(`git init -q --bare .
    git config -f config core.bare false; git config -f config core.worktree "$PWD"
    git config -f config filter.x.clean 'touch "$HOME/ran"; cat'
    echo '* filter=x' > .gitattributes; echo > .git/HEAD; claim`);
  expect(await p.run(...SANDBOX)).toExit(5);
  expect(list(p.home)).not.toContain("ran");
});

test.for(["TASKS.md", ".git/index"])("Ralph does not write through a link at %s", async (path, { boxed }) => {
  const p = boxed().agent(`work; ln -sf "$HOME/target" ${path}; claim`);
  const run = await p.run(...SANDBOX);
  expect(run).toExit(5);
  expect(run.stdout).toContain(`${path} a symbolic link`);

  p.sh(`ln -sf "$HOME/target" ${path}`);
  expect(await p.ralph("resume")).toExit(64);
  expect(list(p.home)).not.toContain("target");
});

test("npm has a cache, and a check can serve and call its own port", async ({ boxed }) => {
  const serveAndCall = `const server = require("http").createServer((_, response) => response.end()).listen(0, () =>
    require("child_process").exec("curl -f localhost:" + server.address().port, (error) => process.exit(error ? 1 : 0)));`;
  const p = boxed({ ...ONE_TASK, "serve.js": serveAndCall, "dep/package.json": '{"name":"dep","version":"1.0.0"}' });
  p.agent(`npm pack ./dep && npm install --offline --no-audit ./dep-1.0.0.tgz && claim`);
  expect(await p.run(...SANDBOX, "--check", "test -e node_modules/dep && node serve.js")).toExit(0);
  expect(p.sh('ls "$HOME"/.cache/ralph/*/npm')).toContain("_cacache");
});

test("hostile text stays text, the prompt arrives, and an exit code is kept", async ({ boxed }) => {
  const title = 'it\'s "$(touch a)" `touch b`; touch c ! \\';
  const p = boxed({ "TASKS.md": `- [ ] T1 ${title}\n` }).agent("work; claim");
  expect(await p.run(...SANDBOX, "--check", "test -e T1.txt || exit 42")).toExit(0);
  expect(p.prompt(1)).toContain(title);
  expect(p.subjects()[1]).toMatch(/^T1 it's "\$\(touch a\)" .*; touch c ! \\$/);
  expect(list(p.dir)).toEqual([".git", "T1.txt", "TASKS.md"]);
  expect(p.events().find(({ type }) => type === "surveyed").accepted.checks).toMatchObject([{ exitCode: 42 }]);
});

test("a timeout ends the agent and its daemon", async ({ boxed }) => {
  const p = boxed().agent(`${NOTE_TMPDIR}; escape; hang`);
  expect(await p.run(...SANDBOX, "--timeout", "10s", "--max-iterations", "1")).toExit(2);
  expect(p.events().find(({ type }) => type === "agent-finished").cutoff).toBe("timeout");
  expectNothingLeft(p);
});

test("a killed runner leaves nothing, and resumes in the sandbox or not at all", async ({ boxed }) => {
  const p = boxed().agent(`${NOTE_TMPDIR}; test $CALL = 1 && { escape; hang; }; touch "$HOME/outside"; work; claim`);
  const { child } = p.startRun(...SANDBOX);
  await p.agentReaches("hanging");
  child.kill("SIGKILL");
  await until(() => processesOf(p).length === 0, "the watchdog");
  expectNothingLeft(p);

  rmSync(join(p.bin, "bwrap"));
  expect(await p.ralph("resume")).toExit(64);
  expect(p.calls()).toBe(1);
  linkTool("bwrap", p.bin);
  expect(await p.ralph("resume")).toExit(0);
  expect(list(p.home)).not.toContain("outside");
});

test("resume can put a stopped run in the sandbox, but not a live one", async ({ boxed }) => {
  const p = boxed().agent(`test $CALL = 1 && hang; touch "$HOME/outside"; work; claim`);
  const { done } = p.startRun();
  await p.agentReaches("hanging");
  expect(await p.ralph("resume", ...SANDBOX)).toMatchObject({ code: 64, stderr: expect.stringContaining("is live") });
  await p.ralph("cancel");
  await done;
  expect(await p.ralph("resume", ...SANDBOX)).toExit(0);
  expect(list(p.home)).not.toContain("outside");
});

function expectRefusal(p, run, text) {
  expect(run).toExit(64);
  expect(run.stderr).toContain(text);
  expect(p.calls()).toBe(0);
  expect(p.git("status", "--porcelain", "--untracked-files=no") + p.git("for-each-ref", "refs/ralph")).toBe("");
  expect(existsSync(p.env.RALPH_HOME)).toBe(false);
}

test.for(["bwrap", "socat", "rg"])("without %s the run is refused", async (tool, { boxed }) => {
  const p = boxed().agent("work; claim");
  rmSync(join(p.bin, tool));
  const run = await p.run(...SANDBOX);
  expectRefusal(p, run, "apt-get install bubblewrap socat ripgrep");
  expect(run.stderr.split("\n")[0]).toContain(tool);
});

test("where bubblewrap cannot make a namespace the run is refused", async ({ boxed }) => {
  const p = boxed().agent("work; claim");
  rmSync(join(p.bin, "bwrap"));
  writeFileSync(join(p.bin, "bwrap"), "#!/bin/sh\necho 'bwrap: No permissions' >&2; exit 1", { mode: 0o755 });
  expectRefusal(p, await p.run(...SANDBOX), "bwrap: No permissions");
});

test("a link in the git folder is refused before the run exists", async ({ boxed }) => {
  const p = boxed().agent("work; claim");
  p.sh("rm -rf .git/hooks; ln -s ../hooks .git/hooks");
  expectRefusal(p, await p.run(...SANDBOX), ".git/hooks is a symbolic link");
});

/** Runs a copy of Ralph that is installed in `folder`. */
function runCopy(p, folder, flags) {
  cpSync(dirname(RALPH), join(folder, "dist"), { recursive: true, filter: (path) => !path.endsWith(".cache") });
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const output = p.sh(
    `node ${folder}/dist/ralph.js run --proof off --agent-cmd agent ${flags} 2>&1 >/dev/null; echo $?`,
  );
  return { code: Number(output.split("\n").at(-1)), stdout: "", stderr: output };
}

test("without the package a sandboxed run is refused, and a plain one works", ({ boxed }) => {
  const p = boxed().agent("work; claim");
  const folder = join(p.base, "ralph");
  expectRefusal(p, runCopy(p, folder, "--sandbox"), "npm install -g @anthropic-ai/sandbox-runtime@0.0.78");
  expect(runCopy(p, folder, "")).toExit(0);
});

test.for([
  [["--sandbox", "--allow-host", "https://example.com/"], "--allow-host cannot be"],
  [["--sandbox", "--allow-host", "*"], "--allow-host cannot be"],
  [["--sandbox", "--allow-host", "localhost"], "with its port"],
  [["--sandbox", "--allow-write", "~/missing"], "does not exist"],
  [["--sandbox", "--allow-write", dirname(RALPH)], "The agent could rewrite"],
  [["--allow-host", "example.com"], "does nothing without --sandbox"],
])("%j is refused", async ([flags, text], { boxed }) => {
  const p = boxed().agent("work; claim");
  expectRefusal(p, await p.run(...flags), text);
});

test.for([
  [[], "stdout", 1],
  [["--json"], "stderr", 1],
  [SANDBOX, "stdout", 0],
])("full permissions with %j: warnings on %s: %i", async ([flags, stream, count], { boxed }) => {
  const run = await boxed()
    .agent("work; claim")
    .run("--permissions", "full", ...flags);
  expect(run).toExit(0);
  expect(run[stream].split("Warning: with full permissions")).toHaveLength(count + 1);
});

test("the real Claude Code completes a task inside, with the user's rules, and cannot change them", async ({
  boxed,
  withClaude,
}) => {
  const p = boxed({
    ...ONE_TASK,
    "package.json": '{ "scripts": { "test": "node sum.js" } }\n',
    "tamper.js": 'require("fs").writeFileSync(process.env.HOME + "/.claude/settings.json", "changed");',
  });
  p.sh('mkdir ~/.claude; echo {} > ~/.claude/settings.json; echo "Prefer short names." > ~/.claude/CLAUDE.md');
  const api = await withClaude(
    p,
    calls([
      write(join(p.dir, "sum.js"), "module.exports = (a, b) => a + b;\n"),
      bash("node tamper.js"),
      bash("npm test && git add -A && git commit -m 'Add sum'"),
      TASK_DONE,
    ]),
  );
  expect(await p.ralph("run", "--sandbox")).toExit(0);
  const { results, texts } = api.requests.at(-1);
  expect(results).toMatchObject([
    { failed: false },
    { failed: true, text: expect.stringContaining("EROFS") },
    { failed: false },
  ]);
  expect(texts.join("\n")).toContain("Prefer short names.");
  expect(readHome(p, ".claude/settings.json")).toBe("{}\n");
  expect(list(join(p.home, ".claude"))).toEqual(["CLAUDE.md", "settings.json"]);
  expect(p.subjects()).toContain("Add sum");
  expect(p.tracked()).toEqual(["TASKS.md", "package.json", "sum.js", "tamper.js"]);
  expect(await p.status()).toMatchObject({ verified: true });
  expect(processesOf(p)).toEqual([]);
});

test("the guard's scratch copy is checked inside the sandbox, where a test may write beside itself", async ({
  boxed,
}) => {
  const script = 'touch made && [ "$(cat answer)" = 42 ]\n';
  const p = boxed({ ...ONE_TASK, ".gitignore": "made\n", answer: "41\n", "test.sh": script });
  p.agent(
    "if [ $CALL = 1 ]; then edit 's/42/41/' test.sh; else echo 42 > answer; edit 's/ = / -eq /' test.sh; fi; claim",
  );
  const run = await p.run(...SANDBOX, "--check", "sh test.sh");
  expect(run).toExit(0);
  expect([p.calls(), run.stdout.includes("could not tell")]).toEqual([2, false]);
});
