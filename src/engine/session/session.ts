// A session is one process's hold on a run: the project's lock, the open journal, and the `Run` for the steps.
import { join } from "node:path";
import type { Agent } from "../../agents/agent.ts";
import type { EventOf, Fact, Progress, RunEvent } from "../../core/events.ts";
import { INTEGRATION } from "../../core/lanes.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import type { AgentChoice, Settings, TrackerChoice } from "../../core/settings.ts";
import type { State } from "../../core/state.ts";
import { Notifier } from "../../services/notify/notifier.ts";
import { hideVariables } from "../../services/notify/secrets.ts";
import { push } from "../../services/publish/push.ts";
import { interruptionEvent } from "../../store/crash-record.ts";
import { type Message, receive } from "../../store/inbox.ts";
import { Journal } from "../../store/journal.ts";
import type { AskResult, SteeredRun } from "../../store/steer.ts";
import { discardSharedBuilds } from "../../system/git/checkouts/scratch-copy.ts";
import { projectFolder, ralphHome, runFolder, worktreeOf, worktreesFolder } from "../../system/home.ts";
import type { RetryPolicy } from "../../system/http/http.ts";
import { ShutdownGrace } from "../../system/process/shutdown-grace.ts";
import { ProcessTree } from "../../system/process/tree.ts";
import type { Tracker } from "../../tasks/trackers/tracker.ts";
import type { Run } from "../context.ts";
import { Lanes } from "../lanes/lanes.ts";
import { BranchSync } from "../sync/branch-sync.ts";
import { Sync } from "../sync/sync.ts";
import { clearLocksOfDeadRun } from "../work/git-locks.ts";
import { openWorktree } from "../worktree/worktree.ts";
import { type ProjectLock, withProjectLock } from "./lock.ts";
import { openRuntime } from "./runtime.ts";
import { openWorkspace, type RunResources } from "./workspace.ts";

/** The host is the command or the library, which supplies a run with its surroundings. */
export interface Host {
  env: NodeJS.ProcessEnv;
  /** This command starts Ralph itself. */
  ralph: string[];
  /** Aborting this controller, with an `Ending` as the reason, stops the run. */
  cancel: AbortController;
  /** This signal aborts when a stop is to kill at once, as on a second Ctrl+C. */
  hurry: AbortSignal;
  onEvent(event: RunEvent, state: State): void;
  /** Asks the person at the terminal, if there is one, and posts their reply to the run, unless `signal` aborts. */
  ask?(run: SteeredRun, signal: AbortSignal): Promise<AskResult>;
  custom?: Custom;
  /** A command that opens several sessions holds this lock throughout, so that `ralph cancel` always finds it. */
  lock?: ProjectLock | undefined;
}

/** A program can give the library an agent and a task source as code. The journal has only their names. */
export interface Custom {
  /** Returns null for a choice that names another agent. */
  agent?(choice: AgentChoice, state: State): Agent | null;
  tracker?: { choice: TrackerChoice; open(retry: RetryPolicy): Tracker };
}

export interface Session extends Run {
  /** Git has no name for the user, so commits are made in Ralph's. */
  anonymous: boolean;
  lanes: Lanes;
  notifier: Notifier;
  /** The grace limits how long hooks and notifications may still run after a stop. */
  shutdownGrace: ShutdownGrace;
  /** Takes the messages that other terminals have sent, such as a cancel or a resume. */
  messages(): Message[];
  /** Ends every program that the session has started, git included. The session itself goes on. */
  endPrograms(): Promise<void>;
}

export interface RunAddress {
  root: string;
  runId: string;
  /** The first event is given for a run that does not exist yet. */
  first?: EventOf<"run-started">;
  /** The run is about to resume with these settings. */
  settings?: Settings;
  /** Set this to take over a run that is live in Claude Code, between two hooks. */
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
      lock.parkWith = phase === "running" || phase === "paused" ? agent.conversation : undefined;
      return result;
    } finally {
      journal.close();
      if (journal.state.phase !== "running") discardSharedBuilds(join(folder, "tmp"));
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
      notifier?.onEvent(event, journal.state);
    },
  };
  // If the run's last process died without recording an ending, the journal learns that first.
  const lastSeen = journal.state;
  const interrupted = address.first || takenOver ? null : interruptionEvent(folder, journal.state);
  if (interrupted) recorder.record(interrupted);

  // A resumed run records its new settings only once the session is open, and the sandbox must follow them before that.
  const stored = journal.state.settings;
  const initial = address.settings ?? stored;
  const settings = (): Settings => (journal.state.settings === stored ? initial : journal.state.settings);
  hideVariables(host.env, stored, initial);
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
  const resources: RunResources = { ...runtime, sync, custom: host.custom };

  const isNewWorktree = inWorktree && (await openWorktree(users, recorder));
  const run = await openWorkspace(
    resources,
    Object.assign(recorder, {
      root: inWorktree ? worktreeOf(folder) : input.root,
      own: folder,
      lane: input.parallel ? INTEGRATION : null,
      issues: sync.tracker?.mirror ?? null,
      showProgress: (progress: Progress) => host.onEvent({ ...progress, at: Date.now() }, journal.state),
    }),
  );
  if (interrupted) await clearLocksOfDeadRun(run, lastSeen);
  await run.snapshots.open(takenOver || isNewWorktree ? null : journal.state.stoppedAt);
  const shutdownGrace = new ShutdownGrace(stop);
  notifier = new Notifier(recorder, {
    folder,
    supervisor: run.supervisor,
    shutdownGrace,
    trustedEnv: users.env,
  });
  return Object.assign(run, {
    notifier,
    shutdownGrace,
    anonymous,
    lanes: new Lanes(resources, run),
    messages: () => receive(folder, mark),
    endPrograms: () => new ProcessTree(mark).end(),
  });
}
