// The agent may change what is measured, but not the command that measures it, nor the files that this names.
import { relative, resolve } from "node:path";
import { failing } from "../../core/checks.ts";
import type { Objection } from "../../core/objections.ts";
import { objectiveOf } from "../../core/objective-schedule.ts";
import type { Input } from "../../core/settings.ts";
import { acceptedOf, type State } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { statFile } from "../../system/files/inspect.ts";
import type { Git } from "../../system/git/git.ts";
import type { GateContext, Work } from "../gate.ts";
import { type Plan, planOf, type Step } from "../guard/checks/plan.ts";
import { openChanges, openTrees, type Tree } from "../guard/tree.ts";

/** Only the scripts in these files are held, since an idea may well change a dependency. */
const MANIFEST = /(?:^|\/)(?:package|composer|deno)\.jsonc?$/;
/** A package's script or a recipe also names the sources that it builds, so only its programs and such files are held. */
const BENCHMARK = /bench|perf|measure/i;
/** What a protected script reads or starts stays free. */
const UNOPENED = { opensScripts: false };
/** These marks hide code from a type checker, a linter or a coverage tool. */
const SUPPRESSION =
  /@ts-(?:ignore|expect-error|nocheck)|(?:es|ox|style)lint-disable|biome-ignore|(?:istanbul|[cv]8|node:coverage) (?:ignore|disable)|(?:#|\/\/) ?(?:noqa|nolint|pragma: no |(?:type|mypy|pyright|pylint|ruff|flake8|rubocop): ?(?:ignore|disable|skip|noqa))|#!?\[allow\(|@SuppressWarnings/g;

/** Lists the files that a command names, but for those that git ignores, which are taken for its output. */
export async function filesNamedBy(command: string, git: Git, { root, cwd }: Input): Promise<string[]> {
  const [head, folder] = [await git.head(), relative(root, cwd)];
  const plan = head ? await planOf((await openTrees(git, head, head)).after, folder, [command], UNOPENED) : null;
  // The plan has no redirections, so the command's own text is split too.
  const own = { folder, words: command.split(/(?<![\d>])>+\s*\S+|[\s;&|<()'"]+/) };
  const steps = (plan?.steps ?? []).map(({ folder, words, tool }) => ({
    folder,
    words: [tool, `${tool}.py`, ...words.filter((word) => BENCHMARK.test(word))],
  }));
  const named = [own, ...steps].flatMap(({ folder, words }) =>
    words.map((word) => relative(root, resolve(root, folder, word.replace(/^[\w-]+=/, "")))),
  );
  const sources = [...(plan?.sources ?? [])].filter((path) => !MANIFEST.test(path));
  const files = [...new Set([...named, ...sources])].filter(
    (path) => path.length < 250 && !path.startsWith("../") && statFile(resolve(root, path))?.isFile(),
  );
  const ignored = await git.ignored(files);
  return files.filter((path) => !ignored.includes(path)).sort();
}

/** Returns the files that the measuring command names, without those that `--tests-may-change` frees. */
export function heldFiles({ input, settings }: Pick<State, "input" | "settings">): string[] {
  const isFreed = pathMatcher(settings.testsMayChange, input);
  return input.objective?.files.filter((path) => !isFreed(path)) ?? [];
}

/** Objects to work after which the measuring command would start other programs, as when a package's script is edited. */
export async function changedCommand({ state, snapshots }: GateContext, { files }: Work): Promise<Objection[]> {
  const [objective, { root, cwd }] = [objectiveOf(state), state.input];
  const trees = await openTrees(snapshots.git, acceptedOf(state).files.tree, files.tree);
  const planIn = (tree: Tree): Promise<Plan> =>
    planOf(tree, relative(root, cwd), [objective.measure.command], UNOPENED);
  const plans = await Promise.all([planIn(trees.before), planIn(trees.after)]);
  const [old, now] = plans.map(({ steps }) => JSON.stringify(steps.map((s) => [s.folder, s.variables, s.words])));
  const isFreed = pathMatcher(state.settings.testsMayChange, state.input);
  return trees.changed
    .filter((path) => old !== now && plans.some(({ sources }) => sources.has(path)))
    .filter((path) => !isFreed(path) && !objective.files.includes(path))
    .map((path) => ({ cause: "protected", reason: `${path} changes what the measuring command runs`, paths: [path] }));
}

/** Objects to new suppressions, which would move a count of faults or a coverage figure and mend nothing. */
export async function addedSuppressions({ state, snapshots }: GateContext, { files }: Work): Promise<Objection[]> {
  if (state.optimization?.smallestGain !== 0) return [];
  const { before, after, changed } = await openChanges(snapshots.git, acceptedOf(state).files.tree, files.tree);
  const isFreed = pathMatcher(state.settings.testsMayChange, state.input);
  const marks = async (tree: Tree, path: string): Promise<number> =>
    (await tree.text(path)).match(SUPPRESSION)?.length ?? 0;
  const sources = changed.filter((path) => !isFreed(path) && !path.endsWith(".md"));
  const added = await Promise.all(
    sources.map(async (path) => (await marks(after, path)) - (await marks(before, path))),
  );
  // A suppression that only moves to another file is not new.
  if (added.reduce((total, each) => total + each, 0) <= 0) return [];
  const paths = sources.filter((_, at) => (added[at] ?? 0) > 0);
  return [{ cause: "check", reason: `${some(paths)} would hide code from a checker or from coverage`, paths }];
}

/** Lists the failing checks that run nothing but what the measuring command runs too. */
export async function countedChecks({ state, snapshots }: GateContext): Promise<string[]> {
  const { files, checks } = acceptedOf(state);
  const red = failing(checks).map(({ command }) => command);
  if (red.length === 0) return [];
  const { after } = await openTrees(snapshots.git, files.tree, files.tree);
  const folder = relative(state.input.root, state.input.cwd);
  const [measuring, checking] = await Promise.all([
    planOf(after, folder, [objectiveOf(state).measure.command]),
    planOf(after, folder, red),
  ]);
  const isMeasured = ({ known, tool, words }: Step): boolean =>
    measuring.steps.some((step) => step.tool === tool && (known || step.words.join() === words.join()));
  return red.filter((command) => {
    const steps = checking.steps.filter(({ check, mustPass }) => check === command && mustPass);
    return steps.length > 0 && steps.every(isMeasured);
  });
}
