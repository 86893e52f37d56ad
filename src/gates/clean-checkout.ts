import { readFileSync, readlinkSync } from "node:fs";
import { posix } from "node:path";
import { type CheckResult, failing } from "../core/checks.ts";
import { type LeftOutFile, listLeftOut } from "../core/left-out.ts";
import { cleanCheckoutResult, cleanCheckoutSpec } from "../core/standard-gates.ts";
import { gatingChecks } from "../core/state.ts";
import { looksLikeOutput } from "../system/files/generated.ts";
import { statFile } from "../system/files/inspect.ts";
import { fromRaw, onDisk, toRaw } from "../system/files/raw-paths.ts";
import type { CleanCheckout } from "../system/git/checkouts/clean-checkout.ts";
import type { Gate, GateStepContext } from "./gate.ts";

const LARGEST_COMPARED = 16 * 1024 * 1024;
const UNFETCHABLE = "a submodule that a fresh clone cannot fetch, since its commit is on no remote of .gitmodules";

/** If the commit lacks something that the run wrote, runs the checks on a clean checkout of it at the finish. */
export const cleanCheckout: Gate = {
  step: {
    spec: cleanCheckoutSpec,
    async run(context) {
      const { projectChecks, tasks, input } = context.state;
      const { checks, lacking } = await context.inCleanCheckout(async (checkout, check) => {
        const paths = (await context.leftOutPaths()).filter((path) => !isInCheckout(path, checkout));
        const isWhole = paths.length + checkout.unfetchable.length === 0 && !input.temporal;
        const results = isWhole ? [] : await check(gatingChecks(projectChecks, tasks));
        return { checks: results, lacking: await describeLacking(context, checkout, paths, results) };
      });
      if (lacking.length > 0) await noteLacking(context, checks, lacking);
      return cleanCheckoutResult(checks, lacking);
    },
  },
};

async function noteLacking(context: GateStepContext, checks: CheckResult[], lacking: LeftOutFile[]): Promise<void> {
  const list = listLeftOut(lacking);
  if (failing(checks).length > 0)
    return context.notice(`The checks fail on a clean checkout of the commit, which lacks ${list}.`);
  const text = `The commit lacks ${list}.${checks.length > 0 ? " The checks pass on a clean checkout of it." : ""}`;
  context.notice(text, { lasting: await hasUnnamedWork(context, lacking) });
}

/** Looks for a file that may be work, and has no warning of its own as secrets, large files and repositories have. */
async function hasUnnamedWork({ snapshots }: GateStepContext, lacking: LeftOutFile[]): Promise<boolean> {
  const named = new Set([...(await snapshots.excludedNewFiles()), ...snapshots.heldBack.paths()]);
  return lacking.some(({ path, why }) => {
    const { kind, madeBy, by } = snapshots.authors.files.get(toRaw(path)) ?? {};
    if (path.endsWith("/")) return why === UNFETCHABLE;
    const isUsers = madeBy === "user" && !snapshots.authors.repositoryAbove(toRaw(path));
    return !named.has(path) && !looksLikeOutput(path) && by !== "checks" && kind !== "gone" && !isUsers;
  });
}

/** Returns whether the checkout has the file as it is here: the agent may have committed it, or put it back. */
function isInCheckout(path: string, { relocation }: CleanCheckout): boolean {
  const [here, there] = [onDisk(relocation.from, path), onDisk(relocation.to, path)];
  const [ours, theirs] = [statFile(here), statFile(there)];
  if (!ours || !theirs) return ours === theirs;
  const hasGit = (root: string): boolean => statFile(onDisk(root, `${path}/.git`)) !== undefined;
  if (ours.isDirectory()) return theirs.isDirectory() && hasGit(relocation.from) === hasGit(relocation.to);
  if (ours.isSymbolicLink()) return theirs.isSymbolicLink() && readlinkSync(here) === readlinkSync(there);
  const isComparable = theirs.isFile() && ours.size === theirs.size && ours.size <= LARGEST_COMPARED;
  return (
    isComparable && (ours.mode & 0o100) === (theirs.mode & 0o100) && readFileSync(here).equals(readFileSync(there))
  );
}

/** The files that a failure mentions come first, since a message names only the first few. */
async function describeLacking(
  context: GateStepContext,
  { unfetchable }: CleanCheckout,
  paths: string[],
  checks: CheckResult[],
): Promise<LeftOutFile[]> {
  const output = failing(checks).map(({ excerpt }) => excerpt);
  const isMentioned = (path: string): number =>
    Number(output.some((text) => text.includes(posix.parse(fromRaw(path)).name)));
  const files = await context.explainLeftOut(paths.toSorted((a, b) => isMentioned(b) - isMentioned(a)));
  return [...unfetchable.map((path) => ({ path: `${path}/`, why: UNFETCHABLE })), ...files];
}
