// Where did it struggle, and where would tuning pay?
import { failing } from "../../core/checks.ts";
import { emptyTasks, type State } from "../../core/state.ts";
import { taskLabel } from "../../core/tasks.ts";
import { count, duration, shellQuote, some } from "../../core/text.ts";
import { LARGE_CONTEXT_TOKENS, WAITS } from "../story.ts";
import { totalSpend } from "./attempts.ts";
import type { Entry, History } from "./history.ts";
import type { Attempt, Finding, Group } from "./model.ts";

type Item = Finding["items"][number];
const COSTLIEST = 3;

/** The gravest first. */
export function findingsOf(state: State, history: History, groups: Group[], attempts: Attempt[]): Finding[] {
  const own = (group: Group): Attempt[] => group.attempts.flatMap((key) => attempts[key] ?? []);
  const failures = byText(history.entries, failuresIn);
  const setbacks = groups.flatMap((group) => {
    const tries = own(group).filter(({ result }) => result !== "failed");
    const lost = tries.filter(({ result }) => ["refused", "rejected", "idle", "gave-up"].includes(result)).length;
    return lost > 0 ? { text: group.label, note: `${lost} of ${count(tries.length, "attempt")}`, lost } : [];
  });
  const lost = setbacks.reduce((sum, each) => sum + each.lost, 0);
  return [
    trouble(
      (found) => count(found, "repeated failure"),
      failures.filter(({ times }) => times > 1),
      'Tell the agent how to avoid it, for good: `ralph sign "LESSON"`.',
    ),
    trouble(
      () => `${count(lost, "attempt")} not accepted`,
      setbacks.toSorted((a, b) => b.lost - a.lost),
      "Work that takes several attempts is often too large, or does not say what done means.",
    ),
    ...doubts(state),
    ...friction(history),
    costliest(groups.flatMap((group) => (group.status ? { group, usd: totalSpend(own(group)).costUsd ?? 0 } : []))),
  ].filter(({ items }) => items.length > 0);
}

/** A check that was failing already refuses nothing, and is still a failure. */
function failuresIn({ assessment }: Entry): string[] {
  if (!assessment) return [];
  const { verdict, evidence } = assessment;
  if (verdict.refusals.length > 0) return verdict.refusals.map(({ reason }) => reason);
  return failing(evidence.checks).map(({ command }) => `\`${command}\` still fails`);
}

/** What makes the work worth less than it looks. */
function doubts(state: State): Finding[] {
  const { changedTests = [], placeholders = [] } = state.accepted?.remarks ?? {};
  const isRed = failing(state.accepted?.checks ?? []).length > 0;
  return [
    trouble(
      (found) => `${count(found, "task")} closed with no change`,
      emptyTasks(state).map(taskLabel),
      "Only the agent says that the work is there. A `check:` on the task would prove it.",
    ),
    trouble(
      (found) => `Tests changed in ${count(found, "file")}`,
      changedTests,
      "Tests that were there before the run were edited or removed. Read those changes first.",
    ),
    trouble(
      (found) => `${count(found, "placeholder")} left`,
      placeholders.map(({ path, line, text }) => `${path}:${line}: ${text}`),
      "These are stubs where there should be working code.",
    ),
    trouble(
      (found) => `${count(found, "task")} closed while a check failed`,
      state.tasks.filter(({ closed }) => isRed && closed?.provisional).map(taskLabel),
      "They are provisional until every check passes.",
    ),
    trouble(
      (found) => `The agent tried to drop ${count(found, "task")}`,
      state.tasks.filter(({ id }) => state.evaded.includes(id)).map(taskLabel),
      "They were put back. See whether they can be done as they are written.",
    ),
    trouble((found) => count(found, "flaky check"), state.flakyChecks, "It failed, and then passed on the same files."),
    trouble(
      (found) => `${count(found, "file")} not committed`,
      state.accepted?.deferred ?? [],
      "A git hook held the commit back.",
    ),
    trouble(
      (found) => `Work on ${count(found, "task")} set aside`,
      state.setAside.map(({ task, shelf }) => `${task}: \`git show ${shelf}\``),
      "It did not land. The task's next attempt is given it.",
    ),
    trouble((found) => count(found, "warning"), state.warnings, ""),
  ];
}

/** What got in the agent's way. */
function friction({ entries, bands }: History): Finding[] {
  const limited = bands.filter(({ label }) => label === WAITS["usage-limit"]);
  const failed = entries.filter(({ reply }) => reply?.failure).length;
  const waited = duration(limited.reduce((sum, { from, to }) => sum + to - from, 0));
  return [
    trouble(
      () => "The agent was denied something",
      byText(entries, ({ reply }) => reply?.denied.map((rule) => `--allow ${shellQuote(rule)}`)),
      "Pass these flags if it should be able to.",
    ),
    trouble(
      () => "The agent timed out",
      byText(entries, ({ cutoff }) => (cutoff && cutoff !== "cancel" ? [`--${cutoff}`] : [])),
      "Raise that limit, or split the task.",
    ),
    trouble(
      () => "The context grew too large",
      byText(entries, ({ contextTokens, task }) =>
        contextTokens > LARGE_CONTEXT_TOKENS ? [task ?? "the prompt"] : [],
      ),
      `Quality falls past ${count(LARGE_CONTEXT_TOKENS, "token")}. Split the work into smaller tasks.`,
    ),
    trouble(
      () => count(failed, "failed call"),
      byText(entries, ({ reply }) => (reply?.failure ? [reply.failure.message] : [])),
      limited.length > 0 ? `Usage limits held it up for ${waited}. \`--fallback\` names an agent to take over.` : "",
    ),
  ];
}

function costliest(tasks: { group: Group; usd: number }[]): Finding {
  const priced = tasks.filter(({ usd }) => usd > 0).toSorted((a, b) => b.usd - a.usd);
  const items = priced.slice(0, COSTLIEST).map(({ group }) => ({ text: group.label, note: group.cost }));
  const advice = "A smaller task costs less, and so does a cheaper `model:` on one that is easy.";
  return { title: "The costliest tasks", isTrouble: false, items: priced.length > 1 ? items : [], advice };
}

function trouble(title: (found: number) => string, found: (string | Item)[], advice: string): Finding {
  const items = found.map((each) => (typeof each === "string" ? { text: each, note: "" } : each));
  return { title: title(items.length), isTrouble: true, items, advice };
}

/** Each text once, with the iterations that have it. The commonest comes first. */
function byText(entries: Entry[], textsOf: (entry: Entry) => string[] | undefined): (Item & { times: number })[] {
  const iterations = new Map<string, Set<string>>();
  for (const entry of entries) {
    for (const text of textsOf(entry) ?? [])
      iterations.set(text, (iterations.get(text) ?? new Set<string>()).add(String(entry.iteration)));
  }
  return Array.from(iterations, ([text, numbers]) => ({
    text,
    note: `iteration${numbers.size > 1 ? "s" : ""} ${some([...numbers])}`,
    times: numbers.size,
  })).toSorted((a, b) => b.times - a.times);
}
