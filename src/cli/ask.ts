import { isCancel, log, select, text } from "@clack/prompts";
import { describeNeed, type Need, needsOf } from "../core/needs.ts";
import { inert } from "../core/text.ts";
import { answer, approve, checkedText, reject, type Steered } from "../journal/steer.ts";
import type { Asked } from "../run/session.ts";
import { Git } from "../workspace/git.ts";

const LATER = { value: "later", label: "Later", hint: "ends the run; `ralph resume` goes on" } as const;

/** Puts the run's needs to the person at the terminal, until one is settled. `signal` withdraws the question. */
export async function ask(run: Steered, signal: AbortSignal): Promise<Asked> {
  for (const need of needsOf(run.state)) {
    log.warn(inert(describeNeed(need)));
    const asked = await (need.kind === "question" ? askQuestion(run, need, signal) : askApproval(run, need, signal));
    if (asked !== "later") return asked;
  }
  return "later";
}

async function askQuestion(run: Steered, need: Need & { kind: "question" }, signal: AbortSignal): Promise<Asked> {
  const reply = await text({
    message: "Your answer",
    placeholder: "or just Enter, to leave it for later",
    validate: (typed) => (typed?.trim() ? fault(typed) : undefined),
    signal,
  });
  if (isCancel(reply)) return "cancelled";
  if (!reply?.trim()) return "later";
  answer(run, reply, { iteration: need.iteration });
  return "replied";
}

async function askApproval(run: Steered, need: Need, signal: AbortSignal): Promise<Asked> {
  const { held, input } = run.state;
  const isWork = need.kind === "approval" && held !== null;
  if (isWork) {
    const stat = ["-c", "core.quotePath=false", "diff-tree", "-r", "--stat=72,50,15"];
    const changes = await new Git(input.root, process.env).ask([...stat, held.before.files.tree, held.after.tree]);
    log.message(
      inert(`${changes || "No file changed."}\nIn another terminal, \`ralph diff ${held.iteration}\` shows it all.`),
    );
  }
  const choice = await select({
    message: isWork ? "Keep this work?" : "Start this task?",
    options: [
      { value: "approve", label: "Approve" },
      ...(isWork ? [{ value: "reject", label: "Reject", hint: "undoes it, and tells the agent why" }] : []),
      LATER,
    ],
    signal,
  });
  if (isCancel(choice)) return "cancelled";
  if (choice === "later") return "later";
  if (choice === "approve") {
    approve(run, isWork ? { iteration: held.iteration } : { task: need.task?.id });
    return "replied";
  }
  const reason = await text({ message: "What is wrong with it?", validate: (typed) => fault(typed ?? ""), signal });
  if (isCancel(reason)) return "cancelled";
  reject(run, reason);
  return "replied";
}

function fault(typed: string): Error | undefined {
  try {
    checkedText(typed);
    return undefined;
  } catch (error) {
    return error as Error;
  }
}
