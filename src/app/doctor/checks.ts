import { posix } from "node:path";
import type { CheckResult, LeftOutCheck } from "../../core/checks.ts";
import { confinesChecks } from "../../core/confinement.ts";
import { code } from "../../core/markdown.ts";
import { commandOf, measureOf } from "../../core/measures.ts";
import type { Settings } from "../../core/settings.ts";
import { clip, count, duration, oneLine, some } from "../../core/text.ts";
import { Cancelled } from "../../engine/context.ts";
import { refuseConfinedFailure } from "../../engine/session/confined-checks.ts";
import type { Project } from "../../engine/session/setup.ts";
import { runCheck, shellCheck } from "../../gates/checks/run-check.ts";
import { lackingByResult } from "../../gates/stacks/missing-tools.ts";
import { pathMatcher } from "../../system/files/globs.ts";
import { secretsAmong, untrackedPaths } from "../../system/git/default-excludes.ts";
import type { Git } from "../../system/git/git.ts";
import type { Supervisor } from "../../system/process/supervisor.ts";
import { missingProgram } from "../../system/process/which.ts";
import type { Findings } from "./findings.ts";

const EXCERPT_LINES = 6;
const EXIT_NOT_FOUND = 127;

/** Runs each of the project's checks and measures once, and says whether all pass. Hidden checks are meant to fail. */
export async function reportChecks(
  findings: Findings,
  { input: { cwd }, settings, checks: keys, detected, leftOut }: Project,
  { supervisor, folder, say }: { supervisor: Supervisor; folder: string; say(text: string): void },
): Promise<boolean> {
  let isGreen = true;
  const { measures, checkTimeoutMs: timeoutMs, testReports } = settings;
  if (keys.length + settings.finalChecks.length === 0) reportNoChecks(findings, settings);
  for (const command of settings.finalChecks)
    findings.add("checks", "note", `${code(oneLine(command, 200))} runs only at the end, and is not tried here.`);
  for (const stack of detected?.unchecked ?? [])
    findings.add(
      "checks",
      "advice",
      `No check was found for ${oneLine(stack, 200)}.`,
      "Add tests, or name the checks with --check CMD.",
    );
  const reportLeftOut = ({ command, why, fix }: LeftOutCheck): void =>
    findings.add(
      "checks",
      "problem",
      `${code(oneLine(command, 200))} cannot run: ${why}. A run would leave it out, and not be verified.`,
      fix,
    );
  leftOut.forEach(reportLeftOut);
  for (const key of keys.filter((each) => !leftOut.some(({ command }) => command === each))) {
    say(`Running ${key}`);
    const command = commandOf(key, measures);
    const run = async (how = {}): Promise<CheckResult> => {
      const check = { command: key, program: { ...shellCheck(command), ...how }, measure: measureOf(key, measures) };
      const result = await runCheck(check, { supervisor, cwd, folder, subfolder: "checks", timeoutMs, testReports });
      if (!result) throw new Cancelled();
      return result;
    };
    const result = await run();
    const found = detected?.found.find((check) => check.command === key);
    const lack = found && lackingByResult(result, found);
    if (lack) {
      reportLeftOut(lack);
      continue;
    }
    isGreen &&= result.passed;
    if (confinesChecks(settings) && !(await findings.passes("checks", () => refuseConfinedFailure(result, run))))
      continue;
    const missing = result.exitCode === EXIT_NOT_FOUND ? missingProgram(command, cwd, supervisor.env) : null;
    // A path may name something that the agent has yet to build.
    reportResult(findings, settings, result, missing?.includes("/") ? null : missing);
  }
  return isGreen;
}

function reportNoChecks(findings: Findings, { checks }: Settings): void {
  const [cause, fix] = checks
    ? ["Checks are turned off", "Leave out --no-checks, or name a check with --check CMD."]
    : [
        "No check was found",
        "Name one with --check CMD, or make it the first task to add tests: Ralph then finds them.",
      ];
  findings.add("checks", "advice", `${cause}, so work that has no check of its own will be unverified.`, fix);
}

function reportResult(
  findings: Findings,
  { checkTimeoutMs, onFail }: Settings,
  result: CheckResult,
  missing: string | null,
): void {
  const name = code(oneLine(result.command, 200));
  if (result.passed) {
    findings.add("checks", "ok", `${name} passes, in ${duration(result.ms)}.`);
  } else if (result.timedOut) {
    const fix =
      "If it watches or waits, make it run once. If it is only slow, raise --check-timeout, or make it a --final-check.";
    findings.add("checks", "problem", `${name} did not end within ${duration(checkTimeoutMs)}.`, fix);
  } else if (missing) {
    const fix = "Install it, or name another check with --check CMD.";
    findings.add("checks", "problem", `${name} cannot run: ${missing} was not found.`, fix);
  } else {
    const fix =
      onFail === "stop"
        ? "Mend it first, or leave out --on-fail stop: that ends the run after any iteration that leaves it red."
        : "If the run is meant to make it pass, go ahead. If not, mend it first: no run completes until it passes.";
    findings.add("checks", "advice", [`${name} fails already.`, ...describeFailure(result)].join("\n"), fix);
  }
}

export function describeFailure({ tests: { failed }, excerpt }: CheckResult): string[] {
  if (failed.length > 0) return [oneLine(`${count(failed.length, "failing test")}: ${some(failed, 3)}`, 300)];
  const lines = excerpt.split("\n").filter((line) => line.trim() !== "");
  return lines.slice(-EXCERPT_LINES).map((line) => clip(line, 200));
}

/** A check that passes in the user's folder may fail in a worktree, because a file is missing there. */
export async function reportWorktree(findings: Findings, git: Git, { input, settings }: Project): Promise<void> {
  if (!settings.worktree && settings.lanes === 1) return;
  const text = "Doctor runs the checks in your folder. The run's worktree will lack uncommitted and ignored files.";
  findings.add("checks", "note", text);
  const isCopied = pathMatcher(settings.copy, input);
  const missing = secretsAmong(await untrackedPaths(git), git.root).filter(
    (path) => posix.basename(path).includes(".env") && !isCopied(path),
  );
  if (missing.length === 0) return;
  const fix = "Name each that the checks or the agent need, as in --copy .env.";
  findings.add("checks", "advice", `A worktree will not have ${some(missing)}, which git does not track.`, fix);
}
