import { UsageError } from "../../core/errors.ts";
import { post } from "../../store/mailbox.ts";
import { print } from "../../ui/text/terminal.ts";
import { currentRun } from "./project.ts";
import { withClient } from "./temporal-sync.ts";

export default async function pause(): Promise<void> {
  const run = await currentRun();
  const { folder, holder, state } = run;
  if (!holder)
    throw new UsageError(`Run ${state.runId} is not live.`, "There is nothing to pause. See `ralph status`.");
  if (state.phase !== "paused") {
    post(folder, { type: "pause-requested" });
    if (state.input.temporal) await withClient(run, (client) => client.postMail());
  }
  const when =
    state.phase === "paused"
      ? "is paused"
      : state.current
        ? `will pause after iteration ${state.current.number}`
        : "is pausing";
  const resume = state.agent.conversation ? "/ralph-resume in Claude Code, or ralph resume here" : "ralph resume";
  print([`Run ${state.runId} ${when}. To go on: ${resume}`]);
}
