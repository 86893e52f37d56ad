import { mkdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { isCustom } from "../../agents/custom.ts";
import { budgetReached, makesUnavailable } from "../../core/call-policy.ts";
import type { CallResult, Snapshot } from "../../core/events.ts";
import type { Opinion } from "../../core/gates.ts";
import { paddedNumber } from "../../core/iteration-start.ts";
import { code, paragraphs } from "../../core/markdown.ts";
import { commandOf } from "../../core/measures.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { oneLine, some } from "../../core/text.ts";
import type { Answer, Question } from "../../gates/gate.ts";
import { type AnswerWords, readOpinion } from "../../gates/opinions.ts";
import { inScratchCopy } from "../../system/git/checkouts/scratch-copy.ts";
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

type Request = Question & { role: string; agent: AgentChoice };

/** The agent works in the folder `cwd`, with these variables added, and may run the checks. */
interface Place {
  cwd: string;
  checks: string[];
  env: NodeJS.ProcessEnv;
}

/** Asks an agent for its opinion on behalf of the gate whose id is `role`. Any file that it changes is put back. */
export async function ask(run: Run, request: Request): Promise<Answer> {
  const { snapshots, temporary } = run;
  const { input, settings } = run.state;
  const { files, checks: results = [] } = request.mayRunChecksOn ?? {};
  // A copy lacks what is in a nested repository, which the agent may need to read.
  const isWhole = Object.keys(files?.nested ?? {}).length === 0;
  if (!files || results.length === 0 || !isWhole || !run.agent(request.agent).runsChecksWhileReading)
    return askIn(run, request, { cwd: run.cwd, checks: [], env: {} });

  // The agent's other variables are not moved to the copy, since they may say where its login is.
  const copy = { tree: files.tree, aliases: [], temporary, env: { PYTHONPATH: run.supervisor.env.PYTHONPATH } };
  return inScratchCopy(snapshots, copy, (root, { env, relocation }) => {
    const checks = [...new Set(results.map(({ command }) => relocation.text(commandOf(command, settings.measures))))];
    const leave = `You work in a scratch copy of the project, without git. If you need to, you may run ${checks.map(code).join(", ")}.`;
    const cwd = join(root, relative(input.root, input.cwd));
    mkdirSync(cwd, { recursive: true });
    return askIn(run, { ...request, prompt: paragraphs(request.prompt, leave) }, { cwd, checks, env });
  });
}

async function askIn(run: Run, request: Request, place: Place): Promise<Answer> {
  const { role, agent, prompt, answers, pickModel, isOptional } = request;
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
    ...place,
    env: { ...place.env, RALPH_ROLE: role, RALPH_TASK_ID: request.task },
    tools: [],
    readOnly: true,
    readable: readableFolder(run),
    onUsage: (usage) => run.record({ type: "opinion-usage", iteration, usage }),
  });
  await stayOnBranch(run, before);
  await undoEdits(run, before, agent.name === "cmd" || isCustom(agent) ? null : result.wrote);
  if (!state.current) warnOfUsersFiles(run);

  // An optional answer that was cut off counts for nothing, whatever the agent had said by then.
  const opinion = isOptional && result.cutoff ? null : opinionIn(result, answers, !isOptional && state.misspoke);
  const isFinal = !opinion && isOptional && !wasHeldUp(run, result);
  run.record({ type: "opinion-given", iteration, role, opinion, ...(isFinal && { isFinal }), ...result });
  const message = result.reply.message.trim();
  if (opinion) return { ...opinion, account: message.slice(0, message.lastIndexOf("\n") + 1).trim() };
  if (isFinal) return { answer: "no", reason: whyMissing(result), account: message, isMissing: true };
  throw new NoAnswer();
}

/** Returns whether a stop, a limit or an outage kept the agent from answering, so that it has yet to have its turn. */
function wasHeldUp({ state }: Run, { reply: { failure }, cutoff }: CallResult): boolean {
  // Only the fallback can answer for an agent that is out of credit.
  const mayPass = failure && makesUnavailable(failure) && (failure.kind !== "fatal" || state.settings.fallback);
  return cutoff === "cancel" || Boolean(mayPass) || budgetReached(state, Date.now()) !== null;
}

function whyMissing({ reply: { failure }, cutoff }: CallResult): string {
  if (failure) return `the call failed: ${failure.message}`;
  return cutoff ? "the call timed out" : "its last line is no answer";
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
