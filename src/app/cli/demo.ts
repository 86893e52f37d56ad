import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { shellQuote } from "../../core/text.ts";
import { findRun } from "../../store/runs.ts";
import { Git } from "../../system/git/git.ts";
import { RALPH_IDENTITY, refuseOldGit, requireGit } from "../../system/git/repository.ts";
import { listRuns, projectFolder, ralphHome } from "../../system/home.ts";
import { which } from "../../system/process/which.ts";
import { print, styled } from "../../ui/text/terminal.ts";
import { SAMPLE_FILES } from "../demo/project.ts";
import { ralphScript } from "./host.ts";
import type { Invocation } from "./program.ts";
import { runInTerminal } from "./run.ts";

export default async function demo(invocation: Invocation): Promise<number> {
  requireGit(process.env);
  // The user's own git settings could sign the sample's commits, or run hooks on them.
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(?:GIT_|NODE_TEST_)/.test(name))),
    ...RALPH_IDENTITY,
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_CONFIG_NOSYSTEM: "1",
    PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter),
    SCRIPTED_AGENT: join(dirname(ralphScript()), "demo-agent.js"),
  };
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ralph-demo-")));
  for (const [name, content] of Object.entries(SAMPLE_FILES)) writeFileSync(join(root, name), content);
  const git = new Git(root, env);
  await refuseOldGit(git, "Ralph");
  await git.run(["init", "--quiet", "--initial-branch=main"]);
  // Git before 2.32 ignores GIT_CONFIG_GLOBAL.
  await git.run(["config", "commit.gpgSign", "false"]);
  await git.run(["config", "core.hooksPath", ".git/hooks"]);
  await git.run(["add", "."]);
  await git.run(["commit", "--quiet", "-m", "Start the sample project"]);

  print([
    styled("cyan", "This is the real loop with a scripted agent: no model, no key and no network."),
    styled("cyan", "Watch iteration 2, where the agent says that the tests pass and they do not,"),
    styled("cyan", "and iteration 4, where its test passes and proves nothing."),
    "",
  ]);
  const flags = { "agent-cmd": 'node "$SCRIPTED_AGENT"', check: ["node --test"] };
  const code = await runInTerminal({ root, cwd: root, promptText: null, flags }, env, invocation.flags);
  const project = projectFolder(ralphHome(env), root);
  // Ctrl+C may have come before there was a run.
  if (listRuns(project).length === 0) return code;
  const isInstalled = which("ralph", process.env) !== null;
  const { writeReport } = await import("./report.ts");
  print([
    "",
    styled("cyan", `To look around:       cd ${shellQuote(root)} && git log --stat && ralph logs`),
    styled("cyan", 'In your own project:  ralph init, then ralph plan "IDEA", then ralph run'),
    ...(isInstalled ? [] : [styled("cyan", "                      once you have installed ralph, as README.md says")]),
    styled("cyan", `The run's report:     ${await writeReport(findRun(project))}`),
  ]);
  return code;
}
