// The run treats a user's source as a tracker, so the source gets the same mirror, outbox and lanes.

import { once } from "node:events";
import * as z from "zod";
import { describeThrown, UsageError } from "../../core/errors.ts";
import { oneLine, sentence } from "../../core/text.ts";
import type { Custom } from "../../engine/session/session.ts";
import { trackerChoice } from "../../services/trackers.ts";
import { Outage, type RetryPolicy } from "../../system/http/http.ts";
import { redactor } from "../../system/process/redact.ts";
import { type Issue, MOST_ISSUES, type Stage, type Tracker } from "../../tasks/trackers/tracker.ts";
import type { Task, TaskSource } from "./interfaces.ts";

const TIMEOUT_MS = 30_000;
const STAGES = { open: "open", "in-progress": "started", "in-review": "review", done: "closed" } as const;
const STATUSES = { open: "open", started: "in-progress", review: "in-review", closed: "done" } as const;

const TASKS = z.array(
  z.object({
    id: z.string().regex(/^[^\s\p{Cc}]{1,100}$/u, "an id is up to 100 characters, with no space"),
    title: z.string().trim().min(1),
    body: z.string().optional(),
    status: z.enum(Object.values(STATUSES)),
    dependsOn: z.array(z.string()).optional(),
  }),
) satisfies z.ZodType<Task[]>;

export function adaptSource(source: TaskSource, env: NodeJS.ProcessEnv): NonNullable<Custom["tracker"]> {
  return {
    choice: trackerChoice("custom", { project: source.name }),
    open: (retry) => sourceTracker(source, retry, redactor(env)),
  };
}

function sourceTracker(source: TaskSource, retry: RetryPolicy, redact: (text: string) => string): Tracker {
  const notes = new Map<string, string>();
  const describe = (what: string): string => sentence(`The task source "${source.name}" ${what}`);
  const refusal = (what: string, fix: string): UsageError => new UsageError(describe(what), fix);

  /** A call that does not return in time is abandoned, so that it can hold up neither the run nor a stop. */
  async function call<T>(method: string, work: (signal: AbortSignal) => T | Promise<T>): Promise<T> {
    // The run replaces this signal when it ends, so that its last updates are still sent.
    const { cutoff } = retry;
    const late = new AbortController();
    const giveUp = (): void => late.abort();
    const timer = setTimeout(giveUp, TIMEOUT_MS);
    cutoff.addEventListener("abort", giveUp);
    try {
      cutoff.throwIfAborted();
      const givenUp = once(late.signal, "abort").then(() => Promise.reject(late.signal.reason));
      return await Promise.race([givenUp, (async () => work(late.signal))()]);
    } catch (error) {
      if (late.signal.aborted || cutoff.aborted) throw new Outage(describe(`did not answer \`${method}\` in time`));
      const cause = oneLine(redact(describeThrown(error)), 300);
      throw refusal(`failed in \`${method}\`: ${cause}`, "Mend that, and try again.");
    } finally {
      clearTimeout(timer);
      cutoff.removeEventListener("abort", giveUp);
    }
  }

  async function listTasks(): Promise<Task[]> {
    const { data, error } = TASKS.safeParse(await call("list", (signal) => source.list(signal)));
    const fix = "Have `list` give an array of { id, title, status }, each with an id of its own.";
    if (!data) {
      const { path = [], message } = error.issues[0] ?? {};
      throw refusal(`gave a list that is not valid, at ${z.core.toDotPath(["tasks", ...path])}: ${message}`, fix);
    }
    const ids = new Set<string>();
    const duplicate = data.find(({ id }) => ids.size === ids.add(id).size);
    if (duplicate) throw refusal(`lists ${duplicate.id} twice`, fix);
    return data;
  }

  async function stageOf({ id }: Issue): Promise<Stage | null> {
    const task = (await listTasks()).find((each) => each.id === id);
    return task ? STAGES[task.status] : null;
  }

  async function store(issue: Issue, to: Stage): Promise<void> {
    const before = await stageOf(issue);
    if (before === null || before === "closed" || before === to) return;
    await call("update", (signal) => source.update(issue.id, STATUSES[to], signal));
    if (to === "open" || to === "started") return;
    // A source that does not store the status would have the same task done again and again.
    const after = await stageOf(issue);
    if (after === "open" || after === "started")
      throw refusal(`does not list ${issue.id} as ${STATUSES[to]} after its update`, "Make `update` store it.");
  }

  return {
    // A source has no token or filter to verify, and `list` reports any other fault.
    async verify() {},
    stageOf,

    async list() {
      const tasks = await listTasks();
      const done = new Set(tasks.filter(({ status }) => status === "done").map(({ id }) => id));
      const issues = tasks.flatMap(({ id, title, body = "", status, dependsOn = [] }): Issue[] => {
        const blockers = dependsOn.filter((other) => !done.has(other));
        return done.has(id) ? [] : [{ id, key: id, title, body, url: "", stage: STAGES[status], blockers }];
      });
      if (issues.length > MOST_ISSUES) throw refusal(`lists more than ${MOST_ISSUES} tasks to do`, "List fewer.");
      return { issues, notices: [] };
    },

    async move(issue, to) {
      const note = notes.get(issue.id);
      notes.delete(issue.id);
      await store(issue, to);
      if (note) await call("comment", (signal) => source.comment?.(issue.id, note, signal));
    },

    async reopen({ id }) {
      await call("update", (signal) => source.update(id, "open", signal));
      return true;
    },

    // A source cannot say which comments it has, so a comment is sent only after the next move has succeeded.
    async comment({ id }, text) {
      notes.set(id, text);
    },
  };
}
