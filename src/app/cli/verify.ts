import { failing } from "../../core/checks.ts";
import { describeSpend } from "../../core/describe.ts";
import { count, oneLine, sentence, some } from "../../core/text.ts";
import { refuseMistypedCheck } from "../../engine/session/preconditions.ts";
import { parseChoices } from "../../engine/settings/choices.ts";
import { Git } from "../../system/git/git.ts";
import { findRoot, refuseOldGit } from "../../system/git/repository.ts";
import { describeCheck } from "../../ui/text/describe-event.ts";
import { indent, type Line, print, printJson, styled, warningLines } from "../../ui/text/terminal.ts";
import { findBranch } from "../verify/branch.ts";
import { type Verification, verifyBranch } from "../verify/verify.ts";
import { terminalHost } from "./host.ts";
import type { Invocation } from "./program.ts";

/** Git sets these for its hooks. They would make git work on the user's repository from inside the clone. */
const REPOSITORY_VARIABLES = ["GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX"];
const MOST_CHARACTERS = 500;
const MOST_EXCERPT_LINES = 20;

export default async function verify({ args, flags }: Invocation): Promise<number> {
  const choices = parseChoices(flags);
  const cwd = process.cwd();
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.includes(name)));
  const git = new Git(await findRoot(cwd, env), env);
  await refuseOldGit(git, "Ralph");
  refuseMistypedCheck(choices, cwd, env);
  const branch = await findBranch(git, args[0]);
  const { base, mergeBase, head, commits } = branch;
  const uncommitted = (await git.status()).map((line) => line.slice("XY ".length));
  if (!flags.json) {
    print([
      `Verifying ${count(commits.length, "commit")} since ${base.name} (${mergeBase.slice(0, 7)}).`,
      ...warningLines(uncommitted.length > 0 && `Uncommitted changes are not verified: ${some(uncommitted)}.`),
    ]);
  }

  const host = terminalHost(undefined, env);
  const { signal } = host.cancel;
  const result = await verifyBranch(host, { git, cwd, branch, flags: choices }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!result) return host.exitCode(signal.reason);
  // The logs have gone with the clone.
  const checks = result.checks.map(({ log, ...check }) => check);
  const about = { base: base.name, mergeBase, head, commits: commits.length, uncommitted };
  if (flags.json) printJson({ ...about, ...result, checks });
  else print(describe(result));
  return host.exitCode(result);
}

function describe(result: Verification): Line[] {
  const { tasks, checks, failedBefore, objections, findings, notes, spend } = result;
  const clause = (text: string): string => sentence(oneLine(text, MOST_CHARACTERS));
  const inherited = failing(checks).flatMap(({ command }) => (failedBefore.includes(command) ? `\`${command}\`` : []));
  return [
    ...(tasks.length > 0 ? [`  They tick ${some(tasks)}.`] : []),
    ...checks.flatMap((check) => [
      describeCheck(check),
      ...(check.passed || !check.excerpt ? [] : indent(check.excerpt, "    ").slice(0, MOST_EXCERPT_LINES)),
    ]),
    ...warningLines(inherited.length > 0 && `${some(inherited)} failed before these commits too.`, ...notes),
    ...objections.map(({ reason }) => styled("red", `  ✗ Objection: ${clause(reason)}`)),
    ...(objections.length > 0 ? [] : findings).map(({ by, result: found, text }) =>
      found === "proves"
        ? styled("green", `  ✓ Proof by ${by}: ${clause(text)}`)
        : styled("yellow", `  ! No proof by ${by}: ${clause(text)}`),
    ),
    ...(spend ? [`  Review: ${describeSpend(spend)}`] : []),
    conclusion(result),
  ];
}

function conclusion({ outcome, reason, by, objections }: Verification): Line {
  if (reason !== null) return styled("red", `No verdict. ${reason}`);
  if (outcome === "unproven") return styled("yellow", "Unproven: nothing objects, and nothing shows that it is done.");
  if (outcome !== "complete")
    return styled("red", `Refused: ${objections.length > 0 ? "a gate objects" : "a check fails"}.`);
  return styled("green", by.length > 0 ? `Proven by ${by.join(" and ")}.` : "Nothing objects. No proof was asked for.");
}
