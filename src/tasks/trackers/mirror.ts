import { fenced } from "../../core/markdown.ts";
import { byId, type TaskStatus } from "../../core/tasks.ts";
import { oneLine } from "../../core/text.ts";
import { readRecord, replaceFile } from "../../system/files/record.ts";
import type { ListedTask, Plan, TaskSource } from "../source.ts";
import type { Issue } from "./tracker.ts";

export interface MirroredIssue extends Issue {
  status: TaskStatus;
}

/**
 * The mirror is a run's copy of a tracker's issues, with its own marks. An iteration reads and writes only the mirror,
 * so it needs no network, and nothing that happens on the tracker meanwhile can pass for the agent's claim.
 */
export class Mirror implements TaskSource {
  readonly #file: string;

  constructor(file: string) {
    this.#file = file;
  }

  get issues(): MirroredIssue[] {
    return readRecord(this.#file) ?? [];
  }

  set issues(issues: MirroredIssue[]) {
    replaceFile(this.#file, JSON.stringify(issues));
  }

  read: TaskSource["read"] = async (_known, backup) =>
    planOf(backup === undefined ? this.issues : JSON.parse(backup || "[]"));

  write: TaskSource["write"] = async (wanted) => {
    const tasks = byId(wanted);
    this.issues = this.issues.map((issue) => ({ ...issue, status: tasks.get(issue.id)?.status ?? issue.status }));
  };

  recover: TaskSource["recover"] = async (backup) => replaceFile(this.#file, backup);
}

/** The content is the ids alone, because no iteration can change an issue's text. */
export function planOf(issues: MirroredIssue[], notices: string[] = []): Plan {
  const content = issues
    .map(({ id }) => id)
    .sort()
    .join(" ");
  return { tasks: issues.map(toTask), notices, content, backup: JSON.stringify(issues) };
}

/** No field, such as a check, is read from an issue, as anyone may have written it. The fence sets its text apart. */
function toTask({ id, title, body, url, status, blockers }: MirroredIssue): ListedTask {
  return {
    id,
    title: oneLine(title, 256),
    status,
    dependsOn: blockers,
    check: null,
    files: [],
    model: null,
    testsMayChange: false,
    humanGate: false,
    text: fenced(`${id} ${title}\n${url}\n\n${body.replaceAll("\r\n", "\n")}`.trim()),
    section: null,
    line: 0,
    unknownDependencies: [],
  };
}
