// Tries the default confinement before a run spends anything. It calls no model.
import { createAgent } from "../agents/agents.ts";
import { isNamed, wantsConfinement } from "../core/confinement.ts";
import { allAgents } from "../core/roster.ts";
import type { AgentChoice, Input, Settings } from "../core/settings.ts";
import { oneLine } from "../core/text.ts";
import { newOwnerMark } from "../process/marks.ts";
import { endProcesses } from "../process/owner.ts";
import { Supervisor } from "../process/supervisor.ts";
import { which } from "../process/which.ts";
import { ownTokens } from "../remote/tokens.ts";
import { openConfinement } from "../sandbox/confinement.ts";
import { Git } from "../workspace/git.ts";
import { asker } from "./ask-agent.ts";

interface Trial {
  input: Input;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  stop?: AbortSignal;
  /** A dry run starts no agent. */
  skipsAgents?: boolean | undefined;
}

/** Resolves to what went wrong, or to null. */
type Probe = (supervisor: Supervisor) => Promise<string | null>;

const NOT_INSTALLED =
  process.platform === "linux"
    ? "bubblewrap is not installed. `apt-get install bubblewrap`, or the like, would confine the agent"
    : "only Linux and macOS can confine the agent";
const CAN_WRITE = 'for folder; do test -w "$folder" || { echo "$folder is not writable" >&2; exit 1; }; done';

/** Returns the settings with this machine's answer in `unconfinedBecause`. */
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
  const { input, settings, env, stop = new AbortController().signal } = trial;
  const sandbox = await openConfinement({ input, env, mark, settings: () => settings });
  if (!sandbox) return NOT_INSTALLED;
  const supervise = (within?: typeof sandbox): Supervisor =>
    new Supervisor(env, mark, { cancel: stop, hurry: stop }, within, ownTokens(input, settings, env));
  const [inside, outside] = [supervise(sandbox), supervise()];
  /** What fails outside too is not the confinement's doing, and the run will report it as it always has. */
  const failureOf = async (probe: Probe): Promise<string | null> => {
    const failure = await probe(inside);
    return failure !== null && failure !== (await probe(outside)) ? failure : null;
  };

  const agents = [
    ...new Map(
      allAgents(settings)
        .filter(isNamed)
        .map((each) => [each.name, each]),
    ).values(),
  ];
  const [first = settings.agent] = agents;
  const anyAgent = createAgent({ ...settings, agent: first }, env);
  const commandProbe =
    (argv: string[]): Probe =>
    async (supervisor) => {
      const { code, stderr } = await asker(anyAgent, settings, supervisor, input.cwd)(argv);
      return code === 0 ? null : oneLine(stderr, 200) || "it gave no reason";
    };

  const broken = await failureOf(commandProbe(["/bin/sh", "-c", CAN_WRITE, "sh", input.root, env.TMPDIR || "/tmp"]));
  if (broken) {
    const fix =
      process.platform === "linux" ? "The right to make user namespaces" : "Starting Ralph outside any sandbox";
    return `the sandbox does not work here (${broken}). ${fix} would confine the agent`;
  }
  if (trial.skipsAgents) return null;

  for (const agent of agents.filter(({ name }) => which(name, env))) {
    const failure = await failureOf(agentProbe(trial, agent));
    if (failure)
      return `${agent.name} ${failure} inside the sandbox. --allow-write with the path that it needs would confine it`;
  }

  const git = new Git(input.root, env);
  if ((await git.ask(["config", "--bool", "commit.gpgSign"])) !== "true") return null;
  const signing = 'git commit-tree -S -m "A trial" "$(git mktree < /dev/null)"';
  const signs: Probe = async (supervisor) => (await commandProbe(["/bin/sh", "-c", signing])(supervisor)) && "unsigned";
  if (!(await failureOf(signs))) return null;
  return "git cannot sign commits inside the sandbox. A key in ssh-agent, or --allow-write ~/.gnupg, would confine the agent";
}

function agentProbe({ input, settings, env }: Trial, choice: AgentChoice): Probe {
  const agent = createAgent({ ...settings, agent: choice }, env);
  return async (supervisor) => {
    const ask = asker(agent, settings, supervisor, input.cwd);
    const codes: (number | null)[] = [];
    const noting: typeof ask = async (...question) => {
      const answer = await ask(...question);
      codes.push(answer.code);
      return answer;
    };
    if ((await agent.login?.(noting))?.state === "out") return "is not logged in";
    if (codes.length === 0) await noting([choice.name, "--version"]);
    return codes.every((code) => code === 0) ? null : "cannot start";
  };
}
