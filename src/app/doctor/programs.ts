import type { Configured } from "../../engine/session/setup.ts";
import { desktopProgram } from "../../services/notify/payloads.ts";
import { missingProgram, which } from "../../system/process/which.ts";
import type { Findings } from "./findings.ts";

const FIX = "Install it, or correct the command.";

/** Looks up the programs of the hooks and the notifications. It runs none of them, since they may do anything. */
export function reportPrograms(findings: Findings, { cwd, choices, settings, git: { env } }: Configured): void {
  for (const [name, command] of Object.entries(settings.hooks)) {
    const missing = command && missingProgram(command, cwd, env);
    if (!missing) continue;
    const cause = `The ${name} hook's program ${missing} was not found`;
    if (name === "before-iteration") findings.add("run", "problem", `${cause}, so a run would end at once.`, FIX);
    else findings.add("run", "advice", `${cause}.`, FIX);
  }

  const desktop = desktopProgram(process.platform);
  for (const { target, secret } of choices.notify ?? []) {
    if (target.kind === "desktop" && !which(desktop, env)) {
      const text = `${desktop} was not found, so the desktop would show no notification.`;
      findings.add("run", "advice", text, "Install it, or name another target with --notify.");
    }
    const missing = target.kind === "cmd" && secret && missingProgram(secret, cwd, env);
    if (missing) findings.add("run", "advice", `The notification's program ${missing} was not found.`, FIX);
  }
}
