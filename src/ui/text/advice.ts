import { liveRunId } from "../../store/lock.ts";
import { listRuns } from "../../system/home.ts";

/** Rewrites the commands in Ralph's own advice, such as an ending's `next`. Never pass it anyone else's text. */
export type FormatAdvice = (advice: string) => string;

const QUOTED_OR_COMMAND = /(?<= )(?:'[^']*'|\\')+|\bralph (?:(resume|logs|diff)|(tell|answer|approve|reject))\b/g;

/** A command that names no run acts on the live or the latest one, so advice about any other run must name it. */
export function adviceFormatFor(project: string, runId: string): FormatAdvice {
  const isDefault = (liveRunId(project) ?? listRuns(project).at(-1)) === runId;
  return (advice) => (isDefault ? advice : withRunId(runId, advice));
}

/** Adds the run's id to each command in the advice, and leaves quoted arguments alone. */
export function withRunId(runId: string, advice: string): string {
  return advice.replace(QUOTED_OR_COMMAND, (found, byArgument, byFlag) => {
    if (byArgument) return `${found} ${runId}`;
    return byFlag ? `${found} --run ${runId}` : found;
  });
}
