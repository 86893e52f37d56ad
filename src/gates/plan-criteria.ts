import type { GateResult } from "../core/gates.ts";
import { fenced, paragraphs } from "../core/markdown.ts";
import { needsProof } from "../core/proof.ts";
import { reviewerOf } from "../core/standard-gates.ts";
import { acceptedOf, required } from "../core/state.ts";
import { oneLine, some } from "../core/text.ts";
import type { Gate, GateStepContext } from "./gate.ts";
import { answerSection, evidenceSections, GROUND_RULES, section } from "./opinions.ts";
import { quotesFrom } from "./quotations.ts";
import { REVIEW_ANSWERS } from "./reviewer.ts";

const MOST_NAMED = 5;
const NOTE_LENGTH = 400;

/** Has the reviewer judge the criteria that a plan sets for the whole of its work, once no task is left. */
export const planCriteria: Gate = {
  step: {
    spec({ input, settings }) {
      if (!input.plan?.criteria) return null;
      const agent = reviewerOf(settings)?.agent;
      const asks = agent && { agent, name: "Reviewer", doing: "Judging the plan's criteria" };
      return { id: "criteria", phase: "finish", label: "Criteria", ...(asks && { asks }) };
    },
    run: judgeCriteria,
  },
};

async function judgeCriteria(context: GateStepContext): Promise<GateResult> {
  const { input, settings } = context.state;
  const criteria = required(input.plan?.criteria, "criteria");
  const reviewer = reviewerOf(settings);
  if (!reviewer) return notJudged(context, criteria, "the run has no reviewer");

  const { isDefault } = reviewer;
  const { answer, reason, isMissing } = await context.ask({
    prompt: await prompt(context, criteria, isDefault),
    answers: REVIEW_ANSWERS,
    isOptional: isDefault,
    mayRunChecksOn: acceptedOf(context.state),
  });
  if (answer === "yes")
    return {
      passed: true,
      reason: "",
      headline: "The plan's criteria are met",
      summary: "met, in the reviewer's opinion",
    };
  const said = oneLine(reason, NOTE_LENGTH);
  if (isMissing) return notJudged(context, criteria, said);
  if (isDefault && !quotesFrom(reason, criteria.join("\n")))
    return notJudged(context, criteria, `the reviewer objects, and quotes none of them (${said})`);
  return {
    passed: false,
    reason: `the reviewer finds a criterion of the plan unmet: ${reason}`,
    fix: `meet that criterion yourself, or change it in ${input.tasksFile} and start a new run`,
  };
}

/** Criteria that nobody has judged start no repair, but only a person can then prove the run. */
function notJudged({ state, notice }: GateStepContext, criteria: string[], cause: string): GateResult {
  const named = some(
    criteria.map((criterion) => `"${oneLine(criterion, 120)}"`),
    MOST_NAMED,
  );
  const text = `the plan's criteria were not judged, since ${cause}: ${named}`;
  if (!needsProof(state)) notice(`Check these yourself, as ${text}.`, { lasting: true });
  return {
    passed: true,
    reason: "",
    headline: null,
    summary: "not judged",
    findings: [{ task: null, by: "review", result: "vetoes", text }],
  };
}

async function prompt(
  { state, describeChanges }: GateStepContext,
  criteria: string[],
  mustQuote: boolean,
): Promise<string> {
  const accepted = acceptedOf(state);
  return paragraphs(
    "# Judge whether this plan's criteria are met",
    `Another agent has finished the tasks in ${state.input.tasksFile}. ${GROUND_RULES}`,
    "Say of each criterion, in a line, whether the files now meet it and where. Reject the work if one is not met. Do not reject it over taste.",
    section("The criteria", fenced(criteria.map((criterion) => `- ${criterion}`).join("\n"))),
    evidenceSections(accepted, await describeChanges(required(state.baseTree, "baseline"), accepted.files.tree)),
    answerSection(state, [
      "`APPROVE`",
      `\`REJECT: reason\`, where the reason ${mustQuote ? "gives the unmet criterion in double quotes, and " : ""}tells the agent what to change`,
    ]),
  );
}
