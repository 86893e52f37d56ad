/** An unclosed comment runs to the end, so that no text is searched twice. */
const COMMENT = /<!--[\s\S]*?(-->|$)/g;

/** Nothing but a title and comments, as `ralph init` leaves a list. Unlike prose, that is no free-form plan. */
export function isBlankList(text: string): boolean {
  const visible = text.replace(COMMENT, (comment, closing) => (closing ? "" : comment));
  return /^(?:# .*)?$/.test(visible.trim());
}
