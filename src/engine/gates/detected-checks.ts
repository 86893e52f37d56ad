// Keeps the list of checks for a run that was not told which to use.
import { type CheckResult, describeLeftOut, type LeftOutCheck } from "../../core/checks.ts";
import { code } from "../../core/markdown.ts";
import { isAssessing } from "../../core/state.ts";
import { type DetectedCheck, detect, detectAtStart } from "../../gates/stacks/detect.ts";
import { lacking, lackingByResult } from "../../gates/stacks/missing-tools.ts";
import type { Run } from "../context.ts";

/** Returns the detected checks that can run, and records those that cannot. */
export function detectedChecks(run: Run): string[] {
  const { state, supervisor } = run;
  if (state.settings.checks) return without(run, [], []);
  const { commands, found } = wantedChecks(run);
  const leftOut = commands.flatMap((command) => {
    // Work that removes the tool of a running check has broken that check.
    if (isAssessing(state) && state.projectChecks.includes(command)) return [];
    const check = found.find((each) => each.command === command);
    const earlier = state.leftOutChecks?.find((each) => each.command === command);
    const staysOut = earlier && (earlier.wasTried || !check) && (isAssessing(state) || earlier.isWaived);
    return staysOut ? earlier : ((check && lacking(check, supervisor.env)) ?? []);
  });
  return without(run, commands, leftOut);
}

/** Takes out of a baseline's checks the new ones whose results show that their tools are missing. */
export function withoutUnrunnable(run: Run, commands: string[], results: CheckResult[]): string[] {
  const { settings, projectChecks, leftOutChecks = [] } = run.state;
  const suspects = results.filter(({ passed, command }) => !passed && !projectChecks.includes(command));
  if (settings.checks || suspects.length === 0) return commands;
  const wanted = wantedChecks(run);
  const unrunnable = suspects.flatMap((result) => {
    const check = wanted.found.find(({ command }) => command === result.command);
    return (wanted.commands.includes(result.command) && lackingByResult(result, check)) || [];
  });
  return without(run, commands, [...leftOutChecks, ...unrunnable]);
}

/** An agent can replace a check that the project gained, as by changing tools. It cannot just remove one. */
function wantedChecks({ state, cwd }: Run): { commands: string[]; found: DetectedCheck[] } {
  const { found } = state.origin ? detect(cwd) : detectAtStart(cwd);
  const checks = found.map(({ command }) => command).filter((command) => !state.settings.finalChecks.includes(command));
  const known = [...state.projectChecks, ...(state.leftOutChecks ?? []).map(({ command }) => command)];
  const mayDrop = !isAssessing(state) || checks.some((command) => !known.includes(command));
  return { commands: [...new Set([...(mayDrop ? [] : known), ...state.pinnedChecks, ...checks])], found };
}

function without(run: Run, commands: string[], now: LeftOutCheck[]): string[] {
  const before = run.state.leftOutChecks ?? [];
  const among = (list: LeftOutCheck[], wanted: string) => list.find(({ command }) => command === wanted);
  const added = now.filter(({ command }) => !among(before, command));
  const ended = before.filter(({ command }) => !among(now, command));
  const news = [
    ...added.map(describeLeftOut),
    ...ended.map(({ command }) => `${code(command)} is no longer left out.`),
  ];
  const leftOut = now.map((each) => among(before, each.command) ?? each);
  if (news.length > 0) run.record({ type: "notice", text: news.join("\n"), leftOut });
  return commands.filter((command) => !among(now, command));
}
