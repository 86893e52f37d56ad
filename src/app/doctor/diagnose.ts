// `ralph doctor` performs a run's own set-up, lists each refusal instead of stopping at it, and adds advice.

import type { Agent, Login } from "../../agents/agent.ts";
import { createAgent, refuseMissingAgent } from "../../agents/agents.ts";
import { agentName, allAgents } from "../../core/agent-choice.ts";
import { confinesAgents, isNamed } from "../../core/confinement.ts";
import { findPull, refuseForksBranch } from "../../engine/pull-requests/from-pr.ts";
import { agentCommandRunner } from "../../engine/session/confinement-trial.ts";
import { withWatchdog } from "../../engine/session/lock.ts";
import { wouldStartRepository } from "../../engine/session/new-repository.ts";
import { type Attempt, checkSandbox, type Topic } from "../../engine/session/preconditions.ts";
import { openRuntime, openSupervisor } from "../../engine/session/runtime.ts";
import type { Host } from "../../engine/session/session.ts";
import { type Configured, type Project, type Request, readProject, readSettings } from "../../engine/session/setup.ts";
import { readPrompt } from "../../engine/settings/blanks.ts";
import type { Choices } from "../../engine/settings/choices.ts";
import { desktopProgram } from "../../services/notify/payloads.ts";
import { hideVariables } from "../../services/notify/secrets.ts";
import { refuseBusyWorkTree } from "../../store/work-tree-lock.ts";
import { Git } from "../../system/git/git.ts";
import { findRoot, hasIdentity } from "../../system/git/repository.ts";
import { retryUntil } from "../../system/http/http.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import { openScratch } from "../../system/process/scratch.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import { missingProgram, which } from "../../system/process/which.ts";
import { describeSandbox } from "../../ui/text/sandbox.ts";
import { sharedRemote } from "../temporal/client/preconditions.ts";
import { refuseMissingSdk } from "../temporal/sdk.ts";
import { reportChecks, reportWorktree } from "./checks.ts";
import { reportCommit } from "./commit.ts";
import { type CostCeiling, type Payer, reportCost } from "./cost.ts";
import { Findings } from "./findings.ts";
import { reportProving, reportTrials } from "./proof.ts";
import { reportWork } from "./work.ts";

const NEED_REPOSITORY: Topic[] = ["git", "run", "sandbox"];

const INSTALL_IT = "Install it, or correct the command.";

const UNKNOWN_LOGIN: Login = { state: "unknown", detail: "only a call to its model would show that" };

/** Resolves to the cost ceiling, which is null when the settings or the agents cannot be read. */
export async function diagnose(
  { host, findings, say }: { host: Host; findings: Findings; say(text: string): void },
  request: Omit<Request, "root">,
): Promise<CostCeiling | null> {
  const { env, cancel, hurry } = host;
  const { cwd } = request;
  const isEmpty = await findings.attempt("git", () => wouldStartRepository(cwd, env));
  if (isEmpty) findings.add("git", "note", "The folder is empty, so a run would start a git repository in it.");
  const root = isEmpty ? null : await findings.attempt("git", () => findRoot(cwd, env));
  // The set-up's refusals of an agent go unlisted here, because `reportAgents` lists each agent's faults together.
  const attempt: Attempt = async (topic, step) =>
    !root && NEED_REPOSITORY.includes(topic)
      ? null
      : (topic === "agent" ? new Findings(() => {}) : findings).attempt(topic, step);

  const retry = retryUntil(cancel.signal, say);
  const number = request.flags["from-pr"];
  const users = root ? new Git(root, env) : null;
  const pull =
    users && number ? await attempt("work", () => findPull(users, { ...request, number }, retry)) : undefined;
  // The rest would take its settings from this folder, which may hold a stranger's.
  if (pull === null) return null;
  if (users && !pull && !(await findings.passes("git", () => refuseForksBranch(users)))) return null;

  const unconfinedBecause = root ? undefined : "there is no repository";
  const configured = await readSettings({ ...request, root: root ?? cwd, unconfinedBecause, pull }, env, attempt);
  const { git, choices } = configured;
  const hasSettings = !findings.hasProblem("settings");
  if (!hasSettings)
    findings.add("settings", "note", "The rest is examined without that file, but for the checks and cost.");
  if (root) await reportGit(findings, git);
  if (root) await reportTemporal(findings, git, choices);
  const isIdle = !root || (await findings.passes("run", () => refuseBusyWorkTree(git)));
  const prompt = (await findings.attempt("work", () => readPrompt(configured)))?.text ?? "";

  const project = await findings.attempt("work", () => readProject(configured, retry, attempt));
  cancel.signal.throwIfAborted();
  if (!project) return null;
  const { input, settings } = project;
  const canConfine = root !== null && !(settings.sandbox && findings.hasProblem("sandbox"));
  if (root) await reportSandbox(findings, configured, project);
  if (project.hasWork) reportWork(findings, project, prompt);
  if (hasSettings) reportProving(findings, project);

  // The set-up reads these variables, so they can be hidden only now.
  hideVariables(env, settings);
  reportPrograms(findings, configured);
  if (root) await reportWorktree(findings, git, project);

  const mark = newOwnerMark();
  const folder = openScratch(mark);
  const confinement = canConfine ? settings : { ...settings, sandbox: false, confine: false };
  return withWatchdog(host, { mark, folder }, async () => {
    const stop = { cancel: cancel.signal, hurry };
    const runtime = await openRuntime({ input, env, mark, settings: () => confinement }, { folder, stop });
    const { supervisor, temporary } = await openSupervisor(runtime, project);
    const payers = await reportAgents(findings, project, supervisor);
    if (!isIdle) findings.add("checks", "note", "The checks were not run beside the live run.");
    else if (pull) findings.add("checks", "note", "The checks were not run, since doctor runs no pull request's code.");
    else if (settings.sandbox && !canConfine)
      findings.add("checks", "note", "The checks were not run with no sandbox.");
    else if (hasSettings) {
      const isGreen = await reportChecks(findings, project, { supervisor, folder, say });
      const place = { git: runtime.users, supervisor, temporary, folder, say, isGreen };
      if (root && !findings.hasProblem("git")) {
        await findings.attempt("git", () => reportTrials(findings, project, place));
        await findings.attempt("git", () => reportCommit(findings, project, place), "advice");
      }
    }
    return hasSettings && payers.length > 0 ? reportCost(findings, settings, payers) : null;
  });
}

async function reportGit(findings: Findings, git: Git): Promise<void> {
  if (!(await hasIdentity(git))) {
    const fix = 'Run `git config --global user.name "NAME"` and `git config --global user.email ADDRESS`.';
    findings.add("git", "advice", "Git has no identity for you, so commits would be made as Ralph.", fix);
  } else if (!findings.hasProblem("git"))
    findings.add("git", "ok", `The repository is ${git.root}, and git knows who you are.`);
}

/** Says what the run confines and, if `--sandbox` was not given, whether that would start. */
async function reportSandbox(
  findings: Findings,
  { flags, git }: Configured,
  { input, settings }: Project,
): Promise<void> {
  if (settings.sandbox) {
    if (!findings.hasProblem("sandbox")) findings.add("sandbox", "ok", "The sandbox starts.");
    return;
  }
  const strict = { input, settings: { ...settings, sandbox: true }, flags };
  if (await findings.passes("sandbox", () => checkSandbox(strict, git.env), "note"))
    findings.add("sandbox", "note", "--sandbox would start here.");

  const isConfined = confinesAgents(settings) && isNamed(settings.agent);
  findings.add("sandbox", isConfined ? "ok" : "note", `Sandbox: ${describeSandbox(settings, input).join("; ")}.`);
  if (isConfined || settings.permissions !== "full") return;
  const text = "With full permissions and no sandbox, the agent can run anything that you can.";
  findings.add("sandbox", "advice", text, "Add --sandbox, or use standard permissions with --allow.");
}

/** Looks up the programs of the hooks and the notifications. It runs none of them, since they may do anything. */
function reportPrograms(findings: Findings, { cwd, choices, settings, git: { env } }: Configured): void {
  for (const [name, command] of Object.entries(settings.hooks)) {
    const missing = command && missingProgram(command, cwd, env);
    if (!missing) continue;
    const cause = `The ${name} hook's program ${missing} was not found`;
    if (name === "before-iteration")
      findings.add("run", "problem", `${cause}, so a run would end at once.`, INSTALL_IT);
    else findings.add("run", "advice", `${cause}.`, INSTALL_IT);
  }

  const desktop = desktopProgram(process.platform);
  for (const { target, secret } of choices.notify ?? []) {
    if (target.kind === "desktop" && !which(desktop, env)) {
      const text = `${desktop} was not found, so the desktop would show no notification.`;
      findings.add("run", "advice", text, "Install it, or name another target with --notify.");
    }
    const missing = target.kind === "cmd" && secret && missingProgram(secret, cwd, env);
    if (missing) findings.add("run", "advice", `The notification's program ${missing} was not found.`, INSTALL_IT);
  }
}

/** Reports whether a run on Temporal would find a remote, a server and a worker. */
async function reportTemporal(findings: Findings, git: Git, choices: Choices): Promise<void> {
  if (choices.temporal === undefined || choices.temporal === "none") return;
  await findings.attempt("git", () => sharedRemote(git));
  if (await findings.passes("run", () => findWorker(choices, git.env)))
    findings.add("run", "ok", `The Temporal server at ${choices.temporal} answers, and has a worker.`);
  findings.add("run", "note", "The agent and the checks are examined on this machine, and not on the workers.");
}

async function findWorker(choices: Choices, env: NodeJS.ProcessEnv): Promise<void> {
  refuseMissingSdk("client");
  const [{ chooseAddress, Server }, { refuseIfUnserved }] = await Promise.all([
    import("../temporal/server.ts"),
    import("../temporal/client/start.ts"),
  ]);
  const server = new Server(chooseAddress(choices, env), env);
  await refuseIfUnserved({ server }).finally(() => server.close());
}

/** Reports on every agent that the settings name, since a logged-out fallback would otherwise fail in mid-run. */
async function reportAgents(
  findings: Findings,
  { input: { cwd }, settings }: Project,
  supervisor: Supervisor,
): Promise<Payer[]> {
  const { env } = supervisor;
  const payers: Payer[] = [];
  for (const choice of new Map(allAgents(settings).map((each) => [agentName(each), each])).values()) {
    const own = { ...settings, agent: choice };
    const isInstalled = await findings.passes("agent", () => refuseMissingAgent(own, cwd, env));
    await findings.attempt("agent", () => createAgent(own, env));
    // The login is worth reporting even for an agent that cannot hold the limits, so they are lifted here.
    const agent = await findings.attempt("agent", () => createAgent({ ...own, maxCostUsd: null, maxTokens: 0 }, env));
    if (!agent) continue;
    const login = isInstalled
      ? ((await agent.login?.(agentCommandRunner(agent, settings, supervisor, cwd))) ?? UNKNOWN_LOGIN)
      : null;
    if (login) reportLogin(findings, agent, login);
    payers.push({ ...agent.info, subscription: login?.subscription ?? null });
  }
  return payers;
}

function reportLogin(
  findings: Findings,
  { info: { label, billing, reportsCost } }: Agent,
  { state, detail }: Login,
): void {
  if (state === "out") findings.add("agent", "problem", `${label} is not logged in.`, `Before a run, ${detail}.`);
  else if (state === "in") findings.add("agent", "ok", `${label} ${detail}${reportsCost ? `; ${billing}` : ""}.`);
  else findings.add("agent", "note", `Ralph cannot tell whether ${label} is logged in: ${detail}.`);
}
