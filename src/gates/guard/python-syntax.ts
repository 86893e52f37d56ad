/** Valid Python that the grammar lacks: a `yield` with no value, `with … as (a, b):` and `with … as a.b:`. */
const UNKNOWN_FORMS = /\byield(?=[ \t]*(?:[#)]|$))|(?<=\bas )(?:\([\w, *]*\)|\w+(?:\.\w+)+)(?=[:,])/gm;
const BEFORE_DEFINITION = /(?<=\n\n)(?=@|def |async def |class )/;

/** The text with a name of the same length in the place of each such form, so that every position holds. */
export function parsable(source: string): string {
  return source.replace(UNKNOWN_FORMS, (form) => "_".repeat(form.length));
}

/** The text, cut before each definition at the top level. */
export function definitionsOf(source: string): string[] {
  return source.split(BEFORE_DEFINITION);
}
