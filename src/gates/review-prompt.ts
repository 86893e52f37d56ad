// A model rejects more correct work under a long and elaborate prompt, so this one asks for little.
import { type Claim, findingsOn } from "../core/closings.ts";
import type { Evidence } from "../core/evidence.ts";
import { fenced, firstItems, paragraphs } from "../core/markdown.ts";
import type { Objection } from "../core/objections.ts";
import { needsProof } from "../core/proof.ts";
import { acceptedOf, type State } from "../core/state.ts";
import type { TrackedTask } from "../core/tasks.ts";
import { oneLine, some } from "../core/text.ts";
import { fitBytes } from "../system/fit-bytes.ts";
import type { GateStepContext } from "./gate.ts";
import { answerSection, evidenceSections, GROUND_RULES, section } from "./opinions.ts";

const REQUEST_BYTES = 20_000;
const MOST_ITEMS = 20;
const ITEM_LENGTH = 400;

/** A review is what one call of the reviewer is asked about. */
export interface Review {
  evidence: Evidence;
  /** With no claim, the reviewer reads one step of the work. */
  claims: Claim[];
  /** An approval also clears these objections. */
  disputed: Objection[];
  mustQuote: boolean;
}

/** `usersText` has the words in the prompt that are known to be the user's, which a rejection must quote. */
export async function reviewPrompt(
  { state, taskTexts, describeChanges, usersPrompt }: GateStepContext,
  review: Review,
): Promise<{ prompt: string; usersText: string }> {
  const { evidence, claims, disputed, mustQuote } = review;
  const { subject } = evidence.claims;
  const tasks = tasksOf(state, review);
  const texts = await taskTexts(tasks);
  const earlierTexts = tasks.flatMap(({ earlierText }) => earlierText ?? []).filter((text) => !texts.includes(text));
  const notes = state.notes.flatMap(({ task, text }) => (tasks.some(({ id }) => id === task) ? text : []));
  const { goal } = state.input;
  const request = usersPrompt();
  const from =
    claims[0]?.from ?? state.tasks.find(({ id }) => id === subject)?.workedFrom ?? acceptedOf(state).files.tree;
  const earlier = state.recent.at(-1)?.assessment?.evidence;
  const rejection = earlier?.claims.subject === subject && earlier.review?.reason;
  const isDone =
    claims.length > 0 || (!needsProof(state) && (evidence.claims.claimed.length > 0 || evidence.signals.promise));

  const prompt = paragraphs(
    "# Review this change",
    `Another agent made it. ${GROUND_RULES}`,
    isDone
      ? `The agent says that ${tasks.length > 0 ? "the task below" : "the work"} is done. Say of each of its requirements, in a line, whether the files now meet it and where. Then say whether a test is due and missing. Reject it if something that was asked for is missing, wrong, faked or stubbed, or if it does harm. Do not reject it over taste.`
      : "The agent does not say that the work is done, so this is one step of it. Reject it only if what is here is wrong, faked or harmful.",
    section("The task", ...texts.map(fenced)),
    // The user may have withdrawn these words, so a quotation from them withholds the proof and refuses nothing.
    section(
      "Its earlier wording",
      earlierTexts.length > 0 &&
        "The task was reworded during the run, perhaps by that agent. What this wording asks for counts too.",
      ...earlierTexts.map(fenced),
    ),
    section("What the user has added", ...notes.map(fenced)),
    section("The user's goal", goal && fenced(goal)),
    section("What the user told that agent", request && fenced(fitBytes(request, REQUEST_BYTES))),
    section("Why the last attempt was rejected", rejection && fenced(rejection)),
    section(
      "Changes to tests, which need your ruling",
      list(disputed.map(({ reason }) => reason)),
      disputed.length > 0 &&
        "Approve only if the user's own words call for these, and for every other change to a test that was there before. That a test stood in the agent's way is no reason.",
    ),
    section("What the runner found", list(claims.flatMap((claim) => knownOf(claim, evidence)))),
    section(
      "Why the agent says that no test can show this",
      evidence.signals.noTest && fenced(evidence.signals.noTest),
    ),
    evidenceSections(evidence, await describeChanges(from, evidence.files.tree)),
    answerSection(state, [
      "`APPROVE`",
      mustQuote
        ? "`REJECT: reason`, where the reason gives the user's words for the unmet requirement in double quotes, and tells the agent what to change"
        : "`REJECT: reason`, where the reason tells the agent what to change",
    ]),
  );
  return { prompt, usersText: paragraphs(...texts, ...notes, goal, request) };
}

/** A claim that is to be proven is read by itself. Otherwise the reviewer gets every task that the work touches. */
function tasksOf(state: State, { evidence, claims }: Review): TrackedTask[] {
  const { subject, claimed } = evidence.claims;
  if (!needsProof(state)) return state.tasks.filter(({ id }) => id === subject || claimed.includes(id));
  return claims.length > 0 ? claims.flatMap(({ task }) => task ?? []) : state.tasks.filter(({ id }) => id === subject);
}

function knownOf({ task, expectedToFail }: Claim, evidence: Evidence): string[] {
  if (expectedToFail)
    return [`the work only adds tests, which may fail until a later task is done: ${some(expectedToFail)}`];
  return findingsOn(evidence, task?.id ?? null).map(({ text }) => text);
}

function list(items: string[]): string {
  return firstItems(
    items.map((item) => `- ${oneLine(item, ITEM_LENGTH)}`),
    MOST_ITEMS,
  );
}
