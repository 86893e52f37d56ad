import type { Task } from "../../core/tasks.ts";

/** `depends` and `mentions` hold names as written. A mention, from the title, may name something that is no task. */
export interface Fields extends Pick<Task, "check" | "files" | "model" | "testsMayChange" | "humanGate"> {
  depends: string[];
  mentions: string[];
}

const FIELD = /^[*_]*(depends(?: on)?|check|files|model|tests|gate)[*_]*\s*[:：](?:\*\*|__)?\s*(.*)$/i;
const NOTHING = /^(?:none|nothing|n\/a|[-–—])?\.?$/i;

export function readFields(title: string, items: string[]): Fields {
  const found = items.flatMap((item) => {
    const [, name, value] = FIELD.exec(item) ?? [];
    return name && value && !NOTHING.test(value) ? [{ name: name.toLowerCase().replace(" on", ""), value }] : [];
  });
  const values = (name: string): string[] => found.filter((field) => field.name === name).map(({ value }) => value);
  const checks = values("check").map(command);
  return {
    depends: values("depends"),
    mentions: [...title.matchAll(/\(depends on:? ([^()]*)\)/gi)].map((match) => match[1] ?? ""),
    check: checks.length > 1 ? checks.map((check) => `(${check})`).join(" && ") : (checks[0] ?? null),
    files: values("files").flatMap((value) => value.split(/,(?![^{]*\})/).flatMap((glob) => unquote(glob) || [])),
    model: values("model").map(unquote)[0] ?? null,
    testsMayChange: values("tests").some((value) => /^may change\b/i.test(unquote(value))),
    humanGate: values("gate").some((value) => /^human\b/i.test(unquote(value))),
  };
}

/** When the value opens with a code span, that is the command, and the rest is a remark. */
function command(value: string): string {
  return /^(`+)(.+?)\1(?!`)/.exec(value)?.[2]?.trim() ?? value;
}

export function unquote(text: string): string {
  return text.trim().replace(/^[`*"']+(?=[^/.*])(.*?[^/*])[`*"']+$|^`(.*)`$/, "$1$2");
}
