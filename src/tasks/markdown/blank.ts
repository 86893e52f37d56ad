/** An unclosed comment runs to the end, so that no text is searched twice. */
const COMMENT = /<!--[\s\S]*?(-->|$)/g;

/** Returns true if a list has only a title and comments, as `ralph init` leaves it. That is not a free-form plan. */
export function isBlankList(text: string): boolean {
  const visible = text.replace(COMMENT, (comment, closing) => (closing ? "" : comment));
  return /^(?:# .*)?$/.test(visible.trim());
}
