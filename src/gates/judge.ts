import { isSameAgent } from "../core/agent-choice.ts";
import { fenced, paragraphs } from "../core/markdown.ts";
import { judgeResult, judgeSpec } from "../core/standard-gates.ts";
import { acceptedOf, required } from "../core/state.ts";
import type { Gate, GateStepContext, Question } from "./gate.ts";
import { answerSection, evidenceSections, GROUND_RULES, section } from "./opinions.ts";

export const JUDGE_ANSWERS = { yes: "MET", no: "NOT MET", impossible: "IMPOSSIBLE" };

/** Asks an agent at the finish whether the run has met `--goal`. */
export const judge: Gate = {
  step: {
    spec: judgeSpec,
    async run(context) {
      const named = context.state.settings.judge;
      // The judge uses the agent's small model, if it has one, rather than a model that was named for the work.
      const pickModel: Question["pickModel"] = (agent, smallModel) =>
        (named && isSameAgent(agent, named) ? named.model : null) ?? smallModel ?? agent.model;
      return judgeResult(await context.ask({ prompt: await prompt(context), answers: JUDGE_ANSWERS, pickModel }));
    },
  },
};

async function prompt({ state, describeChanges }: GateStepContext): Promise<string> {
  const accepted = acceptedOf(state);
  return paragraphs(
    "# Judge whether this goal is met",
    `Another agent works towards it, and goes on until you find it met. ${GROUND_RULES}`,
    section("The goal", fenced(state.input.goal ?? "")),
    evidenceSections(accepted, await describeChanges(required(state.baseTree, "baseline"), accepted.files.tree)),
    answerSection(state, [
      "`MET`, if every part of the goal holds now",
      "`NOT MET: reason`, where the reason tells the agent what is missing",
      "`IMPOSSIBLE: reason`, only if no further work here could meet it",
    ]),
  );
}
