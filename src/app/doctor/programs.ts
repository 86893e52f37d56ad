import type { ChosenTarget } from "../../core/notify-targets.ts";
import type { Settings } from "../../core/settings.ts";
import { desktopProgram } from "../../services/notify/payloads.ts";
import { missingProgram, which } from "../../system/process/which.ts";
import type { Findings } from "./findings.ts";

interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

const FIX = "Install it, or correct the command.";

/** A hook is looked up and not run, since it may do anything. */
export function examineHooks(findings: Findings, { hooks }: Settings, { cwd, env }: Place): void {
  for (const [name, command] of Object.entries(hooks)) {
    const missing = command && missingProgram(command, cwd, env);
    if (!missing) continue;
    const cause = `The ${name} hook's program ${missing} was not found`;
    if (name === "before-iteration") findings.add("run", "problem", `${cause}, so a run would end at once.`, FIX);
    else findings.add("run", "advice", `${cause}.`, FIX);
  }
}

export function examineTargets(findings: Findings, targets: ChosenTarget[], { cwd, env }: Place): void {
  const desktop = desktopProgram(process.platform);
  for (const { target, secret } of targets) {
    if (target.kind === "desktop" && !which(desktop, env)) {
      const text = `${desktop} was not found, so the desktop would show no notification.`;
      findings.add("run", "advice", text, "Install it, or name another target with --notify.");
    }
    const missing = target.kind === "cmd" && secret && missingProgram(secret, cwd, env);
    if (missing) findings.add("run", "advice", `The notification's program ${missing} was not found.`, FIX);
  }
}
