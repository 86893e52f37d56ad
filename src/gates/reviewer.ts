import { type Claim, claimsIn } from "../core/closings.ts";
import type { Evidence } from "../core/evidence.ts";
import type { GateResult } from "../core/gates.ts";
import { type Finding, needsProof } from "../core/proof.ts";
import { reviewerOf, reviewResult, reviewSpec } from "../core/standard-gates.ts";
import { required } from "../core/state.ts";
import { oneLine, sentence } from "../core/text.ts";
import { fitBytes } from "../system/fit-bytes.ts";
import type { Answer, Gate, GateStepContext } from "./gate.ts";
import { quotesFrom } from "./quotations.ts";
import { type Review, reviewPrompt } from "./review-prompt.ts";

/** The state keeps an account for each closed task, and Temporal limits the size of the state. */
const ACCOUNT_BYTES = 1200;
const NOTE_LENGTH = 400;

export const REVIEW_ANSWERS = { yes: "APPROVE", no: "REJECT" };

/**
 * Has an agent with an empty context read the work that nothing else refuses. Each run of the gate makes one call, so
 * that the run's limits apply between the claims of one iteration, and none is read twice.
 */
export const reviewer: Gate = { step: { spec: reviewSpec, run: review } };

async function review(context: GateStepContext): Promise<GateResult> {
  const { state } = context;
  const evidence = required(state.current?.examined, "evidence");
  const { isDefault } = required(reviewerOf(state.settings), "reviewer");
  const earlier = evidence.gateResults?.[required(reviewSpec(state), "reviewer").id];
  const unread = claimsIn(state, evidence).filter(
    (claim) => !earlier?.findings?.some(({ task }) => task === idOf(claim)),
  );
  const disputed = earlier ? [] : (evidence.dispute?.objections ?? []);
  const claims = needsProof(state) ? nextClaim(unread, evidence, disputed.length > 0) : unread;

  const request: Review = { evidence, claims, disputed, mustQuote: isDefault };
  const { prompt, usersText } = await reviewPrompt(context, request);
  const task = claims[0]?.task?.id ?? evidence.claims.subject ?? undefined;
  const answer = await context.ask({
    prompt,
    task,
    answers: REVIEW_ANSWERS,
    isOptional: isDefault,
    mayRunChecksOn: evidence,
  });

  const isApproved = answer.answer === "yes";
  const counts = isApproved || !isDefault || (!answer.isMissing && quotesFrom(answer.reason, usersText));
  const text = describe(answer, counts);
  const account = fitBytes(answer.account, ACCOUNT_BYTES);
  const found = claims.map((claim): Finding => {
    const result = isApproved ? "proves" : "lacks";
    return { task: idOf(claim), by: "review", result, text, ...(account && { account }) };
  });
  const findings = [...(earlier?.findings ?? []), ...found];
  if (counts && !isApproved) return { ...rejection(answer, task, evidence), findings };

  if (!counts) context.notice(sentence(`On ${task ?? "the prompt"}, ${text}`), { lasting: !answer.isMissing });
  const isWhole = isApproved && findings.every(({ result }) => result === "proves");
  return {
    ...(isWhole ? reviewResult(answer) : { passed: true, reason: "", isInconclusive: true, summary: "no ruling" }),
    findings,
    ...((earlier?.clears || (isApproved && disputed.length > 0)) && { clears: true }),
    ...(claims.length < unread.length && { isPartial: true }),
  };
}

function idOf({ task }: Claim): string | null {
  return task?.id ?? null;
}

/** The iteration's own job comes first. Only that job can call for a change of tests, even if it is not claimed. */
function nextClaim(unread: Claim[], { claims }: Evidence, isDisputed: boolean): Claim[] {
  const own = unread.filter((claim) => idOf(claim) === claims.subject);
  return own.length > 0 || isDisputed ? own : unread.slice(0, 1);
}

function describe({ answer, reason, isMissing }: Answer, counts: boolean): string {
  if (answer === "yes") return "the reviewer finds each requirement met";
  const said = oneLine(reason, NOTE_LENGTH);
  if (isMissing) return `the review proves nothing, since ${said}`;
  return counts ? `the reviewer rejected it: ${said}` : `the reviewer objects, and quotes no requirement: ${said}`;
}

/** The agent must learn which task is meant, if that is not the one that it was given. */
function rejection(answer: Answer, task: string | undefined, { claims }: Evidence): GateResult {
  const isOther = task !== undefined && task !== claims.subject;
  return reviewResult(isOther ? { answer: "no", reason: `${task} is not done: ${answer.reason}` } : answer);
}
