import { basename } from "node:path";
import { describeAttention } from "../../core/attention.ts";
import { describeProof, describeSpend, describeTasks, headline, proofNotes, tallyProofs } from "../../core/describe.ts";
import type { EventOf, JournalEvent, Outcome, Wait } from "../../core/events.ts";
import { handOvers } from "../../core/hand-over.ts";
import { describeNeed, type Need, needKey, needsOf, replyCommand } from "../../core/needs.ts";
import { withoutTags } from "../../core/signals.ts";
import { type State, spent } from "../../core/state.ts";
import { withoutHeldWork } from "../../core/steering.ts";
import { type Task, taskLabel } from "../../core/tasks.ts";
import { collapse, count, duration, oneLine, sentence } from "../../core/text.ts";

/** A plain webhook and a command get this object as it is, so its fields are public. */
export interface Notification {
  type: "run-ended" | Need["kind"] | "task-blocked" | "long-wait" | "more";
  project: string;
  runId: string;
  at: number;
  title: string;
  text: string;
  /** The person should type this next. */
  next: string;
  task?: Pick<Task, "id" | "title">;
  outcome?: Outcome;
  verified?: boolean;
  until?: number;
}

type Item = Omit<Notification, "project" | "runId" | "at">;

const LONG_WAIT_MS = 5 * 60_000;
/** A plan may open with dozens of gates, which would run into a service's rate limit. */
const MOST_AT_ONCE = 5;
const MOST_PROOFS = 3;
const MOST_NOTES = 3;
const NEED_TITLES = { question: "A question", approval: "Work to approve", gate: "A task to release" };

/** Returns the notifications for an event, by comparing the state before it with the state after it. */
export function notificationsOf(before: State, event: JournalEvent, state: State): Notification[] {
  const project = oneLine(basename(state.input.root), 60);
  return itemsOf(before, event, state).map((item) => {
    return { ...item, title: `Ralph in ${project}: ${item.title}`, project, runId: state.runId, at: event.at };
  });
}

function itemsOf(before: State, event: JournalEvent, state: State): Item[] {
  if (event.type === "run-ended") return [ending(event, state)];
  if (event.type === "wait-started") return longWait(event, before);
  if (state.phase === "ended") return [];
  const items = [...newBlocks(before, state), ...newNeeds(before, state)];
  if (items.length <= MOST_AT_ONCE) return items;
  const text = `${items.length - MOST_AT_ONCE + 1} more tasks need you.`;
  return [...items.slice(0, MOST_AT_ONCE - 1), { type: "more", title: "More to see to", text, next: "ralph status" }];
}

function ending({ outcome, verified, reason, next }: EventOf<"run-ended">, state: State): Item {
  const tasks = state.tasks.length > 0 ? `Tasks: ${describeTasks(withoutHeldWork(state).tasks)}. ` : "";
  const notes = proofNotes(state);
  const { attention = [] } = state;
  const text = [
    reason,
    ...attention.slice(-MOST_NOTES).map((note) => `Attention, ${describeAttention(note)}`),
    ...(attention.length > MOST_NOTES ? [`Attention: ${attention.length - MOST_NOTES} more, in ralph status.`] : []),
    `${tasks}Spent: ${count(state.iterations, "iteration")}, ${describeSpend(spent(state))}.`,
    ...(notes.length > MOST_PROOFS ? [`Proof: ${tallyProofs(notes)}.`] : []),
    // The texts stay whole, since a secret that is cut short could no longer be recognised and removed.
    ...notes.slice(0, MOST_PROOFS).map((note) => collapse(`${note.label} is ${describeProof(note, String)}`)),
  ].join("\n");
  return { type: "run-ended", title: headline(state, outcome), text, next, outcome, verified };
}

/** A usage limit or an outage is announced, for the first lane that meets it. The user asked for any other wait. */
function longWait(event: EventOf<"wait-started">, before: State): Item[] {
  const isLong = (wait: Wait | null): boolean =>
    (wait?.cause === "usage-limit" || wait?.cause === "back-off") && wait.until - event.at >= LONG_WAIT_MS;
  if (!isLong(event) || [before, ...Object.values(before.lanes)].some(({ wait }) => isLong(wait))) return [];
  const isOutage = event.cause === "back-off";
  const cause = isOutage
    ? `The agent's calls keep failing: ${sentence(event.reason ?? "")}`
    : "The agent is at its usage limit.";
  const { until, at } = event;
  return [
    {
      type: "long-wait",
      title: isOutage ? "Waiting out an outage" : "Waiting for a usage limit",
      text: `${cause} The run goes on by itself in ${duration(until - at)}.`,
      next: "nothing, or ralph resume --agent AGENT to go on with another",
      until,
    },
  ];
}

function newNeeds(before: State, state: State): Item[] {
  const known = new Set(needsOf(before).map(needKey));
  const needs = needsOf(state);
  return needs
    .filter((need) => !known.has(needKey(need)))
    .map((need) => ({
      type: need.kind,
      title: NEED_TITLES[need.kind],
      text: describeNeed(need),
      next: replyCommand(need, needs),
      ...(need.task && { task: { id: need.task.id, title: need.task.title } }),
    }));
}

function newBlocks(before: State, state: State): Item[] {
  const known = new Set(handOvers(before).map(({ task }) => task.id));
  return handOvers(state)
    .filter(({ task }) => !known.has(task.id))
    .map(({ task, reason, retry }) => ({
      type: "task-blocked",
      title: "A task is blocked",
      text: `${oneLine(taskLabel(task), 100)}\n${withoutTags(reason)}`,
      next: `ralph status, for the hand-over; once the run has ended, ${retry}`,
      task: { id: task.id, title: task.title },
    }));
}
