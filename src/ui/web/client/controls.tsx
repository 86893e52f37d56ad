import type { VNode } from "preact";
import type { Group, PendingNeed } from "../../report/model.ts";
import type { RunFeed } from "../protocol.ts";
import { ActionForm } from "./actions.tsx";

const CANCEL = "Stop this run, and everything that it started? You can resume it later.";

export function Controls({ offered, higherLimit }: Pick<RunFeed, "offered" | "higherLimit">): VNode {
  const resume = higherLimit ? `Resume with ${higherLimit}` : "Resume";
  return (
    <div class="controls wrap">
      {offered.includes("pause") && <ActionForm button="Pause" action={() => ({ kind: "pause" })} />}
      {offered.includes("keep-going") && <ActionForm button="Keep going" action={() => ({ kind: "keep-going" })} />}
      {offered.includes("resume") && (
        <ActionForm button={resume} class="main" action={() => ({ kind: "resume", higherLimit })} />
      )}
      {offered.includes("cancel") && (
        <ActionForm button="Cancel run" class="bad" question={CANCEL} action={() => ({ kind: "cancel" })} />
      )}
    </div>
  );
}

/** Held work is approved beside its diff, and so has no form here. */
export function Reply({ need: { kind, iteration, task } }: { need: PendingNeed }): VNode | null {
  if (kind === "gate" && task)
    return <ActionForm button="Release" class="main" action={() => ({ kind: "release", task: task.id })} />;
  if (kind !== "question" || iteration === null) return null;
  return (
    <ActionForm
      label="Your answer"
      button="Answer"
      class="main"
      action={(text) => ({ kind: "answer", iteration, text })}
    />
  );
}

/** Shows the buttons that judge a task's work. */
export function Review({ group, canRedo }: { group: Group; canRedo: boolean }): VNode | null {
  const { task, status, held, proof, attempts } = group;
  if (held !== null) return <HeldReview key={held} iteration={held} />;
  const attempt = attempts.at(-1) ?? null;
  const isUnproven = proof?.isProven === false && status !== "waiting";
  // A task that an earlier run left unproven has work, though it has no attempt in this run.
  const hasWork = attempt !== null || isUnproven;
  const isRedoable = canRedo && task !== null && hasWork && (status === "done" || status === "blocked");
  if (!isUnproven && !isRedoable) return null;
  return (
    <div class="review controls wrap">
      {isRedoable && (
        <ActionForm
          label="What to do differently"
          isOptional
          button="Redo"
          action={(text) => ({ kind: "redo", task, text, attempt })}
        />
      )}
      {isRedoable && status === "done" && (
        <ActionForm
          button="Reject"
          class="bad"
          question={`Take the work of ${task} out by a new commit, and reopen the task? The other tasks stay.`}
          action={() => ({ kind: "take-out", task, attempt })}
        />
      )}
      {isUnproven && <ActionForm button="Approve" class="main" action={() => ({ kind: "prove", task, attempt })} />}
    </div>
  );
}

function HeldReview({ iteration }: { iteration: number }): VNode {
  return (
    <div class="review controls wrap">
      <ActionForm
        label="Why it should be undone"
        button="Reject"
        class="bad"
        action={(text) => ({ kind: "reject", iteration, text })}
      />
      <ActionForm button="Approve" class="main" action={() => ({ kind: "approve", iteration })} />
    </div>
  );
}
