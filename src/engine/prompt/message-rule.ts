import { code, paragraphs, quoted } from "../../core/markdown.ts";
import { defused } from "../../core/signals.ts";
import type { Brief } from "./section.ts";

/** Once a git hook has refused a commit's message, every later prompt of the run says what the hook wants. */
export function messageRuleSection({ state: { messageRule: rule, recent } }: Brief): string {
  if (!rule) return "";
  const wasRefused = recent.at(-1)?.assessment?.evidence.messageRule !== undefined;
  return paragraphs(
    "## The commit message",
    `A git hook checks commit messages, so give one that it accepts in \`<commit>\`.${rule.passed ? ` It accepted ${code(defused(rule.passed))}.` : ""}`,
    rule.complaint && `Of one that it refused, it said:\n${quoted(defused(rule.complaint))}`,
    wasRefused &&
      "Only the message was wrong with the last attempt, so change no file, and give the same signal again. If the hook wants a sign-off, tick the task and commit it all yourself.",
  );
}
