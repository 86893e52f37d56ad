import { basename, join, relative, resolve } from "node:path";
import type { Activity } from "../../core/events.ts";
import type { Input } from "../../core/settings.ts";
import { clip } from "../../core/text.ts";
import { CappedLog } from "../../system/process/log.ts";

const ACTIVITY_LENGTH = 10_000;
const ACTIVITY_BUDGET = 2 * 1024 * 1024;
const TAIL = { length: 10, everyMs: 250 };

/** `isTail` marks activity past the size limit. It is not logged, and suits only a view that keeps a fixed amount. */
type Show = (shown: { activity: Activity; isTail?: true }) => void;

/** Logs and shows what an agent does, up to a size limit. After that, it only shows the latest activity at intervals. */
export class ActivityLog {
  readonly #cutNotice: Activity;
  readonly #log: CappedLog;
  readonly #show: Show;
  readonly #tail: Activity[] = [];
  #budget = ACTIVITY_BUDGET;
  #timer: NodeJS.Timeout | undefined;

  constructor(folder: string, show: Show) {
    this.#cutNotice = { kind: "stderr", text: `[ralph: output cut here; see ${join(folder, "agent.log")}]` };
    this.#log = new CappedLog(join(folder, "activity.jsonl"));
    this.#show = show;
  }

  add(activity: Activity): void {
    if (this.#budget > 0) this.#keep(shorten(activity));
    if (this.#budget > 0) return;
    if (this.#tail.push(activity) > TAIL.length) this.#tail.shift();
    this.#timer ??= setTimeout(() => this.#showTail(), TAIL.everyMs);
  }

  close(): void {
    this.#showTail();
    this.#log.close();
  }

  #keep(activity: Activity): void {
    const line = JSON.stringify(activity);
    this.#budget -= line.length;
    const kept = this.#budget > 0 ? activity : this.#cutNotice;
    this.#log.write(kept === activity ? line : JSON.stringify(kept));
    this.#show({ activity: kept });
  }

  #showTail(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const activity of this.#tail.splice(0)) this.#show({ activity: shorten(activity), isTail: true });
  }
}

export function shorten(activity: Activity, redact = (text: string): string => text): Activity {
  if (activity.kind === "tool") return { ...activity, detail: clip(redact(activity.detail), ACTIVITY_LENGTH) };
  return { ...activity, text: clip(redact(activity.text), ACTIVITY_LENGTH) };
}

/** One of these patterns precedes a file's name in a shell command that writes the file. */
const WRITERS = [
  String.raw`>[>|]?\s*`,
  String.raw`\b(?:tee|rm|unlink|mv|truncate|patch|sponge|ed|git (?:checkout|restore))\s[^;&|\n]*?`,
  String.raw`\b(?:sed|perl|ruby|g?awk)\s(?:[^\n]*\s)?(?:-\w*i|--in-place)[^\n]*?`,
  String.raw`\b(?:cp|ln|install)\s[^;&|\n]*?[^-\s;&|]\S*\s+(?=\S+\s*(?:$|[;&|\n]))`,
  String.raw`\b(?:write|append|unlink|rm)\w*\(\s*`,
];
/** This pattern follows a file's name in a script that writes the file. */
const WRITTEN = String.raw`["']\s*(?:,\s*(?:mode=)?["'][wa]|\)\.(?:write|unlink))`;
const LONGEST_COMMAND = 20_000;

/** Returns those of `paths`, which are relative to the root, that a tool event shows being written. */
export function writtenBy(activity: Activity, paths: string[], { root, cwd }: Pick<Input, "root" | "cwd">): string[] {
  if (activity.kind !== "tool") return [];
  const edited = (activity.writes ?? []).map((path) => relative(root, resolve(cwd, path)));
  const command = activity.shell ? activity.detail.slice(0, LONGEST_COMMAND) : "";
  return paths.filter((path) => edited.includes(path) || commandWrites(command, basename(path)));
}

function commandWrites(command: string, name: string): boolean {
  if (!command.includes(name)) return false;
  const file = String.raw`(?<![\w.-])${name.replace(/\W/g, "\\$&")}(?![\w.-])`;
  return new RegExp(String.raw`(?:${WRITERS.join("|")})["']?(?:[^\s;&|]{0,300}/)?${file}|${file}${WRITTEN}`).test(
    command,
  );
}
