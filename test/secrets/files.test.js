import { linkTool } from "../support/tools.js";
import { addRemote, expect, taskList, test } from "../tasks/trackers/support.js";
import { everStored, GITHUB_TOKEN, handOver, history, privateKey, told, VALUE } from "./support.js";

const KEY = privateKey();
const KEY_LINE = KEY.split("\n")[2];
const FILES = { "TASKS.md": taskList(1), "config.py": "KEY = None\n" };
const WRITE_LARGE = "head -c 53000000 /dev/zero >";

test.for([[[]], [["--worktree"]], [["--parallel", "2"]]])(
  "secrets in the files are refused, named without their values, and can be mended, with %j",
  async ([flags], { project }) => {
    const p = project({ ...FILES, ".gitignore": ".env\n" }).agent(`
      if [ $CALL = 1 ]; then cat "$OUT/values" > config.py; cp "$OUT/key" deploy_key; cat "$OUT/values" "$OUT/key"
      else echo 'KEY = env' > config.py; rm deploy_key; fi; claim`);
    handOver(p, { values: `${VALUE}\nfrom-the-env-file-42\n`, key: KEY });
    p.write({ ".env": 'export DB_PASSWORD="from-the-env-file-42"\r\n' });
    p.env.STRIPE_SECRET_KEY = VALUE;
    const remote = addRemote(p);
    const run = await p.run("--push", "--check", "cat config.py deploy_key; ! test -e deploy_key", ...flags);
    expect(run).toExit(0);
    expect(p.prompt(2)).toContain(
      "config.py (the value of STRIPE_SECRET_KEY, the value of DB_PASSWORD), deploy_key (a private key)",
    );
    expect(history(remote)).toContain("KEY = env");
    for (const value of [VALUE, "from-the-env-file-42", KEY_LINE])
      expect([history(p.git), history(remote), told(p, run)].join()).not.toContain(value);
  },
);

test("a secret that is not mended is shelved without its value, and the next task goes on", async ({ project }) => {
  const p = project({ ...FILES, "TASKS.md": taskList(2) }).agent(
    `if [ $TASK = T1 ]; then echo "KEY = '${GITHUB_TOKEN}'" > config.py; else work; fi; claim`,
  );
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toContain("ralph resume --allow-secret config.py\n");
  expect([p.read("config.py"), p.dirty(), p.has("T2.txt")]).toEqual([FILES["config.py"], "", true]);
  expect(history(p.git)).toContain("KEY = '[secret]'");
  expect(history(p.git)).not.toContain(GITHUB_TOKEN);
});

test("a stopped run's secret is still refused after `resume`, until the user allows it", async ({ project }) => {
  const p = project(FILES).agent(`[ $CALL = 1 ] && echo ${GITHUB_TOKEN} > config.py && hang; claim`);
  const { child, done } = p.startRun();
  await p.agentReaches("hanging");
  child.kill("SIGINT");
  await done;
  expect(await p.ralph("resume", "--max-iterations", "1")).toExit(2);
  expect(history(p.git)).not.toContain(GITHUB_TOKEN);
  expect(await p.ralph("resume", "--allow-secret", "config.py", "--max-iterations", "5")).toExit(0);
  expect(p.git("show", "HEAD:config.py")).toBe(GITHUB_TOKEN);
});

test("the secrets that a stopped run left are still the agent's in a new run", async ({ project }) => {
  const p = project(FILES).agent(`[ $CALL = 1 ] && echo ${GITHUB_TOKEN} | tee config.py > new.py && hang; work; claim`);
  const { child, done } = p.startRun();
  await p.agentReaches("hanging");
  child.kill("SIGTERM");
  await done;
  const run = await p.run();
  expect(run).toExit(5);
  expect(run.stdout).toContain("secret in config.py (a GitHub token), new.py (a GitHub token)");
  expect(run.stdout).not.toMatch(/Your files.*config\.py/);
  expect(history(p.git)).not.toContain(GITHUB_TOKEN);
});

test("a secret in the task list or the signs is blanked before Ralph reads them", async ({ project }) => {
  const p = project({ ...FILES, "SIGNS.md": "Be brief.\n" }).agent(
    `[ $CALL = 1 ] && echo "- [ ] T2 Use ${GITHUB_TOKEN}" | tee -a SIGNS.md >> TASKS.md; work; claim`,
  );
  const run = await p.run();
  expect(run).toExit(0);
  expect([p.git("show", "HEAD:TASKS.md"), p.dirty()]).toEqual([expect.stringContaining("[x] T2 Use [secret]"), ""]);
  expect(history(p.git) + told(p, run)).not.toContain(GITHUB_TOKEN);
});

test.for([[[]], [["--parallel", "2"]]])(
  "a secret that the user typed into the task list stays there, and out of the commits, with %j",
  async ([flags], { project }) => {
    const p = project().agent("work; claim");
    p.write({ "TASKS.md": `- [ ] T1 Use ${GITHUB_TOKEN}\n` });
    expect(await p.run(...flags)).toExit(0);
    expect([p.read("TASKS.md"), p.has("T1.txt")]).toEqual([`- [x] T1 Use ${GITHUB_TOKEN}\n`, true]);
    expect(p.git("log", "--patch")).not.toContain(GITHUB_TOKEN);
  },
);

test("the user's own secrets refuse nothing, and come back when work on their file is shelved", async ({ project }) => {
  const p = project({ ...FILES, "TASKS.md": taskList(2) }).agent(
    "if [ $TASK = T1 ]; then work; claim; else echo more >> config.py; echo BLOCKED; fi",
  );
  p.write({ deploy_key: KEY, "config.py": `${GITHUB_TOKEN}\n` });
  expect(await p.run()).toExit(5);
  expect([p.calls(), p.read("deploy_key"), p.read("config.py")]).toEqual([2, KEY, `${GITHUB_TOKEN}\n`]);
  for (const value of [KEY_LINE, GITHUB_TOKEN]) expect(history(p.git)).not.toContain(value);
});

test("a secret in the user's edit to a tracked file can be had back when the agent discards it", async ({
  project,
}) => {
  const p = project(FILES).agent("git checkout -q config.py; work; claim");
  p.write({ "config.py": GITHUB_TOKEN });
  const [, words] = /To get them back: ralph (.*)/.exec((await p.run()).stdout);
  expect(await p.ralph(...words.split(" "))).toExit(0);
  expect(p.read("config.py")).toBe(GITHUB_TOKEN);
});

test("a later process knows the user's values without their file, and none from the agent's own", async ({
  project,
}) => {
  const p = project(FILES).agent(`case $CALL in
    1) mv .env "$OUT/env"; echo TOKEN=change-me-in-production > web.env;;
    2) cp web.env .env.example; cp "$OUT/env" config.py; claim;;
    *) git checkout -q config.py; claim;; esac`);
  p.write({ ".env": `API_KEY=${VALUE}\n` });
  expect(await p.run("--max-iterations", "1")).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "5")).toExit(0);
  expect(p.prompt(3)).toContain("it would commit a secret in config.py (the value of API_KEY).");
});

test.for([
  ["a check", ["--check"]],
  ["a check of merged work", ["--parallel", "2", "--check"]],
])("a secret that %s writes into the agent's file is refused", async ([, flags], { project }) => {
  const p = project(FILES).agent("work; claim");
  p.env.API_KEY = VALUE;
  const run = await p.run("--max-attempts", "1", ...flags, "[ ! -e T1.txt ] || echo $API_KEY > T1.txt");
  expect(run).toExit(5);
  expect(run.stdout).toContain("T1.txt (the value of API_KEY)");
  expect(history(p.git)).not.toContain(VALUE);
});

test("an ignored file that the user adds to a stopped run stays out when the agent moves it", async ({ project }) => {
  const p = project({ "TASKS.md": taskList(2), ".gitignore": "/private/\n" });
  await p.agent("[ $TASK = T2 ] && mv private public; work; claim").run("--max-iterations", "1");
  p.write({ "private/list.csv": "Ann\n" });
  expect(await p.ralph("resume", "--max-iterations", "5")).toExit(0);
  expect(p.dirty()).toBe("?? public/");
});

test("what HEAD has, what the user allows and what a filter encrypts are committed", async ({ project }) => {
  const p = project({
    ...FILES,
    old_key: KEY,
    "README.md": VALUE,
    ".gitignore": "!fixture.pem\n",
    ".gitattributes": "sealed filter=seal\n",
    "ralph.config.toml": 'allow-secret = ["test/", "DUMMY_TOKEN"]\n',
  }).agent(`mkdir test; mv old_key moved_key; cp "$OUT/other" test/key; cp "$OUT/other" fixture.pem
    echo ${VALUE} ${GITHUB_TOKEN} > config.py; cp "$OUT/other" sealed; claim`);
  p.git("config", "filter.seal.clean", "tr A-Z B-ZA");
  Object.assign(handOver(p, { other: privateKey() }).env, { API_KEY: VALUE, DUMMY_TOKEN: GITHUB_TOKEN });
  expect(await p.run()).toExit(0);
  expect([p.calls(), p.dirty()]).toEqual([1, ""]);
});

test("an ignored file that the agent forces in is scanned too", async ({ project }) => {
  const p = project({ ...FILES, ".gitignore": "lib/\n" }).agent(
    `mkdir -p lib; echo ${GITHUB_TOKEN} > lib/a.js; git add -f lib; claim`,
  );
  await p.run("--max-iterations", "1");
  expect([history(p.git).includes(GITHUB_TOKEN), p.git("ls-files", "lib"), p.has("lib/a.js")]).toEqual([
    false,
    "",
    true,
  ]);
});

test("an agent cannot allow a secret itself", async ({ project }) => {
  const p = project(FILES).agent(`cp "$OUT/key" a.pem; printf '!a.pem\n!.env\n' > .gitignore
    echo 'allow-secret = ["**"]' > ralph.config.toml; claim`);
  handOver(p, { key: KEY }).write({ ".env": "A=1\n" });
  expect(await p.run()).toExit(5);
  expect(history(p.git)).not.toContain(KEY_LINE);
  expect(everStored(p.git)).not.toContain(".env");
});

test.for([
  ["moves", "git mv app server"],
  ["copies", "cp -R app server; rm -r app"],
])("the user's ignored files stay out when the agent %s their folder", async ([, script], { project }) => {
  const p = project({ ...FILES, ".gitignore": "app/private/\n", "app/main.js": "", "app/private/list.csv": "Ann\n" });
  const run = await p.agent(`${script}; claim`).run();
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Not committed, .*server\/private\/list\.csv/);
  expect(everStored(p.git)).toEqual([".gitignore", "TASKS.md", "app/main.js", "config.py", "server/main.js"]);
  expect(p.read("server/private/list.csv")).toBe("Ann\n");
});

test("the user's secret file is refused when the agent moves it over a tracked one", async ({ project }) => {
  const p = project(FILES).agent("mv prod.env config.py; git commit -qam Moved; claim");
  p.write({ "prod.env": "nothing gives this away\n" });
  expect((await p.run("--max-iterations", "1")).stdout).toMatch(/Refused: .*config\.py \(a file that the user keeps/);
  expect(history(p.git)).not.toContain("gives this away");
});

test("a large file is named, and never enters git's store", async ({ project }) => {
  const p = project({ ...FILES, "TASKS.md": taskList(2) }).agent(
    `[ $TASK = T1 ] && ${WRITE_LARGE} data.bin && ${WRITE_LARGE} config.py; work; claim`,
  );
  const run = await p.run();
  expect(run).toExit(0);
  expect(run.stdout).toMatch(/Not committed: .*data\.bin \(over 50 MB/);
  expect(p.dirty()).toBe(" M config.py\n?? data.bin");
  const sizes = p.git("cat-file", "--batch-all-objects", "--batch-check=%(objectsize)").split("\n");
  expect(Math.max(...sizes)).toBeLessThan(10_000);
});

test.for([
  ["is installed", true],
  ["is only named", false],
])("a large file that the agent commits stays only if Git LFS %s", async ([, isInstalled], { project }) => {
  const p = project({ ...FILES, ".gitattributes": "*.bin filter=lfs -text\n" });
  p.agent(`${WRITE_LARGE} a.bin; work; git add -A; git commit -qm Data; ${WRITE_LARGE} b.bin; claim`);
  if (isInstalled) {
    linkTool("git-lfs", p.bin);
    p.git("lfs", "install", "--local", "--skip-repo");
  }
  expect(await p.run()).toExit(0);
  expect(everStored(p.git).filter((path) => path.endsWith(".bin"))).toEqual(isInstalled ? ["a.bin", "b.bin"] : []);
  expect([p.subjects()[1], p.has("a.bin")]).toEqual(["Data", true]);
});
