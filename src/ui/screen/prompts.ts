// What the screen asks at its foot. Whatever cannot be taken back needs a word and Enter, so no stray key does it.
import { UsageError } from "../../core/errors.ts";
import type { Need } from "../../core/needs.ts";
import { answer, approve, reject, type SteeredRun, tell } from "../../store/steer.ts";

export interface Prompt {
  label: string;
  need?: Need;
  /** Returns the next prompt, or what to say now that it is done. */
  submit(text: string, run: SteeredRun): Prompt | string;
}

export const tellPrompt: Prompt = {
  label: "Tell the next iteration",
  submit(text, run) {
    tell(run, text);
    return "The next iteration will hear that.";
  },
};

export function cancelPrompt(cancel: () => void): Prompt {
  return {
    label: "Cancel the run? Type yes or no",
    submit(text) {
      if (isYes(text)) cancel();
      return "";
    },
  };
}

export function replyPrompt(need: Need): Prompt {
  const prompt = (label: string, submit: Prompt["submit"]): Prompt => ({ label, need, submit });
  if (need.kind === "gate") {
    return prompt("Start this task? Type yes or no", (text, run) => {
      if (!isYes(text)) return "It goes on waiting.";
      approve(run, { task: need.task.id });
      return "Released.";
    });
  }
  const about = { iteration: need.iteration };
  if (need.kind === "question") {
    return prompt("Your answer", (text, run) => {
      answer(run, text, about);
      return "Answered.";
    });
  }
  const why = prompt("What is wrong with it?", (text, run) => {
    reject(run, text, about);
    return "Rejected. The run undoes it, and tells the agent why.";
  });
  return prompt(`Keep this work (ralph diff ${need.iteration})? Type yes or no`, (text, run) => {
    if (!isYes(text)) return why;
    approve(run, about);
    return "Approved.";
  });
}

function isYes(text: string): boolean {
  if (!/^(?:y|yes|n|no)$/i.test(text.trim())) throw new UsageError("That is neither yes nor no.", "Type one of them.");
  return /^y/i.test(text.trim());
}
