// Ralph takes secrets, large files and the user's own files out of an agent's commits, and out of the index.
import type { Snapshot } from "../../core/events.ts";
import { needsProof } from "../../core/proof.ts";
import { acceptedOf, required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { withoutClosingKeywords } from "../../services/public-text.ts";
import { resetIndex } from "../../system/git/commit.ts";
import { AGENT_REFLOG_ACTION } from "../../system/git/commit-attribution.ts";
import type { Change } from "../../system/git/git.ts";
import { describeViolation, type Violation } from "../../system/git/secrets/commit-rules.ts";
import {
  agentsCommits,
  type Commit,
  listCommits,
  ownChanges,
  rewriteCommits,
} from "../../system/git/secrets/commits.ts";
import type { Run } from "../context.ts";
import { canAttributeCommits, movedBranches } from "./before-call.ts";

const CLOSING_KEYWORD = "a keyword that would close an issue";

type Check = (changes: readonly Change[]) => Promise<Violation[]>;

/**
 * Rewrites the agent's commits, and resolves to what was taken out of HEAD. Call it after an agent's turn and before
 * the next snapshot. `before` is the snapshot from before that turn. It is safe to repeat.
 */
export async function sanitizeCommits(run: Run, before = required(run.state.files, "snapshot")): Promise<Violation[]> {
  const { git, rules } = run.snapshots;
  const [base, isAttributable] = [before.head, canAttributeCommits(run.state)];
  const [head, { branch, moved }] = await Promise.all([git.head(), movedBranches(run)]);
  // Without the agent's reflog entries, nothing shows that a commit on another branch is the agent's.
  const tips = new Map([...moved].filter(([ref]) => isAttributable || ref === `refs/heads/${branch}`));
  if (head !== null && head !== base) tips.set("HEAD", head);
  let removed: Violation[] = [];
  if (tips.size > 0) {
    const commits = await listCommits(git, [...tips.values(), "--not", ...(base ? [base] : [])]);
    const startedAt = run.state.current?.startedAt ?? 0;
    const agents = await agentsCommits(git, commits, { base, head, branch, startedAt, isAttributable });
    const untracked = await usersUntracked(run);
    const check: Check = async (changes) => {
      const violations = await rules.checkChanges(changes, base);
      const swept = changes
        .filter(({ path, from, to }) => !from && untracked.get(path) === to?.id)
        .map(({ path }): Violation => ({ path, cause: "untracked", secrets: [] }));
      return [...violations, ...swept];
    };
    const isAgents = ({ id }: Commit): boolean => agents.has(id);
    removed = await rewrite(run, { tips, base, commits, isAgents, check, who: "The agent's own commit" });
  }
  await unstage(run, before, removed);
  return removed;
}

/** Rewrites the commit that Ralph has just made on top of `before`, since a git hook may have added anything to it. */
export async function sanitizeOwnCommit(run: Run, before: Snapshot): Promise<void> {
  const { git, rules } = run.snapshots;
  const head = await git.head();
  if (head === null || head === before.head) return;
  const differing = new Set(await git.changedPaths(before.tree, head));
  if (!(await git.changedPaths(before.head, head)).some((path) => differing.has(path))) return;
  const removed = await rewrite(run, {
    tips: new Map([["HEAD", head]]),
    base: before.head,
    commits: await listCommits(git, [head, "--not", ...(before.head ? [before.head] : [])]),
    isAgents: ({ message }) => message.includes(`Ralph-Run: ${run.state.runId}`),
    check: (changes) => rules.checkChanges(changes, before.head),
    who: "A git hook",
  });
  await unstage(run, before, removed);
}

interface SanitizeRequest {
  /** Each of these refs, given with its present commit, is moved to the rewritten commits. */
  tips: Map<string, string>;
  base: string | null;
  commits: Commit[];
  isAgents(commit: Commit): boolean;
  check: Check;
  /** The notice names the culprit with these words. */
  who: string;
}

async function rewrite(run: Run, { tips, base, commits, isAgents, check, who }: SanitizeRequest): Promise<Violation[]> {
  const { git, rules } = run.snapshots;
  const warn = (text: string): void => run.record({ type: "notice", text, lasting: true });
  // An issue must stay open until its work is proven, and a pushed "Closes #1" would close it regardless.
  const reword = (message: string): string =>
    run.state.input.tracker && needsProof(run.state) ? withoutClosingKeywords(message, run.state) : message;
  const flawed: { commit: Commit; found: string[] }[] = [];
  for (const commit of commits.filter(isAgents)) {
    const found = (await check(await ownChanges(git, commit.id, commit.parents))).map(describeViolation);
    if ((await rules.scanner.redact(commit.message, base)) !== commit.message) found.push("a secret in its message");
    if (reword(commit.message) !== commit.message) found.push(CLOSING_KEYWORD);
    if (found.length > 0) flawed.push({ commit, found });
  }
  if (flawed.length === 0) return [];

  // A commit that is pushed, or that a person's commit builds on, stays as it is.
  const fixed = ["--remotes", ...(base ? [base] : []), ...commits.flatMap((each) => (isAgents(each) ? [] : each.id))];
  const free = await listCommits(git, [...tips.values(), "--not", ...fixed]);
  for (const { commit, found } of flawed.filter((each) => !free.some(({ id }) => id === each.commit.id))) {
    warn(
      `The commit ${commit.id.slice(0, 7)} holds ${some(found)}. Ralph cannot rewrite it, because it is pushed or a commit of yours builds on it. Take that out, and replace any secret that was pushed.`,
    );
  }

  const { copies, removed, hasBlankedMessage } = await rewriteCommits(run.snapshots, {
    commits: free,
    base,
    check,
    reword,
  });
  if (copies.size === 0) return [];
  for (const [ref, tip] of tips) {
    const copy = copies.get(tip);
    if (copy === undefined) continue;
    // The copies are the agent's commits as much as the originals were.
    const reason = ["-m", `${AGENT_REFLOG_ACTION}: rewritten by Ralph`];
    await git.run(["update-ref", ...reason, ...(copy === null ? ["-d", ref] : [ref, copy]), tip]);
  }
  const all = new Set([...removed.values()].flat().map(describeViolation));
  if (free.some(({ message }) => reword(message) !== message)) all.add(CLOSING_KEYWORD);
  const what = some([...all, ...(hasBlankedMessage ? ["a secret in its message"] : [])]);
  const text = `${who} took in ${what}. Ralph has rewritten the commit without that, and left the files as they are.`;
  // A lane's commits were never on a branch, so the summary has nothing to warn of.
  run.record({ type: "notice", text, lasting: run.state.lane === null || undefined });
  return removed.get(tips.get("HEAD") ?? "") ?? [];
}

/** Unstages what must stay out of git, because a later commit or a snapshot of the index would include it. */
async function unstage(run: Run, before: Snapshot, removed: Violation[]): Promise<void> {
  const { git, rules } = run.snapshots;
  const earlier = before.index ?? before.head;
  const [head, index] = await Promise.all([git.head(), git.indexTree()]);
  const staged = index ? await git.diff(earlier, index) : await git.staged(earlier);
  const uncommitted = new Set(staged.length > 0 && index ? await git.changedPaths(head, index) : []);
  const suspects = staged.filter(({ path }) => index === null || uncommitted.has(path));
  const paths = new Set(removed.map(({ path }) => path));
  const unjudged = suspects.filter(({ path }) => !paths.has(path));
  const others = await rules.checkChanges(unjudged, head);
  for (const { path } of others) paths.add(path);
  if (others.length > 0) run.record({ type: "notice", text: `Ralph unstaged ${some(others.map(describeViolation))}.` });
  if (paths.size === 0) return;
  const committed = new Set(await git.changedPaths(before.head, head));
  await resetIndex(git, earlier, (path) => paths.has(path) && !committed.has(path));
  await resetIndex(git, head, (path) => paths.has(path) && committed.has(path));
}

/** Returns the blobs of the user's untracked files, by path. A lane needs none, since its own commits never land. */
async function usersUntracked({ state, snapshots }: Run): Promise<Map<string, string>> {
  const { files, deferred } = acceptedOf(state);
  const ours = new Set([...deferred, ...snapshots.special.tunable]);
  const changes = state.lane === null ? await snapshots.git.diff(files.index ?? files.head, files.tree) : [];
  return new Map(changes.flatMap(({ path, from, to }) => (!from && to && !ours.has(path) ? [[path, to.id]] : [])));
}
