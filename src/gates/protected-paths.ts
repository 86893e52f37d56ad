import type { Snapshot } from "../core/events.ts";
import { code } from "../core/markdown.ts";
import { openProblem } from "../core/pull-requests.ts";
import { acceptedOf } from "../core/state.ts";
import { clip, some } from "../core/text.ts";
import { pathMatcher } from "../system/files/globs.ts";
import type { Gate, GateContext } from "./gate.ts";
import { heldFiles } from "./metric/measuring-files.ts";

const WORKFLOW =
  /^(?:\.(?:github|gitea|forgejo)\/(?:workflows|actions)\/|\.(?:circleci|buildkite|woodpecker)\/|(?:\.(?:gitlab-ci|travis|drone|woodpecker)|azure-pipelines)\.ya?ml$|Jenkinsfile$)/;

/** Refuses a change to the settings file, to a prompt file, or to a path that `--protect` matches. */
export const protectedPaths: Gate = {
  instructions: ({ protect }) => (protect.length > 0 ? [`Do not change ${clip(some(protect.map(code)), 150)}.`] : []),

  async beforeChecks(context, { files, restored, isMerge }) {
    const paths = isMerge ? [] : [...(await changedProtected(context, files)), ...restored];
    return paths.map((path) => ({
      cause: "protected",
      reason: `${path} is protected, and was changed`,
      paths: [path],
    }));
  },
};

/** Resolves to the protected paths that differ from the last accepted state, in the files or in a commit. */
export async function changedProtected(context: GateContext, now: Snapshot): Promise<string[]> {
  const { git, nested } = context.snapshots;
  const { files } = acceptedOf(context.state);
  const [changed, committed] = await Promise.all([git.diff(files.tree, now.tree), git.diff(files.head, now.head)]);
  const isProtected = protectedMatcher(context);
  const touched = committed.filter(({ path }) => isProtected(path));
  // A commit of what the user had left uncommitted does not change that file.
  const differing = new Set(touched.length > 0 ? await git.changedPaths(files.tree, now.head) : []);
  const paths = [...changed, ...touched.filter(({ path }) => differing.has(path))].map(({ path }) => path);
  return [...new Set([...paths, ...(await nested.changedPaths(files, now))])].filter(isProtected);
}

/** The task list and the prompt files have rules of their own, so no glob matches them. */
export function protectedMatcher({ state, snapshots, settingsFile }: GateContext): (path: string) => boolean {
  const matches = pathMatcher(state.settings.protect, state.input);
  const measuring = heldFiles(state);
  const problem = openProblem(state);
  // A change to a workflow could turn CI green without mending anything.
  const isWorkflow = (path: string): boolean =>
    problem !== null && WORKFLOW.test(path) && !problem.paths.includes(path);
  return (path) =>
    path === settingsFile ||
    measuring.includes(path) ||
    isWorkflow(path) ||
    (matches(path) && !snapshots.special.tunable.includes(path));
}
