import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { attempts, DONE, readHome, withBubblewrap, withNamedAgent, writeHome } from "../sandbox/support.js";
import { expect, taskList } from "../support/test.js";
import { linkTool } from "../support/tools.js";
import { HARM, HOME_FILES, ONE_TASK, succeeded, test } from "./confined.js";

test("the agent, a check, a git hook and a hook of the user's are confined", async ({ confined }) => {
  const probe = `#!/bin/sh\n${attempts({ ...HARM, cache: "touch ~/.cache/$1", temporary: "touch $TMPDIR/$1" }, "$1")}\n`;
  const files = { ...ONE_TASK, probe, ".husky/pre-commit": "#!/bin/sh\n./probe git-hook\n" };
  const p = confined("./probe agent", { files });
  p.git("config", "core.hooksPath", ".husky");
  const run = await p.ralph("run", "--check", "./probe check", "--after-iteration", "./probe hook");
  expect(run).toExit(0);
  for (const who of ["agent", "check", "git-hook", "hook"]) expect(succeeded(p, who)).toEqual(["cache", "temporary"]);
  expect(p.subjects()).toEqual(["start", "T1 Step 1"]);
  expect(run.stdout).toMatch(/Sandbox +confined: writes only to the project/);
});

test("the agent has its own state and what --allow-write adds, and no other login", async ({ confined }) => {
  const stores = `.aws/credentials .config/gcloud/credentials.db .config/gh/hosts.yml .netrc .docker/config.json
    .kube/config .gnupg/private-keys-v1.d/key .git-credentials .codex/auth.json .gemini/oauth_creds.json`.split(/\s+/);
  const p = confined(
    attempts({
      ...Object.fromEntries(stores.map((store) => [store, `cat ~/${store}`])),
      linkedKey: "cat ~/dotfiles/deploy_key",
      linkedStore: "cat ~/dotfiles/azure/token",
      newFile: "touch ~/.zshrc",
      program: "touch ~/.cargo/bin/cargo",
      moveHome: 'mv "$TMPDIR" "$TMPDIR-moved"',
      renewal: "echo new > ~/.claude/next && mv ~/.claude/next ~/.claude/.credentials.json",
      settings: "echo {} > ~/.claude.json",
      knownHosts: "cat ~/.ssh/known_hosts",
      added: "touch ~/data/file",
    }),
  );
  const others = `.claude/.credentials.json .claude.json .cargo/bin/rustc .ssh/known_hosts data/old dotfiles/deploy_key
    dotfiles/azure/token`.split(/\s+/);
  writeHome(p, Object.fromEntries([...stores, ...others].map((name) => [name, "old\n"])));
  p.sh("ln -s ../dotfiles/deploy_key ~/.ssh/deploy_key; ln -s dotfiles/azure ~/.azure");
  expect(await p.ralph("run", "--allow-write", "~/data", "--allow-write", "~/.kube")).toExit(0);
  expect(succeeded(p)).toEqual([".kube/config", "renewal", "settings", "knownHosts", "added"]);
  expect(readHome(p, ".claude/.credentials.json")).toBe("new\n");
});

test("an agent on Bedrock renews its cloud's login, which the checks cannot read", async ({ confined }) => {
  const aws = { aws: "cat ~/.aws/config && touch ~/.aws/renewed", gcloud: "cat ~/.config/gcloud/token" };
  const p = confined(attempts(aws));
  const settings = JSON.stringify({ env: { CLAUDE_CODE_USE_BEDROCK: "1" } });
  writeHome(p, { ".aws/config": "", ".config/gcloud/token": "", ".claude/settings.json": settings });
  expect(await p.ralph("run", "--check", attempts(aws, "check"))).toExit(0);
  expect([succeeded(p), succeeded(p, "check")]).toEqual([["aws"], []]);
});

test.for([[[]], [["--worktree"]], [["--parallel", "2"]]])(
  "with %j, the agent commits and reads what its prompt points to, and finds no hidden check",
  async ([flags], { confined }) => {
    const p = confined(`test $CALL = 1 && { touch broken; ${DONE}; exit; }
      ${attempts({
        records: 'grep -rq "needle[-]in" "$RALPH_HOME"',
        usualRecords: "grep -rq secret ~/.local/state/ralph",
        processes: 'cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline | grep -aq "withheld[-]key"',
        forAgent: 'grep -q broke "$(grep -A1 -e --add-dir "$OUT/args-$CALL" | tail -1)"/*',
        commit: "rm broken && work && git add -A && git commit -qm Mine",
      })}`);
    writeHome(p, { ".local/state/ralph/projects/other/runs/1/journal.jsonl": "secret" });
    p.env.STRIPE_SECRET_KEY = "withheld-key-of-the-user";
    const checks = ["--check", "test ! -e broken || ! echo broke", "--hidden-check", "true needle-in"];
    expect(await p.ralph("run", ...flags, ...checks)).toExit(0);
    expect(succeeded(p)).toEqual(["forAgent", "commit"]);
  },
);

test("Cargo and npm fetch a new dependency into caches that did not exist", async ({ confined }) => {
  const crate = (name) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const p = confined(attempts({ cargo: "cargo fetch", npm: "npm pack ~/dep && npm cache add ./dep-1.0.0.tgz" }));
  for (const tool of ["cargo", "rustc"]) symlinkSync(`/usr/bin/${tool}`, join(p.bin, tool));
  const manifest = '{ "name": "dep", "version": "1.0.0" }';
  writeHome(p, { "dep/Cargo.toml": crate("dep"), "dep/src/lib.rs": "", "dep/package.json": manifest });
  p.sh("cd ~/dep && git init -q && git add -A && git commit -qm Dependency");
  p.write({ "Cargo.toml": `${crate("app")}[dependencies]\ndep.git = "file://${p.home}/dep"\n`, "src/lib.rs": "" });
  expect(await p.ralph("run", "--no-checks")).toExit(0);
  expect(succeeded(p)).toEqual(["cargo", "npm"]);
  expect(p.sh("ls ~/.cargo/git/db ~/.npm")).toMatch(/dep-.*_cacache/s);
});

test("the check of a clean checkout is confined, and can write there", async ({ confined }) => {
  const p = confined("mkdir -p lib; touch lib/ignored.js", { files: { ...ONE_TASK, ".gitignore": "lib\nmade\n" } });
  const check = `touch made && git status && pwd >> "$OUT/places" && ! (${HARM.read})`;
  expect(await p.ralph("run", "--check", check)).toExit(0);
  expect(p.noted("places")).toContain("/checkout-");
});

test("the agent can add to a task list outside the project, and to nothing beside it", async ({ confined }) => {
  const p = confined(attempts({ list: "echo '- [ ] T2 Step 2' >> ~/notes/plan.md", beside: "touch ~/notes/other" }));
  writeHome(p, { "notes/plan.md": taskList(1) });
  expect(await p.ralph("run", "--tasks", "../home/notes/plan.md", "--max-iterations", "1")).toExit(2);
  expect(succeeded(p)).toEqual(["list"]);
});

test("an agent can commit in a submodule", async ({ confined }) => {
  const p = confined(attempts({ commit: "cd inner && touch file && git add -A && git commit -qm Inner" }));
  linkTool("basename", p.bin);
  p.sh("git clone -q . ~/inner && git -c protocol.file.allow=always submodule -q add ~/inner && git commit -qm Add");
  await p.ralph("run", "--max-iterations", "1");
  expect(succeeded(p)).toEqual(["commit"]);
});

test("a linked worktree can commit", async ({ confined }) => {
  const p = confined("work; git add -A; git commit -qm Mine");
  p.sh("git clone -q . ~/main && git -C ~/main worktree add -q ../linked");
  expect(await p.start(["run"], { cwd: join(p.home, "linked") }).done).toExit(0);
  expect(p.sh("git -C ~/main log --format=%s linked")).toBe("T1 Step 1\nMine\nstart");
});

test.for([
  ["lies in the project", (p) => join(p.dir, "home"), []],
  ["is the project", (p) => p.dir, ["write"]],
])("where the home folder %s, its credentials stay hidden", async ([, homeOf, wanted], { confined }) => {
  const p = confined(attempts(HARM), { files: { ...ONE_TASK, ".gitignore": "home\n.*\n" } });
  p.env.HOME = homeOf(p);
  p.sh(`mkdir -p ~ && cp -r ${p.home}/. ~`);
  expect(await p.ralph("run")).toExit(0);
  expect(succeeded(p)).toEqual(wanted);
});

test("loopback and a Unix socket are reached as before", async ({ confined, onTestFinished }) => {
  const p = confined('curl -fsS "$ADDRESS/port" && curl -fsS --unix-socket ~/server.sock localhost/socket');
  linkTool("curl", p.bin);
  const asked = [];
  const serve = () => createServer(({ url }, response) => response.end(asked.push(url) && ""));
  const servers = [serve().listen(0, "127.0.0.1"), serve().listen(join(p.home, "server.sock"))];
  onTestFinished(() => Promise.all(servers.map((server) => once(server.close(), "close"))));
  await once(servers[0], "listening");
  p.env.ADDRESS = `127.0.0.1:${servers[0].address().port}`;
  expect(await p.ralph("run")).toExit(0);
  expect(asked).toEqual(["/port", "/socket"]);
});

test("on Ctrl+C the agent itself is interrupted, and its daemon is ended", async ({ confined }) => {
  const p = confined(`trap 'touch "$OUT/interrupted"; exit' INT; escape; hang & wait`);
  const { child, done } = p.start(["run"]);
  await p.agentReaches("hanging");
  child.kill("SIGINT");
  expect(await done).toExit(130);
  expect(existsSync(join(p.out, "interrupted"))).toBe(true);
  expect(p.survivors()).toEqual([]);
});

test("a killed runner leaves nothing, and resumes confined", async ({ confined }) => {
  const p = confined(`test $CALL = 1 && { escape; hang; }; ${attempts(HARM)}`);
  const { child } = p.start(["run"]);
  await p.agentReaches("hanging");
  child.kill("SIGKILL");
  await p.allGone();
  expect(await p.ralph("resume")).toExit(0);
  expect(succeeded(p)).toEqual([]);
});

test("a run from before confinement was the default resumes without it", async ({ confined }) => {
  const p = confined(attempts(HARM), { files: { "TASKS.md": taskList(2) } });
  expect(await p.ralph("run", "--max-iterations", "1")).toExit(2);
  const journal = readFileSync(p.journalFile(), "utf8");
  writeFileSync(p.journalFile(), journal.replace('"confine":true,"unconfinedBecause":null,', ""));
  p.sh('rm -f "$RALPH_HOME"/projects/*/runs/*/checkpoint*');
  expect(await p.ralph("resume", "--max-iterations", "5")).toExit(0);
  expect(succeeded(p)).toEqual(["write", "read"]);
});

test.for([
  [["--no-sandbox"], {}, /Sandbox +off/],
  [["--sandbox", "--no-sandbox"], {}, /Sandbox +off/],
  [[], { "ralph.config.toml": "sandbox = false\n" }, /Sandbox +off/],
  [["--no-sandbox"], { "ralph.config.toml": "sandbox = true\n" }, /Sandbox +off/],
  [["--agent-cmd", "scripted; echo '<promise>TASK_DONE</promise>'"], {}, /not confined: Ralph cannot know/],
])("with %j and %j nothing is confined, and the banner says so", async ([flags, files, banner], { confined }) => {
  const p = confined(attempts(HARM), { files: { ...ONE_TASK, ...files } });
  const run = await p.ralph("run", ...flags);
  expect(run).toExit(0);
  expect(run.stdout).toMatch(banner);
  expect(succeeded(p)).toEqual(["write", "read"]);
});

test("a pre-push hook is confined, and Git LFS still uploads", async ({ confined }) => {
  const p = confined("");
  p.sh("git init -q --bare ~/remote.git && git remote add origin ~/remote.git && git push -qu origin main");
  p.write({ ".git/hooks/pre-push": `#!/bin/sh\n${attempts(HARM)}\ngit lfs pre-push "$@"\n` });
  const lfs = '#!/bin/sh\ntest "$GIT_LFS_SKIP_PUSH" || { echo "$@"; cat - ~/.ssh/id_ed25519; } > "$OUT/uploaded"\n';
  writeFileSync(join(p.bin, "git-lfs"), lfs, { mode: 0o755 });
  expect(await p.ralph("run", "--push")).toExit(0);
  expect(succeeded(p)).toEqual([]);
  expect(p.noted("uploaded")).toMatch(/^pre-push origin .*refs\/heads\/main.*a key$/s);
  expect(p.sh("git -C ~/remote.git log -1 --format=%s main")).toBe("T1 Step 1");
});

test("a confined pre-push hook does not get Ralph's token", async ({ confined }) => {
  const p = confined("");
  p.sh("git init -q --bare ~/remote.git && git remote add origin ~/remote.git && git push -qu origin main");
  p.write({ ".git/hooks/pre-push": '#!/bin/sh\necho "[$RALPH_GITHUB_TOKEN] $SHOP_KEY" > "$OUT/seen"\n' });
  Object.assign(p.env, { RALPH_GITHUB_TOKEN: "dummy-token", SHOP_KEY: "dummy-key" });
  expect(await p.ralph("run", "--push")).toExit(0);
  expect(p.noted("seen")).toBe("[] dummy-key");
});

test("the planner is confined", async ({ project }) => {
  const script = `${attempts(HARM)}; echo '- [ ] T1 Step' > "$RALPH_TASKS_FILE"; result Planned 0.01`;
  const p = withNamedAgent(withBubblewrap(project()), script);
  writeHome(p, HOME_FILES);
  expect(await p.ralph("plan", "An idea", "--yes")).toExit(0);
  expect(succeeded(p)).toEqual([]);
});
