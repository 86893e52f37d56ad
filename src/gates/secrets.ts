import { posix, relative } from "node:path";
import type { Snapshot } from "../core/events.ts";
import type { Objection } from "../core/objections.ts";
import { acceptedOf } from "../core/state.ts";
import { shellQuote, some } from "../core/text.ts";
import { describeViolation, type Violation } from "../system/git/secrets/commit-rules.ts";
import { type Commit, listCommits, ownChanges } from "../system/git/secrets/commits.ts";
import type { Snapshots } from "../system/git/snapshots/snapshots.ts";
import type { Gate, GateContext } from "./gate.ts";

const ADVICE =
  "No secret may be committed. Read it from the environment, or have the test make its own key, and leave the user's private files out of git.";

/** Refuses work that has secrets in its files. They stay there, so that the agent can mend them. */
export const secrets: Gate = {
  async afterChecks(context, { files }) {
    const { state, snapshots } = context;
    const changed = await snapshots.git.changedPaths(acceptedOf(state).files.tree, files.tree);
    const work = changed.filter((path) => !snapshots.special.tunable.includes(path));
    const violations = (await violationsIn(snapshots, work)).filter(({ cause }) => cause !== "size");
    const nested = await inNestedCommits(context, files);
    const refuse = (found: Violation[], reason: string): Objection[] => {
      const paths = found.map(({ path }) => relative(state.input.cwd, `${state.input.root}/${path}`));
      const flags = paths.map((path) => `--allow-secret ${shellQuote(path)}`).join(" ");
      return found.length > 0 ? [secretObjection(reason, `if it is no real secret, type ralph resume ${flags}`)] : [];
    };
    return [
      ...refuse(violations, `it would commit a secret in ${describeViolations(violations)}`),
      ...refuse(nested, `a commit in a nested repository holds ${describeViolations(nested)}, and must be rewritten`),
    ];
  },
};

export function secretObjection(reason: string, fix: string): Objection {
  return { cause: "secret", reason, paths: [], advice: ADVICE, fix };
}

export async function violationsIn({ rules }: Snapshots, paths: string[]): Promise<Violation[]> {
  const violations: Violation[] = [];
  for (const path of paths) violations.push(...[(await rules.checkFile(path)) ?? []].flat());
  return violations;
}

export function describeViolations(violations: Violation[]): string {
  return some(violations.map(describeViolation));
}

/** Finds the secrets in the new, unpushed commits of submodules and nested repositories, where Ralph rewrites nothing. */
async function inNestedCommits({ state, snapshots }: GateContext, now: Snapshot): Promise<Violation[]> {
  const violations = new Map<string, Violation>();
  for (const [folder, taken] of Object.entries(now.nested ?? {})) {
    const base = state.accepted?.files.nested?.[folder]?.files.head ?? null;
    const head = taken?.files.head;
    const inner = head && head !== base && (await snapshots.nested.open(folder));
    if (!inner) continue;
    for (const commit of await listCommits(inner.git, [head, "--not", "--remotes", ...(base ? [base] : [])]))
      for (const found of await secretsInCommit(inner, commit, folder)) violations.set(found.path, found);
  }
  return [...violations.values()];
}

/** Finds the secrets that a commit adds. `folder` is the place of its repository in the project. */
export async function secretsInCommit(
  { git, rules }: Pick<Snapshots, "git" | "rules">,
  { id, parents }: Commit,
  folder = "",
): Promise<Violation[]> {
  const changes = await ownChanges(git, id, parents);
  const violations: Violation[] = [];
  for (const found of await rules.checkChanges(changes, parents[0] ?? null)) {
    const path = posix.join(folder, found.path);
    const blob = found.cause === "name" && changes.find((change) => change.path === found.path)?.to?.id;
    // A name alone refuses nothing here, since the file may be a certificate or a template.
    const secrets = blob ? await rules.scanner.find(Buffer.concat(await git.blobs([blob])), path) : found.secrets;
    if (secrets.length > 0 && !rules.policy.allows(path)) violations.push({ path, cause: "content", secrets });
  }
  return violations;
}
