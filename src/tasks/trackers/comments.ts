import { createHash } from "node:crypto";
import { code, fenced, paragraphs } from "../../core/markdown.ts";
import { clip, shellQuote } from "../../core/text.ts";
import type { HeldWork, Update } from "./outbox.ts";

type Comment = NonNullable<Update["comment"]>;

/** A comment may have 65,536 characters, and each of the two fences can be as long as the quoted text. */
const LONGEST_QUOTE = 20_000;

/** Ralph posts these comments. The agent's words are in a fence, where no mention, link or HTML takes effect. */
export const comments = {
  done({ to, runId, at, message, empty }: HeldWork, commit: string | null): Comment {
    const opening = empty
      ? "The agent says that this is done, and changed no file. Close it if you agree."
      : `Done in commit ${commit}.${to === "review" ? " This issue closes when the pull request is merged." : ""}`;
    return stamped(paragraphs(opening, said(message)), runId, [runId, at]);
  },

  unproven({ issue, runId, at, message, empty, lacking = "" }: HeldWork, commit: string | null): Comment {
    const text = paragraphs(
      `The agent says that this is done${empty ? ", and changed no file" : ` in commit ${commit}`}. That is unproven, so the issue stays in review:`,
      quoted(lacking),
      said(message),
      `If it is done, close the issue, or type ${code(`ralph approve ${shellQuote(issue.id)} --run ${runId}`)} and then ${code(`ralph resume ${runId}`)}.`,
    );
    return stamped(text, runId, [runId, at, "unproven"]);
  },

  /** The stamp depends only on the reason, so that the same reason is posted once, however many runs meet it. */
  blocked: (runId: string, reason: string): Comment =>
    stamped(paragraphs("Ralph could not finish this.", quoted(reason)), runId, [reason]),

  rolledBack: (runId: string, at: number): Comment =>
    stamped("The work on this was rolled back, so it is open again.", runId, [runId, "rollback", at]),
};

function said(message: string): string {
  return message && paragraphs("The agent said:", quoted(message));
}

function quoted(text: string): string {
  return fenced(clip(text, LONGEST_QUOTE));
}

/** The stamp is visible letters and digits, since some trackers rewrite Markdown and have no hidden comments. */
function stamped(text: string, runId: string, identity: unknown[]): Comment {
  const stamp = `n${createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 11)}`;
  return { text: paragraphs(text, `Ralph, run ${runId}, note ${stamp}`), stamp };
}
