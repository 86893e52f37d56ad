import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { runBranch } from "../../core/run-branch.ts";
import { findSignsFile } from "../../engine/settings/input.ts";
import { liveRunId, ON_TEMPORAL } from "../../store/lock.ts";
import { tryLoadRun } from "../../store/runs.ts";
import { checkedText } from "../../store/steer.ts";
import { readTextFile } from "../../system/files/text-file.ts";
import { listRuns } from "../../system/home.ts";
import { print } from "../../ui/text/terminal.ts";
import type { Invocation } from "./program.ts";
import { currentProject, refuseOwnAgent } from "./project.ts";

export default async function sign({ args }: Invocation): Promise<void> {
  const text = checkedText(args.join(" "));
  const { project } = await currentProject();
  refuseOwnAgent(project, "add a sign");
  addSign(project, text);
}

export function addSign(project: string, text: string): void {
  const lines = text.trim().split(/\r?\n/);
  const folder = signsFolder(project);
  const found = findSignsFile(folder);
  const name = found ?? "SIGNS.md";
  const before = found ? readTextFile(join(folder, name), name) : "";

  const newline = before.includes("\r\n") ? "\r\n" : "\n";
  const item = `- ${lines.join(`${newline}  `)}${newline}`;
  const whole = before.endsWith("\n") ? before : before + newline;
  if (`\n${whole}`.includes(`\n${item}`)) {
    print([`${name} has that sign already.`]);
    return;
  }
  appendFileSync(join(folder, name), (before === "" ? "# Signs\n\n" : whole.slice(before.length)) + item);
  const latest = listRuns(project).at(-1);
  const onTemporal = latest && tryLoadRun(project, latest)?.holder === ON_TEMPORAL;
  const reach = onTemporal
    ? `Run ${latest} is on Temporal, and reads it once you push it to the branch ${runBranch(latest)}.`
    : "Every iteration from the next one on reads it.";
  print([`Added to ${join(folder, name)}. ${reach}`]);
}

/** A run reads its signs from the folder that it was started in. Between runs, a file in the working folder wins. */
function signsFolder(project: string): string {
  const live = liveRunId(project);
  const runId = live ?? (findSignsFile(process.cwd()) ? undefined : listRuns(project).at(-1));
  const folder = runId && tryLoadRun(project, runId)?.state.input.cwd;
  return folder && existsSync(folder) ? folder : process.cwd();
}
