import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isCustom } from "../../agents/custom.ts";
import type { CallResult, Snapshot } from "../../core/events.ts";
import type { Opinion } from "../../core/gates.ts";
import { paddedNumber } from "../../core/iteration-start.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { oneLine, some } from "../../core/text.ts";
import type { Question } from "../../gates/gate.ts";
import { type AnswerWords, readOpinion } from "../../gates/opinions.ts";
import type { Run } from "../context.ts";
import { callAgent } from "../steps/call-agent.ts";
import { readableFolder } from "../steps/prompt-files.ts";
import { canAttributeCommits, noteBranches } from "../work/before-call.ts";
import { sanitizeCommits } from "../work/sanitize-commits.ts";
import { stayOnBranch } from "../work/stay-on-branch.ts";
import { undo, undoReadOnlyCall } from "../work/undo.ts";
import { warnOfUsersFiles } from "../work/users-copies.ts";
import { keepDroppedCommits } from "../work/users-work.ts";

/** A gate's agent gave no answer that counts. The journal has the call, so `decide` knows whether to ask again. */
export class NoAnswer extends Error {}

/** Asks an agent for its opinion on behalf of the gate whose id is `role`. Any file that it changes is put back. */
export async function ask(run: Run, request: Question & { role: string; agent: AgentChoice }): Promise<Opinion> {
  const { role, agent, prompt, answers, pickModel } = request;
  const { state } = run;
  const iteration = state.current?.number ?? state.iterations;
  const model = pickModel ? pickModel(agent, run.agent(agent).smallModel ?? null) : agent.model;
  const folder = `opinions/${paddedNumber(iteration)}-${role}-call-${state.calls + 1}`;
  mkdirSync(join(run.folder, folder), { recursive: true });
  writeFileSync(join(run.folder, folder, "prompt.md"), prompt);

  const [before] = await Promise.all([run.snapshots.take(), noteBranches(run)]);
  run.record({ type: "opinion-asked", iteration, role, agent, model, folder });
  const result = await callAgent(run, {
    agent: { ...agent, model },
    prompt,
    iteration,
    folder,
    env: { RALPH_ROLE: role, RALPH_TASK_ID: state.current?.examined?.claims.subject ?? undefined },
    tools: [],
    checks: [],
    readOnly: true,
    readable: readableFolder(run),
    onUsage: (usage) => run.record({ type: "opinion-usage", iteration, usage }),
  });
  await stayOnBranch(run, before);
  await undoEdits(run, before, agent.name === "cmd" || isCustom(agent) ? null : result.wrote);
  if (!state.current) warnOfUsersFiles(run);

  const opinion = opinionIn(result, answers, state.misspoke);
  run.record({ type: "opinion-given", iteration, role, opinion, ...result });
  if (!opinion) throw new NoAnswer();
  return opinion;
}

/** A second unreadable answer in a row counts as a no. */
function opinionIn({ reply, cutoff }: CallResult, answers: AnswerWords, isSecondTry: boolean): Opinion | null {
  if (reply.failure || cutoff === "cancel") return null;
  const opinion = readOpinion(answers, reply.message);
  if (opinion || !isSecondTry) return opinion;
  const said = oneLine(reply.message.slice(-300), 300);
  return { answer: "no", reason: `its answer could not be read, twice${said && `. It said: "${said}"`}` };
}

/**
 * Only the agent CLIs can be told not to write, so the files are compared too. A change to one that a person may tune
 * is the person's, unless the tool events say otherwise, or there are none (`wrote` is null).
 */
async function undoEdits(run: Run, before: Snapshot, wrote: string[] | null): Promise<void> {
  const { git, special } = run.snapshots;
  await sanitizeCommits(run, before);
  await keepDroppedCommits(run, before, { ...before, head: await git.head() });
  await undoReadOnlyCall(run.snapshots, {
    before,
    isAttributable: canAttributeCommits(run.state),
    isExempt: (path) => wrote !== null && !wrote.includes(path) && special.tunable.includes(path),
    async takeBack(edits) {
      const ref = await undo(run, { ...edits, subject: "Undo changes made during a second opinion" });
      const text = `Files changed while a second agent was only to read them, and were put back: ${some(edits.paths)}. The changes are on ${ref}.`;
      run.record({ type: "notice", text, lasting: true });
    },
  });
}
