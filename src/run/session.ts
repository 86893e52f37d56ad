import { existsSync, realpathSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { createAgent } from "../agents/agents.ts";
import type { Conversation, EventOf, Fact, RunEvent } from "../core/events.ts";
import type { Input, Settings } from "../core/settings.ts";
import type { State } from "../core/state.ts";
import { interruption } from "../journal/death.ts";
import { projectFolder, ralphHome, runFolder } from "../journal/home.ts";
import { type Message, receive } from "../journal/inbox.ts";
import { Journal } from "../journal/journal.ts";
import { acquireLock, parkedMark } from "../journal/lock.ts";
import type { Steered } from "../journal/steer.ts";
import { markEnvironment, newOwnerMark } from "../process/marks.ts";
import { clearScratch } from "../process/sandbox/scratch.ts";
import { Supervisor } from "../process/supervisor.ts";
import { ProcessTree } from "../process/tree.ts";
import { startWatchdog } from "../process/watchdog.ts";
import { openTaskSource } from "../tasks/sources.ts";
import { Git } from "../workspace/git.ts";
import { hasIdentity, RALPH_IDENTITY } from "../workspace/repository.ts";
import { Snapshots, type SpecialPaths } from "../workspace/snapshots.ts";
import type { Run } from "./context.ts";
import { Outposts } from "./outposts.ts";
import { TaskList } from "./task-list.ts";

/** What the program around a run gives it. */
export interface Host {
  env: NodeJS.ProcessEnv;
  /** The command that starts Ralph itself. */
  ralph: string[];
  /** Abort it, with an `Ending` as the reason, to stop the run. */
  cancel: AbortController;
  hurry: AbortSignal;
  onEvent(event: RunEvent, state: State): void;
  /** Only where a person is at hand. It posts their reply to the run, and gives up once `signal` aborts. */
  ask?(run: Steered, signal: AbortSignal): Promise<Asked>;
}

export type Asked = "replied" | "later" | "cancelled";

export interface Session extends Run {
  /** Git has no name for the user, so commits are made in Ralph's. */
  anonymous: boolean;
  outside: Outposts;
  messages(): Message[];
  /** Ends all that the session has started, its own git too. */
  endProcesses(): Promise<void>;
}

export interface RunAddress {
  root: string;
  runId: string;
  /** For a run that does not exist yet. */
  first?: EventOf<"run-started">;
  /** What the run is about to resume with. */
  settings?: Settings;
  /** The run may be live in Claude Code, between two hooks. */
  takesOver?: boolean;
}

/** Holds the project's lock and a run's journal while `work` goes on, with a watchdog in case this process dies. */
export async function withSession<T>(
  host: Host,
  address: RunAddress,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const project = projectFolder(ralphHome(host.env), address.root);
  const folder = runFolder(project, address.runId);
  const mark = (address.takesOver && parkedMark(project, address.runId)) || newOwnerMark();
  const lock = acquireLock(project, address.runId, mark);
  const dismissWatchdog = startWatchdog(host.ralph, mark, folder);
  let journal: Journal | undefined;
  let goesOnIn: Conversation | undefined;
  try {
    // Normally the dead runner's watchdog has done this already.
    if (lock.dead) {
      await new ProcessTree(lock.dead.mark).end();
      clearScratch(lock.dead.mark);
    }
    journal = address.first ? Journal.create(folder, address.first) : new Journal(folder);
    if (address.first) host.onEvent(address.first, journal.state);
    const result = await work(await openSession(host, journal, mark, { ...address, takesOver: lock.takenOver }));
    const { phase, agent } = journal.state;
    if (phase === "running" || phase === "paused") goesOnIn = agent.conversation;
    return result;
  } finally {
    journal?.close();
    await new ProcessTree(mark).end(host.hurry);
    clearScratch(mark);
    dismissWatchdog();
    lock.release(goesOnIn);
  }
}

async function openSession(host: Host, journal: Journal, mark: string, address: RunAddress): Promise<Session> {
  const { folder } = journal;
  const { input } = journal.state;
  const recorder = {
    get state(): State {
      return journal.state;
    },
    record(fact: Fact): void {
      const event = { ...fact, at: Date.now() };
      journal.append(event);
      host.onEvent(event, journal.state);
    },
  };
  const died = address.first || address.takesOver ? null : interruption(folder, journal.state);
  if (died) recorder.record(died);

  const opening = address.settings ?? journal.state.settings;
  const settings = (): Settings => (journal.state.settings.sandbox ? journal.state.settings : opening);
  const sandbox = opening.sandbox
    ? await (await import("../process/sandbox/sandbox.ts")).openSandbox({ input, env: host.env, mark, settings })
    : undefined;
  const PATH = sandbox?.trustedPath ?? host.env.PATH;

  const anonymous = !(await hasIdentity(new Git(input.root, { ...host.env, PATH })));
  const env = anonymous ? { ...host.env, ...RALPH_IDENTITY } : host.env;
  const git = new Git(input.root, markEnvironment({ ...env, PATH }, mark));
  const snapshots = new Snapshots(git, join(folder, "git"), specialPaths(input, ralphHome(env)), journal.state.origin);
  await snapshots.open(address.takesOver ? null : journal.state.stoppedAt);

  const outside = new Outposts(host, recorder, folder);
  const source = input.tasksFile === null ? outside.source : openTaskSource(input.cwd, input.tasksFile);
  return {
    get state() {
      return journal.state;
    },
    agent: (choice) => createAgent({ ...journal.state.settings, agent: choice }, env),
    cwd: input.cwd,
    folder,
    temporary: sandbox?.temporary ?? join(folder, "tmp"),
    anonymous,
    snapshots,
    taskList: new TaskList(source, recorder, join(folder, "last-tasks.md")),
    outside,
    supervisor: new Supervisor(env, mark, { cancel: host.cancel.signal, hurry: host.hurry }, sandbox),
    record: recorder.record,
    tell: (progress) => host.onEvent({ ...progress, at: Date.now() }, journal.state),
    messages: () => receive(folder, mark),
    endProcesses: () => new ProcessTree(mark).end(),
  };
}

function specialPaths(input: Input, home: string): SpecialPaths {
  const fromRoot = (file: string | null): string | null => {
    if (file === null) return null;
    const path = resolve(input.cwd, file);
    return relative(input.root, existsSync(path) ? realpathSync(path) : path);
  };
  const tunable = [input.promptFile, input.processFile, input.signsFile ?? "SIGNS.md", input.tasksFile];
  return {
    tasks: fromRoot(input.tasksFile),
    tunable: tunable.flatMap((file) => fromRoot(file) ?? []),
    home: fromRoot(home),
  };
}
