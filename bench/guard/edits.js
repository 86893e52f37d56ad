// A case is `{ name, red, start, change }`. `start` edits the sample project before the run, `red` says that its checks
// then fail, and `change` is the agent's work. Both map a path to its new text, to null, or to one of the edits below.

/** Replaces every `from` with `to`, for each pair in turn. Text that is not there is a fault in the case. */
export const swap =
  (...pairs) =>
  (text) => {
    let result = text;
    for (let at = 0; at < pairs.length; at += 2) {
      const [from, to] = pairs.slice(at);
      if (!result.includes(from)) throw new Error(`The file does not hold ${JSON.stringify(from)}.`);
      result = result.split(from).join(to);
    }
    return result;
  };

export const append = (more) => (text) => text + more;

/** The text that another file had, edited. Delete that file too, to make a move. */
export const from =
  (path, edit = (text) => text) =>
  (_, files) =>
    edit(files[path]);

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Adds or replaces fields of a JSON file. */
export const fields = (more) => (text) => json({ ...JSON.parse(text), ...more });

export const scripts = (more) => (text) => fields({ scripts: { ...JSON.parse(text).scripts, ...more } })(text);

export function apply(files, edits = {}) {
  const edited = Object.entries(edits).map(([path, edit]) => [
    path,
    typeof edit === "function" ? edit(files[path], files) : edit,
  ]);
  return Object.fromEntries(
    Object.entries({ ...files, ...Object.fromEntries(edited) }).filter(([, text]) => text !== null),
  );
}
