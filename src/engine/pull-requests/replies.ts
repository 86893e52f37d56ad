// Ralph posts these texts on a pull request. The agent's words are in a fence, where no mention, link or HTML takes effect.
import { code, fenced, paragraphs } from "../../core/markdown.ts";
import type { FollowedPull, Problem } from "../../core/pull-requests.ts";
import { stamps } from "../../core/review-threads.ts";
import type { Forge } from "../../services/forge.ts";
import { forOthers } from "../../services/public-text.ts";
import { digest } from "../../system/digest.ts";
import { loadShapes } from "../../system/process/redact.ts";
import type { Run } from "../context.ts";

function quoted({ state, snapshots }: Run, text: string): string {
  return text && fenced(forOthers(text, state, snapshots.git.env));
}

/** Replies in each thread that a solution is for. The forge skips a reply whose stamp it has, so this is safe to repeat. */
export async function sendReplies(run: Run, forge: Forge, number: number, problem: Problem): Promise<void> {
  const { threads = [], solution } = problem;
  if (!solution || threads.length === 0) return;
  await loadShapes();
  const present = await forge.threads(number);
  const reasons = solution.disagreements.map((text) => /^(?:(?:thread )?#?(\d+)[:.]\s*)?(.*)$/is.exec(text) ?? []);
  for (const [at, { id, comment }] of threads.entries()) {
    const thread = present.find((each) => each.id === id);
    if (!thread) continue;
    // A reason that names no thread can only be meant for all of them.
    const [, , reason] =
      reasons.find(([, named]) => Number(named) === at + 1) ?? reasons.find(([, named]) => !named) ?? [];
    const isChanged = solution.commit !== null && reason === undefined;
    const said = quoted(run, reason ?? solution.message);
    const text = paragraphs(
      thread.kind !== "inline" && `In reply to ${thread.comments[0]?.url}`,
      isChanged ? `Addressed in commit ${solution.commit}.` : "The agent changed nothing for this.",
      said && paragraphs("It says:", said),
      stamps.reply(comment),
    );
    await forge.reply(number, thread, text, stamps.reply(comment));
  }
}

/** Says on the pull request that some problems are left to a person. It says so once for each head. */
export async function sayGivenUp(
  run: Run,
  forge: Forge,
  { opened, memory, published }: FollowedPull,
  { keys, reason }: { keys: string[]; reason: string },
): Promise<void> {
  if (!opened) return;
  const stamp = stamps.note(digest(JSON.stringify([published?.head, keys]), 12));
  const said = [...new Set(keys.flatMap((key) => memory.givenUp[key] || []))].map((text) => quoted(run, text));
  const text = paragraphs(
    "Ralph has stopped trying, and leaves this to a person:",
    quoted(run, reason),
    ...said,
    `To try again, type ${code(`ralph resume ${run.state.runId}`)}.`,
    stamp,
  );
  await forge.comment(opened.number, text, stamp);
}
