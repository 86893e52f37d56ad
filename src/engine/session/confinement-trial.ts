// Ralph tries the default confinement before a run spends anything. The trial calls no model.

import { devNull } from "node:os";
import type { Agent, RunAgentCommand } from "../../agents/agent.ts";
import { createAgent } from "../../agents/agents.ts";
import { agentProgram } from "../../agents/environment.ts";
import { allAgents } from "../../core/agent-choice.ts";
import { isNamed, wantsConfinement } from "../../core/confinement.ts";
import type { Input, Settings } from "../../core/settings.ts";
import { oneLine } from "../../core/text.ts";
import { ownTokens } from "../../services/tokens.ts";
import { signsCommits } from "../../system/git/commit.ts";
import { Git } from "../../system/git/git.ts";
import { Tail } from "../../system/process/lines.ts";
import { newOwnerMark } from "../../system/process/marks.ts";
import type { Program, Sandbox } from "../../system/process/program.ts";
import { Supervisor } from "../../system/process/supervisor.ts";
import { endProcesses } from "../../system/process/tree.ts";
import { which } from "../../system/process/which.ts";
import { NESTED_SANDBOX, openConfinement } from "../../system/sandbox/confinement.ts";
import { Cancelled } from "../context.ts";

interface Trial {
  input: Input;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  stop?: AbortSignal;
  /** A dry run must not start an agent. */
  isDry?: boolean | undefined;
}

/** Resolves to null if all went well, and otherwise to what the banner would say: the cause and its fix. */
type Probe = (ask: RunAgentCommand) => Promise<string | null>;

const IS_LINUX = process.platform === "linux";
const NOT_INSTALLED = IS_LINUX
  ? "bubblewrap is not installed. `apt-get install bubblewrap`, or the like, would confine the agent"
  : "only Linux and macOS can confine the agent";
const MACHINE_FIX = IS_LINUX ? "The right to make user namespaces" : "Starting Ralph outside any sandbox";
const PATH_FIX = "--allow-write with the path that it needs would confine it";
const CAN_WRITE = 'for folder; do test -w "$folder" || { echo "$folder is not writable" >&2; exit 1; }; done';
const SIGN = 'git commit-tree -S -m "A trial" "$(git mktree < /dev/null)"';
const CANNOT_SIGN =
  "git cannot sign commits inside the sandbox. A key in a running ssh-agent or gpg-agent would confine the agent";

/** Resolves to the settings, with `unconfinedBecause` set if this machine cannot confine the agents. */
export async function tryConfinement(trial: Trial): Promise<Settings> {
  const settings = { ...trial.settings, unconfinedBecause: null };
  if (!wantsConfinement(settings)) return settings;
  const mark = newOwnerMark();
  try {
    return { ...settings, unconfinedBecause: await findObstacle({ ...trial, settings }, mark) };
  } finally {
    await endProcesses(mark);
  }
}

async function findObstacle(trial: Trial, mark: string): Promise<string | null> {
  const { input, settings, env, stop = new AbortController().signal, isDry } = trial;
  const sandbox = await openConfinement({ input, env, mark, isDry, settings: () => settings });
  if (!sandbox) return NOT_INSTALLED;
  const withheld = ownTokens(input, settings, env);
  const askIn = (within: Sandbox | undefined, agent: Agent): RunAgentCommand => {
    const supervisor = new Supervisor(env, mark, { cancel: stop, hurry: stop }, within, withheld);
    return agentCommandRunner(agent, settings, supervisor, input.cwd);
  };

  const signs = !isDry && (await signsCommits(new Git(input.root, env)));
  const named = allAgents(settings).filter(isNamed);
  for (const [name, choice] of new Map(named.map((each) => [each.name, each]))) {
    const agent = createAgent({ ...settings, agent: choice }, env);
    const probes = [
      machineProbe([input.root, env.TMPDIR || "/tmp"]),
      ...(!isDry && which(name, env) ? agentProbes(name, agent, input.cwd) : []),
      ...(signs ? [commandProbe(["/bin/sh", "-c", SIGN], CANNOT_SIGN)] : []),
    ];
    // The machine's probe runs beside the next. The others take turns, since each may ask for a passphrase.
    const first = await Promise.all(probes.slice(0, 2).map((probe) => probe(askIn(sandbox, agent))));
    for (const [at, probe] of probes.entries()) {
      const failure = at < first.length ? first[at] : await probe(askIn(sandbox, agent));
      // What fails in the same way outside is not the confinement's doing, and the run reports it in the usual way.
      if (failure && failure !== (await probe(askIn(undefined, agent)))) return failure;
    }
  }
  return null;
}

function machineProbe(writable: string[]): Probe {
  return async (ask) => {
    const { code, stderr } = await ask(["/bin/sh", "-c", CAN_WRITE, "sh", ...writable]);
    const said = oneLine(stderr, 200) || "it gave no reason";
    return code === 0 ? null : `the sandbox does not work here (${said}). ${MACHINE_FIX} would confine the agent`;
  };
}

function commandProbe(argv: string[], failure: string): Probe {
  return async (ask) => ((await ask(argv)).code === 0 ? null : failure);
}

function agentProbes(name: string, agent: Agent, cwd: string): Probe[] {
  const { keyCommand, hasOwnSandbox } = agent.needs;
  const noKey = `the command that gives ${name} its key fails inside the sandbox. ${PATH_FIX}`;
  const noNesting = `${name} has its own sandbox, which cannot start inside Ralph's. Turning it off would confine the agent`;
  return [
    loginProbe(name, agent),
    ...(keyCommand ? [commandProbe(["/bin/sh", "-c", keyCommand], noKey)] : []),
    ...(hasOwnSandbox?.(cwd) ? [commandProbe(NESTED_SANDBOX, noNesting)] : []),
  ];
}

function loginProbe(name: string, agent: Agent): Probe {
  return async (ask) => {
    const codes: (number | null)[] = [];
    const askAndRecord: RunAgentCommand = async (...question) => {
      const answer = await ask(...question);
      codes.push(answer.code);
      return answer;
    };
    const login = await agent.login?.(askAndRecord);
    if (login?.state === "out") return `${name} is not logged in inside the sandbox. ${PATH_FIX}`;
    // Some agents report their login without starting their program, which must still be tried.
    if (codes.length === 0) await askAndRecord([name, "--version"]);
    return codes.every((code) => code === 0) ? null : `${name} cannot start inside the sandbox. ${PATH_FIX}`;
  };
}

const ANSWER_TIMEOUT_MS = 60_000;
const MAX_ANSWER_LENGTH = 16 * 1024;

/** Returns a function that runs short commands, such as a login query, in the agent's environment and sandbox. */
export function agentCommandRunner(
  agent: Agent,
  settings: Settings,
  supervisor: Supervisor,
  cwd: string,
): RunAgentCommand {
  return async (argv, env = {}) => {
    const output = { stdout: new Tail(MAX_ANSWER_LENGTH), stderr: new Tail(MAX_ANSWER_LENGTH) };
    const program: Program = { argv, env, onLine: (line, stream) => output[stream].add(line) };
    const bounds = { cwd, timeoutMs: ANSWER_TIMEOUT_MS, log: devNull };
    const { code, stopped } = await supervisor.start(agentProgram(program, agent, settings, supervisor.env), bounds)
      .exit;
    if (stopped === "cancel") throw new Cancelled();
    return { code: stopped ? null : code, stdout: output.stdout.text(), stderr: output.stderr.text() };
  };
}
