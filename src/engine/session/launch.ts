import { createAgent } from "../../agents/agents.ts";
import { endings } from "../../core/endings.ts";
import { UsageError } from "../../core/errors.ts";
import { type AgentInfo, type Ending, JOURNAL_FORMAT } from "../../core/events.ts";
import { apply } from "../../core/fold.ts";
import { reopensBlocked } from "../../core/hand-over.ts";
import { INTEGRATION } from "../../core/lanes.ts";
import { hasWorktree } from "../../core/run-branch.ts";
import type { Settings } from "../../core/settings.ts";
import { required, type State } from "../../core/state.ts";
import { isVerified } from "../../core/verified.ts";
import { keepSecrets } from "../../services/notify/secrets.ts";
import { ownTokens } from "../../services/tokens.ts";
import { discardPauseRequests, recordMail } from "../../store/mailbox.ts";
import { pastRuns, type StoredRun, tryLoadLatestRun } from "../../store/runs.ts";
import { lastHomeOf, refuseBusyWorkTree } from "../../store/work-tree-lock.ts";
import { Git } from "../../system/git/git.ts";
import { newRunId, projectFolder, ralphHome } from "../../system/home.ts";
import { endingFor } from "../context.ts";
import { closeOpenWork, LocalDriver } from "../local-driver.ts";
import { checkOutPull } from "../pull-requests/from-pr.ts";
import { performStep } from "../steps/steps.ts";
import { warnOfUsersFiles } from "../work/users-copies.ts";
import { inheritFromLaterRuns, inheritUnproven } from "./earlier-claims.ts";
import { noteLeftovers, refuseUnjudgedLeftovers } from "./leftovers.ts";
import { type Host, type RunAddress, type Session, withSession } from "./session.ts";
import type { Setup } from "./setup.ts";

type Work<T> = (session: Session) => Promise<T>;
/** A run that was queued has its id already. */
type NewRun = Setup & { runId?: string | undefined };
/** With `retry`, the tasks that the run blocked get new attempts, however it ended. */
type Resumed = RunAddress & { retry?: boolean };

export function startRun(host: Host, setup: NewRun): Promise<Ending> {
  return withNewRun(host, setup, (session) => runToEnd(host, session));
}

export function resumeRun(host: Host, address: Resumed, settings: Settings): Promise<Ending> {
  const agent = createAgent(settings, host.env).info;
  return withResumedRun(host, { ...address, settings, agent }, (session) => runToEnd(host, session));
}

/** Resumes a run only to restore the work that a person has approved. Its other blocked tasks stay as they are. */
export function restoreInRun(host: Host, address: RunAddress): Promise<Ending> {
  return withSession(host, address, async (session) => {
    const { settings, agent } = session.state;
    await inheritFromLaterRuns(session);
    recordMail(session);
    session.record({ type: "run-resumed", settings, agent, callsNoAgent: true });
    return runToEnd(host, session);
  });
}

export async function withNewRun<T>(
  host: Host,
  { input, settings, agent, plan, destination, secrets, runId: reservedId }: NewRun,
  work: Work<T>,
): Promise<T> {
  await refuseUnjudgedLeftovers({ input, settings }, host.env);
  if (input.pullRequest && destination && !settings.worktree)
    await checkOutPull(new Git(input.root, host.env), destination, input.pullRequest.head);
  const last = lastRun(host, input.root)?.state;
  // A run that died printed no summary, so the next run's summary must say what its agent destroyed.
  const hasDied = last && !last.ending && !last.input.temporal;
  const unreported = hasDied ? last.warnings.map((text) => `From run ${last.runId}: ${text}`) : [];
  const inherited = inheritUnproven(pastRuns(projectFolder(ralphHome(host.env), input.root)), {
    input,
    settings,
    plan,
  });
  const now = new Date();
  const runId = reservedId ?? newRunId(now);
  const first = {
    type: "run-started",
    format: JOURNAL_FORMAT,
    runId,
    input,
    settings,
    agent: agent.info,
    at: now.getTime(),
  } as const;
  return withSession(host, { root: input.root, runId, first }, async (session) => {
    keepSecrets(session.folder, secrets);
    await session.sync.open(session, plan, destination);
    // A tracker's notices are left out here, because the first sync repeats them.
    const notices = input.tracker ? [] : (plan?.notices.slice(0, 5) ?? []);
    if (session.anonymous) notices.push("Git has no user.name and user.email, so commits are made as Ralph.");
    for (const name of ownTokens(input, settings, host.env))
      notices.push(`${name} is for Ralph alone: the programs that it starts do not get it.`);
    for (const text of notices) session.record({ type: "notice", text });
    if (inherited) session.record(inherited);
    for (const text of unreported) session.record({ type: "notice", text, lasting: true });
    return work(session);
  });
}

function lastRun(host: Host, root: string): StoredRun | null {
  return tryLoadLatestRun(projectFolder(ralphHome(host.env), root));
}

export function withResumedRun<T>(
  host: Host,
  { agent, retry, ...address }: Resumed & { settings: Settings; agent: AgentInfo },
  work: Work<T>,
): Promise<T> {
  const { settings } = address;
  return withSession(host, { ...address, takesOver: true }, async (session) => {
    await inheritFromLaterRuns(session);
    const reopens = retry || reopensBlocked(session.state);
    discardPauseRequests(session.folder);
    session.record({ type: "run-resumed", settings, agent });
    if (reopens) await session.taskList.reopenBlocked();
    return work(session);
  });
}

/** Ends a run that has no runner, because the runner has died or the run is between two hooks of Claude Code. */
export async function endDeadRun(host: Host, address: RunAddress): Promise<void> {
  await withSession(host, { ...address, takesOver: true }, async (session) => {
    await closeOpenWork(session);
    if (session.state.phase !== "ended")
      await finish(host, session, await closingStep(session, "final-sync", endings.cancelled("ralph cancel")));
  });
}

/**
 * Refuses to start beside a live run. If the last one died, closes it: another run must not take its unverified ticks
 * for finished work, nor its leftovers for the user's. Resolves to the last run's state.
 */
export async function closePreviousRun(host: Host, root: string, resuming?: string): Promise<State | null> {
  const git = new Git(root, host.env);
  await refuseBusyWorkTree(git);
  const [home, lastHome] = [ralphHome(host.env), await lastHomeOf(git)];
  const own = await closeLastRun(host, root, resuming);
  const isElsewhere = lastHome !== null && lastHome !== home;
  const other =
    isElsewhere && (await closeLastRun({ ...host, env: { ...host.env, RALPH_HOME: lastHome } }, root, resuming));
  const latest = other || own;
  if (latest && !latest.state.current) noteLeftovers(projectFolder(home, root), latest);
  return own?.state ?? null;
}

async function closeLastRun(host: Host, root: string, resuming?: string): Promise<StoredRun | null> {
  const last = lastRun(host, root);
  if (!last || last.state.input.temporal || last.state.runId === resuming) return last;
  // An issue or a merged task that was finished just before the crash must not be done again.
  const { input, ending, current, phase } = last.state;
  const mayBeUnsynced = (input.tracker || input.parallel) && !ending;
  if (!current && phase !== "interrupted" && !mayBeUnsynced) return last;
  await withSession({ ...host, onEvent() {} }, { root, runId: last.state.runId }, async (session) => {
    await closeOpenWork(session);
    await session.sync.deliver(session);
  });
  return lastRun(host, root);
}

/** A new run would mistake work that awaits approval in the user's folder for the user's own. */
export function refuseUnapprovedWork(last: State | null): void {
  if (last && !hasWorktree(last)) refuseHeldWork(last);
}

export function refuseHeldWork({ held, runId }: State): void {
  if (!held) return;
  const { iteration, rejection } = held;
  throw new UsageError(
    `The work of iteration ${iteration} of run ${runId} ${rejection ? "is rejected, and not yet undone" : "waits for your approval"}.`,
    rejection
      ? "`ralph resume` undoes it, and goes on."
      : "Type `ralph approve`, or `ralph reject REASON` and `ralph resume`.",
  );
}

export async function runToEnd(host: Host, session: Session): Promise<Ending> {
  return required(await drive(new LocalDriver(host, session)), "ending");
}

/** Runs the loop and records the ending. Resolves to null if the driver leaves before the run has ended. */
export async function drive(driver: LocalDriver): Promise<Ending | null> {
  const { host, session } = driver;
  try {
    const reached = await driver.run();
    return reached && (await finish(host, session, await closingStep(session, "final-sync", reached).catch(endingFor)));
  } finally {
    driver.close();
  }
}

async function closingStep(session: Session, kind: "final-sync" | "after-run", ending: Ending): Promise<Ending> {
  const context = { lane: INTEGRATION, whole: session, grace: session.shutdownGrace };
  return (await performStep(session, { kind, ending }, context)) ?? ending;
}

async function finish(host: Host, session: Session, ending: Ending): Promise<Ending> {
  const verified = ending.outcome === "complete" && isVerified(session.state);
  try {
    // An iteration is still open only if git has failed, as when the agent has destroyed the repository.
    if (session.state.current) warnOfUsersFiles(session);
    session.record({ type: "run-ended", ...ending, verified });
    await closingStep(session, "after-run", ending);
    return ending;
  } catch (error) {
    // The journal cannot take its last event, as on a full disk. The user must still be told why the run ended.
    const event = { type: "run-ended", ...endingFor(error), verified: false, at: Date.now() } as const;
    const ended = apply(session.state, event);
    host.onEvent(event, ended);
    session.notifier.onEvent(event, ended);
    return event;
  }
}
