import type { EventOf, Fact, Progress, RunEvent } from "../../core/events.ts";
import { INTEGRATION } from "../../core/lanes.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import type { Settings } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import { Notifier } from "../../services/notify/notifier.ts";
import { hideVariables } from "../../services/notify/secrets.ts";
import { push } from "../../services/publish/push.ts";
import { interruption } from "../../store/death.ts";
import { type Message, receive } from "../../store/inbox.ts";
import { Journal } from "../../store/journal.ts";
import type { Asked, Steered } from "../../store/steer.ts";
import { projectFolder, ralphHome, runFolder, worktreeOf, worktreesFolder } from "../../system/home.ts";
import { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import { ProcessTree } from "../../system/process/tree.ts";
import type { Run } from "../context.ts";
import { Lanes } from "../lanes/lanes.ts";
import { BranchSync } from "../sync/branch-sync.ts";
import { Sync } from "../sync/sync.ts";
import { clearLocksOfDeadRun } from "../work/git-locks.ts";
import type { Custom } from "./custom.ts";
import { type ProjectLock, withProjectLock } from "./lock.ts";
import { openRuntime } from "./runtime.ts";
import { openWorkspace, type Site } from "./workspace.ts";
import { openWorktree } from "./worktree.ts";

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
  /** The agent and the task source of a program that uses the library. */
  custom?: Custom;
}

export interface Session extends Run {
  /** Git has no name for the user, so commits are made in Ralph's. */
  anonymous: boolean;
  lanes: Lanes;
  notifier: Notifier;
  /** Ends what may still run after a stop. */
  lastChance: ShutdownGrace;
  messages(): Message[];
  /** Ends all that the session has started, its own git too. Its temporary files stay, since it goes on. */
  endPrograms(): Promise<void>;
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
export function withSession<T>(host: Host, address: RunAddress, work: (session: Session) => Promise<T>): Promise<T> {
  const folder = runFolder(projectFolder(ralphHome(host.env), address.root), address.runId);
  return withProjectLock(host, { ...address, folder }, async (lock) => {
    const journal = address.first ? Journal.create(folder, address.first) : new Journal(folder);
    try {
      if (address.first) host.onEvent(address.first, journal.state);
      const session = await openSession(host, journal, lock, address);
      const result = await work(session).finally(() => session.notifier.close());
      await session.sync.tidy(session);
      const { phase, agent } = journal.state;
      if (phase === "running" || phase === "paused") lock.parkWith = agent.conversation;
      return result;
    } finally {
      journal.close();
    }
  });
}

async function openSession(host: Host, journal: Journal, lock: ProjectLock, address: RunAddress): Promise<Session> {
  const { folder, mark, takenOver } = lock;
  const { input } = journal.state;
  let notifier: Notifier | undefined;
  const recorder = {
    folder,
    get state(): State {
      return journal.state;
    },
    record(fact: Fact): void {
      const event = { ...fact, at: Date.now() };
      journal.append(event);
      host.onEvent(event, journal.state);
      notifier?.hear(event, journal.state);
    },
  };
  const lastSeen = journal.state;
  const died = address.first || takenOver ? null : interruption(folder, journal.state);
  if (died) recorder.record(died);

  const opening = address.settings ?? journal.state.settings;
  hideVariables(host.env, journal.state.settings, opening);
  // The journal has the settings of a resumed run only once the session is open.
  const stored = journal.state.settings;
  const settings = (): Settings => (journal.state.settings === stored ? opening : journal.state.settings);
  const inWorktree = hasWorktree(journal.state);
  const request = { input, env: host.env, mark, settings, worktrees: inWorktree ? worktreesFolder(folder) : null };
  const runtime = await openRuntime(request, { folder, stop: { cancel: host.cancel.signal, hurry: host.hurry } });
  const { users, stop, anonymous } = runtime;
  const sync = new Sync(recorder, {
    users,
    stop,
    push,
    branch: inWorktree ? new BranchSync(users, recorder) : null,
    outboxFolder: projectFolder(ralphHome(host.env), input.root),
    openCustom: host.custom?.tracker?.open,
  });
  const site: Site = { ...runtime, sync, custom: host.custom };

  const isNew = inWorktree && (await openWorktree(users, recorder));
  const run = await openWorkspace(
    site,
    Object.assign(recorder, {
      root: inWorktree ? worktreeOf(folder) : input.root,
      own: folder,
      lane: input.parallel ? INTEGRATION : null,
      issues: sync.tracker?.mirror ?? null,
      tell: (progress: Progress) => host.onEvent({ ...progress, at: Date.now() }, journal.state),
    }),
  );
  if (died) await clearLocksOfDeadRun(run, lastSeen);
  await run.snapshots.open(takenOver || isNew ? null : journal.state.stoppedAt);
  const lastChance = new ShutdownGrace(site.stop);
  notifier = new Notifier(recorder, { folder, supervisor: run.supervisor, lastChance, trustedEnv: users.env });
  return Object.assign(run, {
    notifier,
    lastChance,
    anonymous,
    sync,
    lanes: new Lanes(site, run),
    messages: () => receive(folder, mark),
    endPrograms: () => new ProcessTree(mark).end(),
  });
}
