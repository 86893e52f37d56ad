import { describeSpend, describeTasks } from "../../core/describe.ts";
import type { Activity, Failure, Wait } from "../../core/events.ts";
import { isUnfinished } from "../../core/tasks.ts";
import { count, duration, oneLine, sentence } from "../../core/text.ts";
import type { Plan } from "../../tasks/source.ts";
import { describeCostCap, describeWithheld, warnings } from "../../ui/text/banner.ts";
import { describeActivity } from "../../ui/text/describe-event.ts";
import { MOST_LINES_OF_AGENT } from "../../ui/text/plain-view.ts";
import { describeSandbox } from "../../ui/text/sandbox.ts";
import { taskTable } from "../../ui/text/task-table.ts";
import { field, type Line, print, styled } from "../../ui/text/terminal.ts";
import { waitReason } from "../../ui/text/wait-reason.ts";
import type { PlanResult } from "./draft.ts";
import type { Planner } from "./planner.ts";
import type { PlanSetup } from "./setup.ts";

export function banner({ idea, replan, tasksFile, earlier, agent, settings, input, isCopy }: PlanSetup): Line[] {
  const { maxTokens, maxTimeMs, timeoutMs } = settings;
  const limits = [
    describeCostCap(settings, agent, false),
    maxTokens && count(maxTokens, "token"),
    maxTimeMs && duration(maxTimeMs),
    timeoutMs && `${duration(timeoutMs)} for a call`,
  ];
  const tasks = earlier?.tasks ?? [];
  const existing = tasks.length > 0 ? `: ${describeTasks(tasks)}, to be ${replan ? "revised" : "added to"}` : "";
  return [
    styled("bold", "Ralph, planning"),
    ...field("Idea", idea?.label),
    ...field("Tasks", tasksFile + existing),
    ...field("Agent", agent.label),
    ...field("Withheld", describeWithheld(agent)),
    ...field("Sandbox", ...describeSandbox(settings, input)),
    ...field("Billing", agent.billing),
    ...field("Limits", limits.filter(Boolean).join(", ")),
    ...warnings(settings),
    styled(
      "dim",
      isCopy
        ? "A run is live, so the planner works in a copy of the project."
        : "Edits that you make while the planner works count as its own, and are undone.",
    ),
  ];
}

export class LiveView {
  #shownLines = 0;

  calling(call: number, agent: string): void {
    this.#shownLines = 0;
    print(["", styled("bold", `Call ${call}: ${oneLine(agent, 100)}`)]);
  }

  activity(activity: Activity): void {
    if (this.#shownLines > MOST_LINES_OF_AGENT) return;
    const lines = describeActivity(activity);
    print(lines.slice(0, MOST_LINES_OF_AGENT - this.#shownLines));
    this.#shownLines += lines.length;
    if (this.#shownLines > MOST_LINES_OF_AGENT) print([styled("dim", "  … the rest is in the logs")]);
  }

  /** A fatal failure ends the planning, so the summary shows it. After a lack of credit, the fallback may go on. */
  failed(failure: Failure): void {
    const { kind, message } = failure;
    if (failure.kind === "fatal" && !failure.isOutOfCredit) return;
    this.notice(`The agent ${kind === "limit" ? "is at its usage limit" : "failed"}: ${sentence(message)}`);
  }

  waiting(wait: Wait): void {
    const now = Date.now();
    this.notice(`Trying again in ${duration(Math.max(0, wait.until - now))}. ${waitReason(wait, now) ?? ""}`.trim());
  }

  doing(text: string): void {
    print([styled("dim", `  ${text}`)]);
  }

  notice(text: string): void {
    print([styled("yellow", `  ${text}`)]);
  }
}

export function warningLines(texts: Iterable<string>): Line[] {
  return Array.from(texts, (text) => styled("yellow", `Warning: ${text}`));
}

export function summary(result: PlanResult, planner: Planner): Line[] {
  const { tasksFile } = planner.setup;
  const { folder, record } = planner.checkpoint;
  const { earlier } = record;
  const { calls, activeMs, spend } = planner.state;
  const spent = [count(calls, "call"), duration(activeMs), describeSpend(spend)].join(", ");
  const costs = [...field("Spent", spent), ...field("Logs", folder)];
  if ("ending" in result) {
    return [
      ...warningLines(planner.warnings),
      styled(result.ending.outcome === "cancelled" ? "yellow" : "red", `No plan. ${result.ending.reason}`),
      ...field("Tasks", earlier && `${tasksFile} is as it was`),
      ...field("Draft", result.draft),
      ...costs,
      ...field("Next", result.ending.next),
    ];
  }
  return [
    ...taskTable(tasksFile, result.plan),
    "",
    ...warningLines([...planner.warnings, ...permissionWarnings(result.plan)]),
    styled("green", `The plan is in ${tasksFile}.`),
    ...field("Earlier", earlier),
    ...costs,
  ];
}

/** A run trusts the list as if the user had written it, so they are warned of all that it permits, with every id. */
function permissionWarnings({ tasks }: Plan): string[] {
  const unfinished = tasks.filter(isUnfinished);
  const lifted = unfinished.filter(({ testsMayChange }) => testsMayChange).map(({ id }) => id);
  const checks = unfinished.filter(({ check }) => check).length;
  return [
    lifted.length > 0 &&
      `"tests: may change" lifts the test guard for ${lifted.join(", ")}. Remove it unless you agree.`,
    checks > 0 && `A run will execute the check of ${count(checks, "task")}, shown above. Read each command first.`,
  ].filter((text) => text !== false);
}
