/** An unclosed comment runs to the end, so that no text is searched twice. */
const COMMENT = /<!--[\s\S]*?(-->|$)/g;

/** Whether a list has only a title and comments, as `ralph init` leaves it. Such a list is not a free-form plan. */
export function isBlankList(text: string): boolean {
  const visible = text.replace(COMMENT, (comment, closing) => (closing ? "" : comment));
  return /^(?:# .*)?$/.test(visible.trim());
}
