// `ralph approve` settles whatever waits for a person's yes. This file finds what the person means, and posts it.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { isUndelivered } from "../core/endings.ts";
import { UsageError } from "../core/errors.ts";
import { isFinished } from "../core/events.ts";
import { type Need, needsOf } from "../core/needs.ts";
import { needsProof, proofsOf, unproven } from "../core/proof.ts";
import { restorableWork } from "../core/refused-work.ts";
import { required, type State } from "../core/state.ts";
import { byId, isOpen, type TrackedTask } from "../core/tasks.ts";
import { count, shellQuote, some } from "../core/text.ts";
import { isInDoubt } from "../core/verified.ts";
import { post } from "./mailbox.ts";
import type { NeedSelector, SteeredRun } from "./steer.ts";

/** A `proof` is given to finished work. With no task, it is for the prompt and for the run as a whole. */
export type Approval =
  | Exclude<Need, { kind: "question" }>
  | { kind: "proof"; task: TrackedTask | null }
  | { kind: "refused"; task: TrackedTask | null; iteration: number };

/** Returns what there is to approve of the named tasks, or else the one thing that waits. */
export function findApprovals(state: State, ids: string[]): Approval[] {
  const unique = [...new Map(ids.map((id) => [id.toLowerCase(), id])).values()];
  return unique.length > 0 ? unique.map((id) => named(state, id)) : [unnamed(state)];
}

/** Approves held work, or releases a gate. It gives no other proof, since the view that asks may be out of date. */
export function approveNeed(run: SteeredRun, { task, iteration }: NeedSelector): void {
  const isMeant = (each: Approval): boolean =>
    each.kind === "approval" ? each.iteration === iteration : each.kind === "gate" && each.task.id === task;
  const approval = waiting(run.state, { early: true }).find(isMeant);
  if (!approval) throw nothingWaits(run.state, task);
  sendApproval(run, approval);
}

export function sendApproval({ folder }: SteeredRun, approval: Approval): void {
  if (approval.kind === "gate") post(folder, { type: "task-released", task: approval.task.id });
  else if (approval.kind === "approval") post(folder, { type: "person-approved", iteration: approval.iteration });
  else if (approval.kind === "refused")
    post(folder, { type: "task-approved", task: approval.task?.id ?? null, refusedIn: approval.iteration });
  else {
    // The run that closed the task is the one that has its issue to update.
    const earlier = approval.task?.closed?.runId;
    const folders = [folder, ...(earlier ? [join(dirname(folder), earlier)] : [])].filter(existsSync);
    for (const each of folders) post(each, { type: "task-approved", task: approval.task?.id ?? null });
  }
}

/** Returns the held work and the gates. A task that is named may be released `early`, before its turn. */
function waiting(state: State, { early = false } = {}): Approval[] {
  const needs = needsOf(state).filter((need) => need.kind !== "question");
  if (!early) return needs;
  const gated = state.tasks.filter((task) => isOpen(task) && task.humanGate);
  return [
    ...needs.filter(({ kind }) => kind === "approval"),
    ...gated.map((task): Approval => ({ kind: "gate", task })),
  ];
}

function named(state: State, id: string): Approval {
  const closed = needsProof(state) ? proofsOf(state).map(({ task }): Approval => ({ kind: "proof", task })) : [];
  const all = [...waiting(state, { early: true }), ...closed, ...refused(state)];
  const approval =
    all.find(({ task }) => task?.id === id) ?? all.find(({ task }) => task?.id.toLowerCase() === id.toLowerCase());
  if (!approval) throw nothingWaits(state, id);
  return approval;
}

/** Finished work counts only once the run is over, so that typing the command twice cannot prove a task by accident. */
function unnamed(state: State): Approval {
  const { ending } = state;
  const needs = waiting(state);
  const isOver = isFinished(ending?.outcome) || isUndelivered(ending);
  const all = needs.length > 0 || !ending ? needs : isOver ? lackingProof(state) : refused(state);
  // Held work comes first, and what has no task cannot be named.
  const first = all.find(({ kind, task }) => kind === "approval" || !task);
  const [only, ...others] = all;
  if (!only) throw nothingWaits(state);
  if (first || others.length === 0) return first ?? only;
  throw new UsageError(`${count(all.length, "task")} wait for you.`, choose(all));
}

function refused(state: State): Approval[] {
  const tasks = byId(state.tasks);
  return restorableWork(state).map(({ task, iteration }) => {
    return { kind: "refused", task: task === null ? null : required(tasks.get(task), "such task"), iteration };
  });
}

function lackingProof(state: State): Approval[] {
  const tasks = unproven(state).map(({ task }) => task);
  const isWholeRun = tasks.length === 0 && needsProof(state) && isInDoubt(state);
  return (isWholeRun ? [null] : tasks).map((task) => ({ kind: "proof", task }));
}

function nothingWaits(state: State, id?: string): UsageError {
  const all = [...waiting(state, { early: id !== undefined }), ...lackingProof(state), ...refused(state)];
  if (id === undefined && all.some(({ task }) => task))
    return new UsageError("No work is held, so Ralph cannot tell which task you mean to approve.", choose(all));
  return new UsageError(`Nothing waits for approval${id === undefined ? "" : ` on ${id}`}.`, choose(all));
}

function choose(approvals: Approval[]): string {
  const ids = [...new Set(approvals.flatMap(({ task }) => task?.id ?? []))];
  return ids[0] ? `Name one of ${some(ids)}, as in: ralph approve ${shellQuote(ids[0])}` : "See `ralph status`.";
}
