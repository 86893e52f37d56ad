import { UsageError } from "../core/errors.ts";
import { unproven } from "../core/proof.ts";
import { withoutHeldWork } from "../core/steering.ts";
import { approveNeed, sendApproval } from "../store/approvals.ts";
import { post } from "../store/mailbox.ts";
import { answer, reject, type SteeredRun, tell } from "../store/steer.ts";
import type { UserReply } from "./web/protocol.ts";

/** Posts what a user entered on the live screen or in the dashboard, and returns the confirmation to show. */
export function postReply(run: SteeredRun, reply: UserReply): string {
  switch (reply.kind) {
    case "pause":
      post(run.folder, { type: "pause-requested" });
      return "It pauses once no iteration is under way.";
    case "keep-going":
      post(run.folder, { type: "pause-withdrawn" });
      return "It does not pause.";
    case "tell":
      tell(run, reply.text);
      return "The next iteration will hear that.";
    case "answer":
      answer(run, reply.text, { iteration: reply.iteration });
      return "Answered.";
    case "approve":
      approveNeed(run, { iteration: reply.iteration });
      return "Approved.";
    case "reject":
      reject(run, reply.text, { iteration: reply.iteration });
      return "Rejected. The run undoes the work, and tells the agent why.";
    case "release":
      approveNeed(run, { task: reply.task });
      return "Released.";
    case "prove": {
      const claim = unproven(withoutHeldWork(run.state)).find(({ task }) => (task?.id ?? null) === reply.task);
      if (!claim)
        throw new UsageError(`${reply.task ?? "The prompt"} is not waiting for a proof.`, "See how it stands now.");
      sendApproval(run, { kind: "proof", task: claim.task });
      return "Approved.";
    }
  }
}
