import { paragraphs } from "../../core/markdown.ts";
import type { PastIteration, State } from "../../core/state.ts";
import { oneLine } from "../../core/text.ts";

const MOST_RECENT = 4;
const SIGNAL = /<promise>[^<]*<\/promise>|<\/?(?:promise|question)>/g;

export function recentSection({ recent }: Pick<State, "recent">): string {
  const lines = recent.slice(-MOST_RECENT).map(({ number, assessment, reply }) => {
    const subject = assessment?.evidence.claims.subject;
    const said = oneLine((reply?.message ?? "").slice(-2000).replace(SIGNAL, ""), 130);
    return `- ${number}${subject ? ` (${subject})` : ""}: ${resultOf(assessment)}.${said && ` It said: "${said}"`}`;
  });
  return lines.length > 0 ? paragraphs("## Recent iterations", lines.join("\n")) : "";
}

function resultOf(assessment: PastIteration["assessment"]): string {
  if (!assessment) return "interrupted";
  const { block, refusals, closed, idle } = assessment.verdict;
  if (assessment.evidence.signals.question) return "asked the user a question";
  if (refusals.some(({ cause }) => cause === "person")) return "rejected by the user, and undone";
  if (block) return "blocked, and its work was set aside";
  if (refusals.length > 0) return "refused";
  if (closed.length > 0) return "done";
  return idle ? "nothing new" : "accepted";
}
