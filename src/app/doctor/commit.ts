// `ralph doctor` tries the parts of a commit one by one, so that it can say which would fail in the night.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../../core/checks.ts";
import { code } from "../../core/markdown.ts";
import { runBranch } from "../../core/run-branch.ts";
import { readyTasks } from "../../core/tasks.ts";
import { duration } from "../../core/text.ts";
import { Cancelled } from "../../engine/context.ts";
import type { Project } from "../../engine/session/setup.ts";
import { sampleMessage } from "../../engine/work/commit-message.ts";
import { runCheck } from "../../gates/checks/run-check.ts";
import { inTrialRepository, type TrialRepository } from "../../system/git/checkouts/trial-repository.ts";
import { signsCommits } from "../../system/git/commit.ts";
import type { Git } from "../../system/git/git.ts";
import { hasHooks } from "../../system/git/repository.ts";
import { newRunId } from "../../system/home.ts";
import { describeFailure } from "./checks.ts";
import type { Finding, Findings } from "./findings.ts";
import type { Trial } from "./trial.ts";

type Place = Pick<Trial, "supervisor" | "temporary" | "folder" | "say"> & { git: Git; isGreen: boolean };

interface Part {
  name: string;
  /** A part with no hooks is the signing. No part has `post-commit`, which can refuse nothing, and may push or deploy. */
  hooks: string[];
  mostMs: number;
  level: Finding["level"];
  fix: string;
}

const TRIAL_FILE = "ralph-doctor.txt";
/** Nobody will be there to type a passphrase, so no program may find a terminal or a screen on which to ask for one. */
const UNATTENDED = {
  GPG_TTY: undefined,
  SSH_TTY: undefined,
  DISPLAY: undefined,
  WAYLAND_DISPLAY: undefined,
  SSH_ASKPASS_REQUIRE: "never",
};

function partsOf(message: string, isGreen: boolean): Part[] {
  return [
    {
      name: "Signing",
      hooks: [],
      mostMs: 20_000,
      level: "problem",
      fix: "Unlock the key for as long as the run may take, or turn signing off here: git config commit.gpgSign false",
    },
    {
      name: "The pre-commit hook",
      hooks: ["pre-commit"],
      mostMs: 60_000,
      // A hook that runs the failing checks will pass once the run has mended them.
      level: isGreen ? "problem" : "advice",
      fix: "Mend what it objects to: a run can commit nothing until it passes.",
    },
    {
      name: "The hook for commit messages",
      hooks: ["prepare-commit-msg", "commit-msg"],
      mostMs: 60_000,
      level: "advice",
      fix: `Ralph's subject was ${code(message.split("\n")[0] ?? "")}. A run tries other styles, and then asks the agent for a message. To save that call, say in your rules file what a message must look like.`,
    },
  ];
}

/** Tries a commit with the project's signing settings and hooks, in a copy. `isGreen` says that its checks pass. */
export async function reportCommit(
  findings: Findings,
  { input, settings, plan }: Project,
  place: Place,
): Promise<void> {
  const { git, supervisor, temporary, folder } = place;
  const signs = await signsCommits(git);
  if (!signs && !(await hasHooks(git))) return;
  place.say("Trying a commit in a copy");
  const runId = newRunId(new Date());
  const [task] = readyTasks(plan?.tasks ?? []);
  const message = await sampleMessage(git, runId, task);
  const branch = settings.worktree || input.parallel || settings.pullRequest ? runBranch(runId) : input.branch;

  const commit = async (trial: TrialRepository, part: Part, hooks: string): Promise<CheckResult> => {
    writeFileSync(join(trial.git.root, TRIAL_FILE), `${part.name}\n`);
    await trial.git.add([TRIAL_FILE]);
    const options = [`core.hooksPath=${hooks}`, "gc.auto=0", "maintenance.auto=false"].flatMap((each) => ["-c", each]);
    const unsigned = part.hooks.length > 0 ? ["--no-gpg-sign"] : [];
    const argv = ["git", ...options, "commit", "--quiet", ...unsigned, "-m", message];
    const timeoutMs = Math.min(settings.checkTimeoutMs || Infinity, part.mostMs);
    const result = await runCheck(
      { command: "git commit", program: { argv, env: { ...trial.env, ...UNATTENDED } } },
      { supervisor, cwd: trial.git.root, folder, subfolder: "checks", timeoutMs, testReports: [] },
    );
    if (!result) throw new Cancelled();
    return result;
  };

  await inTrialRepository(git, { branch, temporary, env: supervisor.env }, async (trial) => {
    for (const part of partsOf(message, place.isGreen)) {
      const hooks = part.hooks.length > 0 ? trial.onlyHooks(part.hooks) : signs && "/dev/null";
      if (!hooks) continue;
      const result = await commit(trial, part, hooks);
      report(findings, part, result);
      // A commit that was stopped may have left its lock, on which the next would fail.
      if (result.timedOut) return;
    }
  });
}

function report(findings: Findings, { name, hooks, level, fix }: Part, result: CheckResult): void {
  const isSigning = hooks.length === 0;
  if (result.passed) {
    const caveat = isSigning ? " A key that is unlocked now must stay so for the whole run." : "";
    findings.add("git", "ok", `${name} passes in a trial commit.${caveat}`);
  } else if (result.timedOut) {
    const text = `${name} had not ended after ${duration(result.ms)} in a trial commit, and was stopped.`;
    if (isSigning) findings.add("git", level, text, fix);
    else findings.add("git", "advice", text, "See that it asks nothing, and ends within --check-timeout.");
  } else {
    findings.add("git", level, [`${name} fails in a trial commit.`, ...describeFailure(result)].join("\n"), fix);
  }
}
