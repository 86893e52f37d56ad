// Ralph posts under the user's login, so only the stamp on a comment's last line says that the comment is Ralph's.
import type { Author, ReviewComment, ReviewThread } from "./forge.ts";

/** A quotation of a stamp does not match, because its line begins with `>`. */
const STAMP = /(?:^|\n)Ralph's (?:reply to comment (\S+)|note on \S+)\.$/;

export const stamps = {
  reply: (comment: string): string => `Ralph's reply to comment ${comment}.`,
  note: (subject: string): string => `Ralph's note on ${subject}.`,
};

export function isRalphs({ body }: ReviewComment): boolean {
  return STAMP.test(body.trimEnd());
}

/** A bot counts only if the user has named it, even if it may write. GitHub spells its login with or without `[bot]`. */
function isTrusted({ login, mayWrite, isBot }: Author, bots: string[]): boolean {
  const withSuffix = (name: string): string => `${name.toLowerCase().replace(/\[bot\]$/, "")}[bot]`;
  if (isBot) return bots.some((name) => withSuffix(name) === withSuffix(login));
  return mayWrite || bots.some((name) => name.toLowerCase() === login.toLowerCase());
}

/** A "quote reply" copies a comment line by line, each after a `>`. */
function withoutQuotations(body: string, lines: Set<string>): string {
  return body.replace(/^ *>.*/gm, (line) =>
    lines.has(unquoted(line)) ? "> (A stranger's words are left out.)" : line,
  );
}

function unquoted(line: string): string {
  return line.replace(/^[\s>]+/, "").trimEnd();
}

/** Returns the comment that a reply to the thread answers. */
export function lastRequest({ comments }: ReviewThread): ReviewComment | undefined {
  return comments.findLast((comment) => !isRalphs(comment));
}

/**
 * Returns the threads that wait for an answer, without the comments of strangers. A stamp names the comment that it
 * answers, so one that came while the agent worked is still unanswered, although Ralph's reply follows it.
 */
export function unansweredThreads(threads: ReviewThread[], bots: string[], answered: string[]): ReviewThread[] {
  const strangers = threads.flatMap(({ comments }) => comments.filter(({ author }) => !isTrusted(author, bots)));
  const theirLines = new Set(strangers.flatMap(({ body }) => body.split("\n").map(unquoted).filter(Boolean)));
  const trusted = threads.map((thread) => ({
    ...thread,
    comments: thread.comments
      .filter(({ author, body }) => body.trim() !== "" && isTrusted(author, bots))
      .map((comment) => ({ ...comment, body: withoutQuotations(comment.body, theirLines) })),
  }));
  const stamped = trusted.flatMap(({ comments }) =>
    comments.flatMap(({ body }) => STAMP.exec(body.trimEnd())?.[1] ?? []),
  );
  const done = new Set([...answered, ...stamped]);
  return trusted.filter((thread) => {
    const request = lastRequest(thread);
    return request && !thread.isResolved && !done.has(request.id);
  });
}
