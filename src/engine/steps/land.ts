import { failing } from "../../core/checks.ts";
import { type MessageRule, ruleFrom } from "../../core/commit-subject.ts";
import type { Snapshot } from "../../core/events.ts";
import type { Evidence, Landing } from "../../core/evidence.ts";
import { tasksAfter } from "../../core/iteration-end.ts";
import { type Assessment, acceptedOf, required } from "../../core/state.ts";
import { verdictOn } from "../../core/verdict.ts";
import { refs } from "../../system/git/refs.ts";
import { hasHooks } from "../../system/git/repository.ts";
import type { Run } from "../context.ts";
import { runInlineGates } from "../gates/inline.ts";
import { concludeMerge } from "../pull-requests/merging.ts";
import { commitWork, uncommittedWork, untrackedByAgent } from "../work/committing.ts";
import { awaitGitLocks } from "../work/git-locks.ts";
import { noteUncommittedWork } from "../work/left-out.ts";
import { hasWorkToShelve, shelveWork } from "../work/shelving.ts";
import { refuseUnsoundGit } from "../work/sound-git.ts";
import { warnOfUsersFiles } from "../work/users-copies.ts";
import { watchHook } from "../work/users-work.ts";

/** If a git hook changes files, its changes are committed once. Any further ones wait for a later commit. */
const MOST_COMMITS = 2;

/** Carries out the verdict, and is safe to repeat. A git hook can send the iteration back for a new verdict. */
export async function land(run: Run): Promise<void> {
  const { number, assessment: given, startedAt, interrupted } = required(run.state.current, "iteration");
  const assessment = required(given, "verdict");
  const { verdict } = assessment;
  await awaitGitLocks(run, interrupted ? undefined : { from: startedAt, to: null, killed: false });
  await refuseUnsoundGit(run.snapshots.git, run.state);
  await run.taskList.settle(tasksAfter(run.state));

  const act = verdict.shelve ? shelve : verdict.refusals.length > 0 ? leave : accept;
  const landing = await act(run, assessment);
  if (!landing) return;
  if (act === accept) await noteUncommittedWork(run, landing);
  warnOfUsersFiles(run);
  await run.snapshots.keep(refs.iteration(run.state.runId, number), landing.files, `After iteration ${number}`);
  run.record({ type: "iteration-landed", iteration: number, ...landing });
}

async function accept(run: Run, { evidence }: Assessment): Promise<Landing | null> {
  const { state, snapshots } = run;
  const queued = state.lane === null ? null : await leaveToTheMerge(run, evidence.files);
  if (queued) return queued;
  const now = await snapshots.takeAfterTaskEdits(evidence.files);
  const paths = await uncommittedWork(run, now);
  const mayCommit = required(state.current, "iteration").rounds <= MOST_COMMITS;
  const made = mayCommit ? await commitWork(run, paths, now, await untrackedByAgent(run, now)) : null;
  const { failure, complaint, passed } = made ?? {};
  const messageRule = complaint === undefined ? undefined : ruleFrom(complaint, passed);
  if (failure && (messageRule || failing(evidence.checks).length === 0)) {
    recordVerdict(run, { ...evidence, hook: failure, ...(messageRule && { messageRule }) });
    return null;
  }

  const committed = made ? await (made.hasHooks ? snapshots.take() : afterPlainCommit(run, now, paths)) : now;
  const files = await concludeMerge(run, committed, evidence);
  await watchHook(run, now, files, paths);
  if (files.checkPrint !== evidence.files.checkPrint) {
    run.record({ type: "notice", text: "Files changed during the commit, as by a git hook, so the checks run again." });
    const commands = evidence.checks.map(({ command }) => command);
    const { subject } = evidence.claims;
    recordVerdict(run, {
      ...evidence,
      ...(await runInlineGates(run, { files, commands, subject, cleared: evidence.dispute })),
    });
    return null;
  }
  const commit = files.head === state.accepted?.files.head ? null : files.head;
  const learnt = messageRule ?? (await ruleWithExample(run, commit));
  const deferred = failure || !mayCommit ? paths : [];
  return { files, commit, shelf: null, deferred, ...(learnt && { messageRule: learnt }) };
}

/** The first commit after a hook's complaint shows what the hook wants. */
async function ruleWithExample({ state, snapshots }: Run, commit: string | null): Promise<MessageRule | undefined> {
  const { messageRule: rule } = state;
  if (!rule || rule.passed || !commit) return undefined;
  return ruleFrom(
    rule.complaint,
    await snapshots.git.run(["log", "-1", "--no-show-signature", "--format=%s", commit, "--"]),
  );
}

function recordVerdict(run: Run, evidence: Evidence): void {
  const iteration = required(run.state.current, "iteration").number;
  run.record({ type: "iteration-assessed", iteration, evidence, verdict: verdictOn(run.state, evidence) });
}

/**
 * With no hooks, a commit changes no file. If it differs from `before` all the same, something else has changed one.
 */
async function afterPlainCommit({ snapshots }: Run, before: Snapshot, paths: string[]): Promise<Snapshot> {
  const after = await snapshots.takeAfterCommit(before);
  const asked = new Set(paths);
  const differs = (await snapshots.git.diff(after.head, after.tree)).some(({ path }) => asked.has(path));
  return differs ? snapshots.take() : after;
}

/** The merge makes the commit that lands, so a lane needs one of its own only for git's hooks to run on. */
async function leaveToTheMerge(run: Run, files: Snapshot): Promise<Landing | null> {
  const { git } = run.snapshots;
  const [hasGitHooks, untracked, paths] = await Promise.all([
    hasHooks(git),
    untrackedByAgent(run, files),
    uncommittedWork(run, files),
  ]);
  if (hasGitHooks || untracked.length > 0) return null;
  const ignored = new Set(await git.ignored(paths));
  return { files, commit: null, shelf: null, deferred: paths.filter((path) => !ignored.has(path)) };
}

async function leave({ state, snapshots }: Run, { evidence }: Assessment): Promise<Landing> {
  const files = await snapshots.takeAfterTaskEdits(evidence.files);
  return { files, commit: null, shelf: null, deferred: state.accepted?.deferred ?? [] };
}

async function shelve(run: Run, { evidence, verdict }: Assessment): Promise<Landing> {
  const { state, snapshots } = run;
  const { deferred } = acceptedOf(state);
  const { number } = required(state.current, "iteration");
  const shelf = hasWorkToShelve(run, evidence.files) ? await shelveWork(run, evidence.files, number) : null;

  const now = await snapshots.take();
  const mark =
    verdict.block || verdict.parts?.length
      ? (await uncommittedWork(run, now)).filter((path) => snapshots.special.tasks.includes(path))
      : [];
  const made = await commitWork(run, mark, now);
  const files = made ? await snapshots.take() : now;
  return {
    files,
    commit: null,
    shelf,
    deferred: made?.failure ? [...new Set([...deferred, ...mark])] : deferred,
  };
}
