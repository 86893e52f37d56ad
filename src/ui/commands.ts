// The commands in Ralph's own advice, such as an ending's `next`. Never give these an agent's or a person's words.

import { liveRunId } from "../store/lock.ts";
import { listRuns } from "../system/home.ts";

const QUOTED_OR_COMMAND = /(?<= )(?:'[^']*'|\\')+|\bralph (?:(resume|logs|diff)|(tell|answer|approve|reject))\b/g;

/** A command that names no run takes this one. */
export function isLatestRun(project: string, runId: string): boolean {
  return (liveRunId(project) ?? listRuns(project).at(-1)) === runId;
}

/** Makes each command name the run. What a command has in quotes is left alone. */
export function aimedAt(runId: string, advice: string): string {
  return advice.replace(QUOTED_OR_COMMAND, (found, byArgument, byFlag) => {
    if (byArgument) return `${found} ${runId}`;
    return byFlag ? `${found} --run ${runId}` : found;
  });
}
