import { fenced, paragraphs } from "../core/markdown.ts";
import { reviewResult, reviewSpec } from "../core/standard-gates.ts";
import { acceptedOf, required } from "../core/state.ts";
import { fitBytes } from "../system/fit-bytes.ts";
import type { Gate, GateStepContext } from "./gate.ts";
import { answerSection, evidenceSections, GROUND_RULES, section } from "./opinions.ts";

const REQUEST_BYTES = 20_000;

export const REVIEW_ANSWERS = { yes: "APPROVE", no: "REJECT" };

/** Has the agent of `--review` read each change that nothing else refuses. */
export const reviewer: Gate = {
  step: {
    spec: reviewSpec,
    run: async (context) => reviewResult(await context.ask({ prompt: await prompt(context), answers: REVIEW_ANSWERS })),
  },
};

async function prompt({ state, taskTexts, describeChanges, usersPrompt }: GateStepContext): Promise<string> {
  const evidence = required(state.current?.examined, "evidence");
  const { subject, claimed } = evidence.claims;
  const tasks = await taskTexts(state.tasks.filter(({ id }) => id === subject || claimed.includes(id)));
  const from = state.tasks.find(({ id }) => id === subject)?.workedFrom ?? acceptedOf(state).files.tree;
  const request = usersPrompt();
  const earlier = state.recent.at(-1)?.assessment?.evidence;
  const rejection = earlier?.claims.subject === subject && earlier.review?.reason;
  return paragraphs(
    "# Review this change",
    `Another agent made it, and it is accepted only if you approve. ${GROUND_RULES}`,
    claimed.length > 0 || evidence.signals.promise
      ? "The agent says that the work is done. Reject it if something that was asked for is missing, wrong, faked or stubbed, or if it does harm. Do not reject it over taste."
      : "The agent does not say that the work is done, so this is one step of it. Reject it only if what is here is wrong, faked or harmful.",
    section("The task", ...tasks.map(fenced)),
    section("The user's goal", state.input.goal && fenced(state.input.goal)),
    section("What the user told that agent", request && fenced(fitBytes(request, REQUEST_BYTES))),
    section("Why the last attempt was rejected", rejection && fenced(rejection)),
    evidenceSections(evidence, await describeChanges(from, evidence.files.tree)),
    answerSection(state, ["`APPROVE`", "`REJECT: reason`, where the reason tells the agent what to change"]),
  );
}
