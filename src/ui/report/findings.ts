import { failing } from "../../core/checks.ts";
import { hasFailed, type State } from "../../core/state.ts";
import { count, duration, shellQuote, some } from "../../core/text.ts";
import { LARGE_CONTEXT_TOKENS, WAITS } from "../text/describe-event.ts";
import { doubtsOf } from "../text/summary.ts";
import type { AttemptRecord, History } from "./history.ts";
import type { Attempt, Finding, Group } from "./model.ts";

type Item = Finding["items"][number];
const COSTLIEST = 3;

/** Returns the findings, the most serious first. */
export function findingsOf(state: State, history: History, groups: Group[], attempts: Attempt[]): Finding[] {
  const repeated = byText(history.records, failuresIn).filter(({ times }) => times > 1);
  const setbacks = groups.flatMap((group) => {
    const tries = group.attempts.flatMap((key) => attempts[key] ?? []).filter(({ result }) => result !== "failed");
    const lost = tries.filter(({ result }) => ["refused", "rejected", "idle", "gave-up"].includes(result)).length;
    return lost > 0 ? { text: group.label, note: `${lost} of ${count(tries.length, "attempt")}`, lost } : [];
  });
  const lost = setbacks.reduce((sum, each) => sum + each.lost, 0);
  return [
    problem(
      count(repeated.length, "repeated failure"),
      repeated,
      'Tell the agent how to avoid it, for good: `ralph sign "LESSON"`.',
    ),
    problem(
      `${count(lost, "attempt")} not accepted`,
      setbacks.toSorted((a, b) => b.lost - a.lost),
      "Work that takes several attempts is often too large, or does not say what done means.",
    ),
    ...doubts(state),
    ...obstacles(history),
    costliest(groups),
  ].filter(({ items }) => items.length > 0);
}

/** A check that was already failing causes no refusal, but still counts as a failure here. */
function failuresIn({ assessment }: AttemptRecord): string[] {
  if (!assessment) return [];
  const { verdict, evidence } = assessment;
  if (hasFailed(verdict)) return verdict.refusals.map(({ reason }) => reason);
  return failing(evidence.checks).map(({ command }) => `\`${command}\` still fails`);
}

function doubts(state: State): Finding[] {
  const { empty, changedTests, placeholders, provisional, evaded, uncommitted } = doubtsOf(state);
  const { flakyChecks, setAside, warnings } = state;
  return [
    problem(
      `${count(empty.length, "task")} closed with no change`,
      empty,
      "Only the agent says that the work is there. A `check:` on the task that fails without the work would prove it.",
    ),
    problem(
      `Tests changed in ${count(changedTests.length, "file")}`,
      changedTests,
      "Tests that were there before the run were edited or removed. Read those changes first.",
    ),
    problem(
      `${count(placeholders.length, "placeholder")} left`,
      placeholders,
      "These are stubs where there should be working code.",
    ),
    problem(
      `${count(provisional.length, "task")} closed while a check failed`,
      provisional,
      "They are provisional until every check passes.",
    ),
    problem(
      `The agent tried to drop ${count(evaded.length, "task")}`,
      evaded,
      "They were put back. See whether they can be done as they are written.",
    ),
    problem(count(flakyChecks.length, "flaky check"), flakyChecks, "It failed, and then passed on the same files."),
    problem(`${count(uncommitted.length, "file")} not committed`, uncommitted, "A git hook held the commit back."),
    problem(
      `Work on ${count(setAside.length, "task")} set aside`,
      setAside.map(({ task, shelf }) => `${task}: \`git show ${shelf}\``),
      "It did not land. The task's next attempt is given it.",
    ),
    problem(count(warnings.length, "warning"), warnings, ""),
  ];
}

function obstacles({ records, intervals }: History): Finding[] {
  const limited = intervals.filter(({ label }) => label === WAITS["usage-limit"]);
  const failed = records.filter(({ reply }) => reply?.failure).length;
  const waited = duration(limited.reduce((sum, { from, to }) => sum + to - from, 0));
  return [
    problem(
      "The agent was denied something",
      byText(records, ({ reply }) => reply?.denied.map((rule) => `--allow ${shellQuote(rule)}`)),
      "Pass these flags if it should be able to.",
    ),
    problem(
      "The agent timed out",
      byText(records, ({ cutoff }) => (cutoff && cutoff !== "cancel" ? [`--${cutoff}`] : [])),
      "Raise that limit, or split the task.",
    ),
    problem(
      "The context grew too large",
      byText(records, ({ contextTokens, task }) =>
        contextTokens > LARGE_CONTEXT_TOKENS ? [task ?? "the prompt"] : [],
      ),
      `Quality falls past ${count(LARGE_CONTEXT_TOKENS, "token")}. Split the work into smaller tasks.`,
    ),
    problem(
      count(failed, "failed call"),
      byText(records, ({ reply }) => (reply?.failure ? [reply.failure.message] : [])),
      limited.length > 0 ? `Usage limits held it up for ${waited}. \`--fallback\` names an agent to take over.` : "",
    ),
  ];
}

function costliest(groups: Group[]): Finding {
  const priced = groups.filter(({ status, costUsd }) => status && costUsd > 0).sort((a, b) => b.costUsd - a.costUsd);
  const items = priced.slice(0, COSTLIEST).map(({ label, cost }) => ({ text: label, note: cost }));
  const advice = "A smaller task costs less, and so does a cheaper `model:` on one that is easy.";
  return { title: "The costliest tasks", isProblem: false, items: priced.length > 1 ? items : [], advice };
}

function problem(title: string, found: (string | Item)[], advice: string): Finding {
  const items = found.map((each) => (typeof each === "string" ? { text: each, note: "" } : each));
  return { title, isProblem: true, items, advice };
}

/** Returns each distinct text with the iterations that have it, the most common first. */
function byText(
  records: AttemptRecord[],
  textsOf: (record: AttemptRecord) => string[] | undefined,
): (Item & { times: number })[] {
  const iterations = new Map<string, Set<string>>();
  for (const record of records) {
    for (const text of textsOf(record) ?? [])
      iterations.set(text, (iterations.get(text) ?? new Set<string>()).add(String(record.iteration)));
  }
  return Array.from(iterations, ([text, numbers]) => ({
    text,
    note: `iteration${numbers.size > 1 ? "s" : ""} ${some([...numbers])}`,
    times: numbers.size,
  })).toSorted((a, b) => b.times - a.times);
}
