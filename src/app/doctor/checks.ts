import type { CheckResult } from "../../core/checks.ts";
import { confinesChecks } from "../../core/confinement.ts";
import { code } from "../../core/markdown.ts";
import { commandOf, measureKey, measureOf } from "../../core/measures.ts";
import type { Settings } from "../../core/settings.ts";
import { clip, count, duration, oneLine, some } from "../../core/text.ts";
import { Cancelled } from "../../engine/context.ts";
import { refuseConfinedFailure } from "../../engine/session/confined-checks.ts";
import { detect } from "../../gates/checks/detect.ts";
import { runCheck, shellCheck } from "../../gates/checks/run-check.ts";
import { missingProgram } from "../../system/process/which.ts";
import type { Bench } from "./bench.ts";
import type { Findings } from "./findings.ts";

const EXCERPT_LINES = 6;
const NOT_FOUND = 127;

/** Runs the project's checks and measures once each. Those of tasks, and hidden ones, are meant to fail for now. */
export async function examineChecks(
  findings: Findings,
  settings: Settings,
  bench: Bench,
  onStart: (command: string) => void,
): Promise<void> {
  const { checks, measures, checkTimeoutMs: timeoutMs, testReports } = settings;
  const keys = [...(checks ?? detect(bench.cwd).checks), ...measures.map(measureKey)];
  if (keys.length === 0) adviseOnNone(findings, settings);
  for (const key of keys) {
    onStart(key);
    const command = commandOf(key, measures);
    const attempt = async (how = {}): Promise<CheckResult> => {
      const check = { command: key, program: { ...shellCheck(command), ...how }, measure: measureOf(key, measures) };
      const result = await runCheck(check, { ...bench, subfolder: "checks", timeoutMs, testReports });
      if (!result) throw new Cancelled();
      return result;
    };
    const result = await attempt();
    if (confinesChecks(settings) && !(await findings.passes("checks", () => refuseConfinedFailure(result, attempt))))
      continue;
    const missing = result.exitCode === NOT_FOUND ? missingProgram(command, bench.cwd, bench.supervisor.env) : null;
    // A path may name something that the agent has yet to build.
    report(findings, settings, result, missing?.includes("/") ? null : missing);
  }
}

function adviseOnNone(findings: Findings, { checks }: Settings): void {
  const [cause, fix] = checks
    ? ["Checks are turned off", "Leave out --no-checks, or name a check with --check CMD."]
    : [
        "No check was found",
        "Name one with --check CMD, or make it the first task to add tests: Ralph then finds them.",
      ];
  findings.add("checks", "advice", `${cause}, so work that has no check of its own will be unverified.`, fix);
}

function report(
  findings: Findings,
  { checkTimeoutMs, onFail }: Settings,
  result: CheckResult,
  missing: string | null,
): void {
  const name = code(oneLine(result.command, 200));
  if (result.passed) {
    findings.add("checks", "ok", `${name} passes, in ${duration(result.ms)}.`);
  } else if (result.timedOut) {
    const fix = "If it watches or waits, make it run once. If it is only slow, raise --check-timeout.";
    findings.add("checks", "problem", `${name} did not end within ${duration(checkTimeoutMs)}.`, fix);
  } else if (missing) {
    const fix = "Install it, or name another check with --check CMD.";
    findings.add("checks", "problem", `${name} cannot run: ${missing} was not found.`, fix);
  } else {
    const fix =
      onFail === "stop"
        ? "Mend it first, or leave out --on-fail stop: that ends the run after any iteration that leaves it red."
        : "If the run is meant to make it pass, go ahead. If not, mend it first: no run completes until it passes.";
    findings.add("checks", "advice", [`${name} fails already.`, ...evidence(result)].join("\n"), fix);
  }
}

function evidence({ tests: { failed }, excerpt }: CheckResult): string[] {
  if (failed.length > 0) return [oneLine(`${count(failed.length, "failing test")}: ${some(failed, 3)}`, 300)];
  const lines = excerpt.split("\n").filter((line) => line.trim() !== "");
  return lines.slice(-EXCERPT_LINES).map((line) => clip(line, 200));
}
