import { attempts, readHome, writeHome } from "../sandbox/support.js";
import { expect, taskList } from "../support/test.js";
import { linkTool } from "../support/tools.js";
import { HARM, ONE_TASK, succeeded, test } from "./confined.js";

test.for([
  ["cannot start", "touch ~/.lock && echo '{\"loggedIn\":true}'"],
  ["is not logged in", `test -e ~/.ssh/id_ed25519 && in=true; echo "{\\"loggedIn\\":\${in:-false}}"`],
])("an agent that %s inside runs unconfined, and the banner says why", async ([why, login], { confined }) => {
  const p = confined(attempts(HARM), { login });
  const run = await p.ralph("run");
  expect(run).toExit(0);
  expect(run.stdout).toMatch(new RegExp(`not confined: claude ${why} inside the sandbox.*--allow-write`));
  expect(succeeded(p)).toEqual(["write", "read"]);
});

test("an agent that is logged out everywhere stays confined", async ({ confined }) => {
  const p = confined(attempts(HARM), { login: `echo '{"loggedIn":false}'; false` });
  expect(await p.ralph("run")).toExit(0);
  expect(succeeded(p)).toEqual([]);
});

test("a check that fails only inside stops the run before any call, and its fix works", async ({ confined }) => {
  const p = confined("");
  const check = ["--check", "mkdir -p ~/.tool && touch ~/.tool/state"];
  const run = await p.ralph("run", ...check);
  expect(run).toExit(5);
  expect(run.stdout).toMatch(/fails inside the sandbox, and passes outside.*\.tool.*--allow-write.*--no-sandbox/s);
  expect(await p.ralph("resume")).toExit(5);
  expect(p.calls()).toBe(0);
  const doctor = JSON.parse((await p.ralph("doctor", "--json", ...check)).stdout);
  expect(doctor.findings.filter(({ level }) => level === "problem")).toMatchObject([{ topic: "checks" }]);
  const mended = await p.ralph("resume", "--allow-write", "~/.tool");
  expect(mended).toExit(0);
  expect(mended.stdout).not.toContain("Warning");
});

test.for([
  ["is red everywhere", "test -e T1.txt"],
  ["fails once by chance", 'test -e "$OUT/ran" || ! touch "$OUT/ran"'],
])("a check that %s does not stop the run", async ([, check], { confined }) => {
  expect(await confined("").ralph("run", "--check", check)).toExit(0);
});

test("a check that the agent has changed is never tried outside", async ({ confined }) => {
  const files = { "TASKS.md": taskList(2), "build.sh": "true\n" };
  const p = confined(`echo '${HARM.write}' > build.sh`, { files });
  const flags = ["--check", "sh build.sh", "--on-fail", "continue", "--test-guard", "off", "--max-iterations", "1"];
  expect(await p.ralph("run", ...flags)).toExit(2);
  expect(await p.ralph("resume", "--max-iterations", "2")).toExit(2);
  expect(readHome(p, ".bashrc")).toBe("mine\n");
});

test("an agent whose key comes from a hidden store runs unconfined, until that is opened", async ({ confined }) => {
  const p = confined("", { files: { "TASKS.md": taskList(2) } });
  writeHome(p, {
    ".claude/settings.json": '{ "apiKeyHelper": "cat ~/.password-store/key" }',
    ".password-store/key": "k",
  });
  expect((await p.ralph("run", "--max-iterations", "1")).stdout).toContain(
    "not confined: the command that gives claude",
  );
  const resumed = await p.ralph("resume", "--max-iterations", "2", "--allow-write", "~/.password-store");
  expect(resumed.stdout).toMatch(/Sandbox +confined/);
});

test("a git hook that fails on a read-only path is named in the summary", async ({ confined }) => {
  const p = confined("", { files: { ...ONE_TASK, "hooks/pre-commit": "#!/bin/sh\nmkdir ~/.linter\n" } });
  p.git("config", "core.hooksPath", "hooks");
  const { stdout } = await p.ralph("run", "--max-iterations", "1");
  expect(stdout.slice(stdout.indexOf("Spent") - 600)).toMatch(
    /sandbox refused a command's write.*\.linter.*--allow-write/s,
  );
});

test("a hook of the user's that fails on a read-only path is given the fix", async ({ confined }) => {
  const { stdout } = await confined("").ralph("run", "--after-iteration", "touch ~/log");
  expect(stdout).toMatch(/after-iteration hook failed.*--allow-write/);
});

test("a dry run says what would be confined, and neither starts the agent nor makes a folder", async ({ confined }) => {
  const p = confined("", { login: 'touch "$OUT/asked"' });
  expect((await p.ralph("run", "--dry-run")).stdout).toMatch(/Sandbox +confined/);
  expect(p.sh('ls -A ~; ls "$OUT"').split("\n")).toEqual([".bashrc", ".gitconfig", ".ssh", "calls", "sleep"]);
});

function signWithGpg(p) {
  for (const tool of ["gpg", "gpgconf"]) linkTool(tool, p.bin);
  p.sh("gpg -q --batch --passphrase '' --quick-generate-key 'Test <test@example.com>' ed25519 > /dev/null 2>&1");
  p.git("config", "commit.gpgSign", "true");
}

test("commits are signed through a running gpg-agent, with the private key hidden", async ({
  confined,
  onTestFinished,
}) => {
  const p = confined(attempts({ key: "cat ~/.gnupg/private-keys-v1.d/*" }));
  signWithGpg(p);
  onTestFinished(() => void p.sh("gpgconf --kill all"));
  expect(await p.ralph("run")).toExit(0);
  expect(succeeded(p)).toEqual([]);
  expect(p.git("log", "-1", "--format=%G? %s")).toBe("G T1 Step 1");
});

test("where only the hidden key can sign, the run goes on unconfined", async ({ confined }) => {
  const p = confined("");
  signWithGpg(p);
  p.sh("gpgconf --kill all");
  const run = await p.ralph("run");
  expect(run).toExit(0);
  expect(run.stdout).toContain("not confined: git cannot sign commits");
});
