import { resolve } from "node:path";
import { defaultAgent } from "../../agents/agents.ts";
import { confinesAgents, isNamed } from "../../core/confinement.ts";
import { defaultSettings } from "../../core/default-settings.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { tryConfinement } from "../../engine/session/confining.ts";
import type { Host } from "../../engine/session/session.ts";
import {
  checkSandbox,
  type Request,
  refuseMistypedCheck,
  refuseUnfitTimer,
  setUp,
} from "../../engine/session/setup.ts";
import { readConfigFile } from "../../engine/settings/config-file.ts";
import { findInput, findPromptFile } from "../../engine/settings/input.ts";
import { applyChoices } from "../../engine/settings/resolve.ts";
import type { Choices } from "../../engine/settings/schema.ts";
import { chooseTracker, mergeChoices, refuseAgentsPick } from "../../engine/settings/tracker.ts";
import { hideVariables } from "../../services/notify/secrets.ts";
import { ownTokens } from "../../services/tokens.ts";
import { refuseBusyWorkTree } from "../../store/work-tree-lock.ts";
import { Git } from "../../system/git/git.ts";
import { findRoot, hasIdentity } from "../../system/git/repository.ts";
import { readTextFile } from "../../system/git/text-file.ts";
import { refuseUnfinishedOperation } from "../../system/git/unfinished.ts";
import { retryUntil } from "../../system/http/http.ts";
import { describeSandbox } from "../../ui/sandbox.ts";
import { examineAgents } from "./agents.ts";
import { withBench } from "./bench.ts";
import { examineChecks } from "./checks.ts";
import { examineCluster } from "./cluster.ts";
import { type Ceiling, examineCost } from "./cost.ts";
import type { Findings } from "./findings.ts";
import { examineHooks, examineTargets } from "./programs.ts";
import { examineBlanks, examineWork, type Work } from "./work.ts";
import { examineWorktree } from "./worktree.ts";

export interface Visit {
  host: Host;
  findings: Findings;
  /** Says what is being waited for. */
  say(text: string): void;
}

/** The run that is examined. Outside a repository, `root` is the working folder. */
interface Case extends Request {
  choices: Choices;
  settings: Settings;
}

/**
 * `setUp` stops at its first refusal, so its steps are first taken one by one. It then has the last word, on whatever
 * else it refuses. Resolves to the cost ceiling, which is null when the settings or the agents cannot be read.
 */
export async function examine(
  visit: Visit,
  { cwd, promptText, flags }: Omit<Request, "root">,
): Promise<Ceiling | null> {
  const { host, findings, say } = visit;
  const { env } = host;
  const file = await findings.attempt("settings", () => readConfigFile(cwd));
  if (!file) findings.add("settings", "note", "The rest is examined without that file, but for the checks and cost.");
  const settings = [file ?? {}, flags].reduce(applyChoices, defaultSettings(defaultAgent(env)));
  const root = await findings.attempt("git", () => findRoot(cwd, env));
  const choices = mergeChoices(file ?? {}, flags);
  const run: Case = { root: root ?? cwd, cwd, promptText, flags, choices, settings };

  if (root) await examineGit(findings, new Git(root, env));
  if (root) await examineCluster(findings, new Git(root, env), choices);
  const isIdle = root === null || (await findings.passes("run", () => refuseBusyWorkTree(new Git(root, env))));
  await findings.attempt("checks", () => refuseMistypedCheck(flags, cwd, env));
  const work = await readWork(visit, run);
  const input = work?.input ?? (await findings.attempt("work", () => anyInput(run)));
  const canConfine = root !== null && input !== null && (await examineSandbox(visit, run, input));

  const patience = retryUntil(host.cancel.signal, say);
  const setup = root ? await findings.attempt("run", () => setUp(run, env, patience)) : null;
  host.cancel.signal.throwIfAborted();
  if (work) examineWork(findings, { ...work, plan: setup?.plan ?? work.plan }, settings);

  // Only now, since `setUp` reads them.
  hideVariables(env, settings);
  examineHooks(findings, settings, { cwd, env });
  examineTargets(findings, choices.notify ?? [], { cwd, env });
  if (root && input) await examineWorktree(findings, new Git(root, env), input, settings);

  const tried = setup?.settings ?? (root && input ? await tryDefault(visit, input, settings) : settings);
  if (root && input && !settings.sandbox) reportDefaultLevel(findings, tried, input);
  const confined = root && input && (canConfine || !settings.sandbox) ? { input, settings: tried } : null;
  const withheld = input ? ownTokens(setup?.input ?? input, settings, env) : [];
  const payers = await withBench(host, { cwd, confined, withheld }, async (bench) => {
    const found = await examineAgents(findings, settings, bench);
    if (!isIdle) findings.add("checks", "note", "The checks were not run beside the live run.");
    else if (settings.sandbox && !confined) findings.add("checks", "note", "The checks were not run with no sandbox.");
    else if (file) await examineChecks(findings, tried, bench, (command) => say(`Running ${command}`));
    return found;
  });
  return file && payers.length > 0 ? examineCost(findings, settings, payers) : null;
}

async function examineGit(findings: Findings, git: Git): Promise<void> {
  const isSettled = await findings.passes("git", () => refuseUnfinishedOperation(git));
  if (!(await hasIdentity(git))) {
    const fix = 'Run `git config --global user.name "NAME"` and `git config --global user.email ADDRESS`.';
    findings.add("git", "advice", "Git has no identity for you, so commits would be made as Ralph.", fix);
  } else if (isSettled) findings.add("git", "ok", `The repository is ${git.root}, and git knows who you are.`);
}

/** Null when a run would refuse the prompt or the tasks. */
async function readWork({ host, findings }: Visit, run: Case): Promise<Work | null> {
  const { cwd, promptText, choices, settings } = run;
  const file = promptText === null ? findPromptFile(cwd, choices) : null;
  const filed = file && (await findings.attempt("work", () => readTextFile(resolve(cwd, file), file)));
  const prompt = promptText ?? filed ?? "";
  examineBlanks(findings, file ?? "The prompt", prompt);
  return findings.attempt("work", async () => {
    const tracker = await chooseTracker(choices, new Git(run.root, host.env));
    await findings.attempt("work", () => refuseAgentsPick(tracker, settings));
    const found = await findInput({ ...run, tracker });
    refuseUnfitTimer(found.input, settings);
    return { ...found, prompt };
  });
}

/** The sandbox can be tried without the work, given the project's folders. */
async function anyInput({ root, cwd }: Case): Promise<Input> {
  return (await findInput({ root, cwd, promptText: "Any work", choices: {}, tracker: null })).input;
}

/** A refusal has been reported already, and then nothing is confined. */
async function tryDefault({ host, findings }: Visit, input: Input, settings: Settings): Promise<Settings> {
  const trial = { input, settings, env: host.env, stop: host.cancel.signal };
  return (await findings.attempt("agent", () => tryConfinement(trial))) ?? { ...settings, confine: false };
}

function reportDefaultLevel(findings: Findings, settings: Settings, input: Input): void {
  const isConfined = confinesAgents(settings) && isNamed(settings.agent);
  findings.add("sandbox", isConfined ? "ok" : "note", `Sandbox: ${describeSandbox(settings, input).join("; ")}.`);
  if (isConfined || settings.permissions !== "full") return;
  const text = "With full permissions and no sandbox, the agent can run anything that you can.";
  findings.add("sandbox", "advice", text, "Add --sandbox, or use standard permissions with --allow.");
}

/** Whether a sandbox would start. That matters most when it is asked for, and next when it should be. */
async function examineSandbox({ host, findings }: Visit, { settings, flags }: Case, input: Input): Promise<boolean> {
  const trial = (sandbox: boolean) => () =>
    checkSandbox({ input, settings: { ...settings, sandbox }, flags }, host.env);
  const works = await findings.passes("sandbox", trial(settings.sandbox));
  if (settings.sandbox) {
    if (works) findings.add("sandbox", "ok", "The sandbox starts.");
    return works;
  }
  const would = await findings.passes("sandbox", trial(true), "note");
  if (would) findings.add("sandbox", "note", "--sandbox would start here.");
  return would;
}
