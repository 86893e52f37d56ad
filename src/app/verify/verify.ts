// `ralph verify` is a run of one task in a temporary clone, in which the agent's work is to check out the branch.
import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import { createAgent } from "../../agents/agents.ts";
import { customAgent } from "../../agents/custom.ts";
import type { CheckResult } from "../../core/checks.ts";
import { NO_USAGE } from "../../core/spend.ts";
import { acceptedOf, required } from "../../core/state.ts";
import { runToEnd, withNewRun } from "../../engine/session/launch.ts";
import type { Host, Session } from "../../engine/session/session.ts";
import { readProject, type Setup } from "../../engine/session/setup.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { describeViolations, secretsInCommit } from "../../gates/secrets.ts";
import { Git } from "../../system/git/git.ts";
import { retryUntil } from "../../system/http/http.ts";
import { inTemporaryFolder } from "../../system/process/scratch.ts";
import type { Branch } from "./branch.ts";
import { claimAsTaskList, tickedTasks } from "./claim.ts";
import { type Clone, inClone } from "./clone.ts";
import { type Result, resultOf } from "./result.ts";
import { chooseSettings, readBaseChoices, withCommandsRelocated } from "./settings.ts";

interface Request {
  git: Git;
  cwd: string;
  branch: Branch;
  flags: Choices;
}

export interface Verification extends Result {
  /** The branch ticks the tasks with these ids. */
  tasks: string[];
  notes: string[];
}

/** A prompt is given so that the project's own PROMPT.md, which is about other work, is not read. */
const PROMPT = "The task is made of the commit messages of a branch, and of any tasks that it marks as done.";

export function verifyBranch(host: Host, { git, cwd, branch, flags }: Request): Promise<Verification> {
  return inTemporaryFolder(join(tmpdir(), "ralph-verify-"), async (temporary) => {
    const file = await readBaseChoices(git, cwd, branch, temporary);
    const { settings: chosen, notes } = chooseSettings({ file, flags }, cwd, git.env);
    const ticked = await tickedTasks(git, cwd, branch, flags.tasks ?? file.tasks);
    const tasks = join(temporary, "claim.json");

    return inClone(git, { branch, cwd, temporary }, async (clone) => {
      const checked = ticked.map((task) => ({ ...task, check: task.check && clone.relocate(task.check) }));
      writeFileSync(tasks, claimAsTaskList(branch, checked));
      const env = { ...clone.env, RALPH_HOME: join(temporary, "records") };
      // With one iteration, nothing is sent back, not even for a proof.
      const settings = { ...withCommandsRelocated(chosen, clone.relocate), maxIterations: 1 };
      const choices = { ...file, ...flags, tasks };
      const place = { root: clone.root, cwd: clone.cwd, git: new Git(clone.root, env) };
      const configured = { ...place, promptText: PROMPT, flags, choices, settings };
      const project = await readProject(configured, retryUntil(host.cancel.signal));
      const result = await runOnce({ ...host, env }, { ...project, agent: createAgent(settings, env) }, clone, branch);
      return { ...result, tasks: ticked.map(({ id }) => id), notes };
    });
  });
}

function runOnce(outer: Host, setup: Setup, clone: Clone, branch: Branch): Promise<Result> {
  let session: Session | undefined;
  let baseline: CheckResult[] | undefined;
  const work: Agent["call"] = async ({ onUsage }) => {
    await clone.applyBranch();
    await includeAddedFiles(required(session, "session"));
    onUsage({ ...NO_USAGE, costUsd: 0 });
    return { message: "<promise>TASK_DONE</promise>", failure: null, denied: [] };
  };
  const host: Host = {
    ...outer,
    // A call with no role is the call for work. The others are the gates', and go to the real agent.
    custom: { agent: (choice, { call }) => (call && !call.role ? customAgent(choice, work) : null) },
    onEvent(event) {
      if (event.type === "surveyed") baseline ??= event.accepted.checks;
    },
  };
  return withNewRun(host, setup, async (opened) => {
    session = opened;
    const ending = await runToEnd(host, opened);
    return resultOf(opened.state, ending, baseline ?? [], await secretsInHistory(opened, branch));
  });
}

/** The gates see only the branch's last files, but a merge also publishes a secret that a later commit took out. */
async function secretsInHistory({ snapshots }: Session, { commits }: Branch): Promise<string[]> {
  const found: string[] = [];
  for (const commit of commits.slice(0, -1)) {
    const secrets = await secretsInCommit(snapshots, commit);
    if (secrets.length > 0)
      found.push(`the commit ${commit.id.slice(0, 7)} holds a secret in ${describeViolations(secrets)}`);
  }
  return found;
}

/** A snapshot would lack a new file that git ignores, so a branch could hide one from the gates by `git add --force`. */
async function includeAddedFiles({ state, snapshots: { git, index } }: Session): Promise<void> {
  const changes = await git.diff(acceptedOf(state).files.head, await git.head());
  const added = changes.filter(({ from }) => !from);
  await git.setEntries(added, index);
}
