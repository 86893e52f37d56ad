import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isCustom } from "../../agents/custom.ts";
import type { CallResult, Snapshot } from "../../core/events.ts";
import { padded } from "../../core/iteration-start.ts";
import { type Opinion, type Role, readOpinion, unreadableOpinion } from "../../core/opinions.ts";
import { isSameAgent } from "../../core/roster.ts";
import type { AgentChoice } from "../../core/settings.ts";
import { required } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import { describeChanges } from "../../system/git/changes.ts";
import type { Run } from "../context.ts";
import { judgePrompt, reviewPrompt } from "../prompt/opinions.ts";
import { recordVerdict } from "../steps/assess.ts";
import { callAgent } from "../steps/call-agent.ts";
import { readableFolder, usersTexts } from "../steps/prompt-files.ts";
import { keepDroppedCommits } from "../work/dropped-commits.ts";
import { screenCommits } from "../work/screen-commits.ts";
import { noteBranches, stayOnBranch } from "../work/stay-on-branch.ts";
import { differingPaths, undo, withPersonsCommits } from "../work/undo.ts";
import { warnOfUsersFiles } from "../work/users-copies.ts";

/** Asks the reviewer about the iteration under way, or the judge about the goal. Neither can change a file. */
export async function consult(run: Run, role: Role, agent: AgentChoice): Promise<void> {
  const { state } = run;
  const iteration = state.current?.number ?? state.iterations;
  const model = role === "judge" ? judgesModel(run, agent) : agent.model;
  const prompt = await (role === "review" ? askReviewer(run) : askJudge(run));
  const folder = `opinions/${padded(iteration)}-${role}-call-${state.calls + 1}`;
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

  const opinion = opinionIn(result, role, state.misspoke);
  run.record({ type: "opinion-given", iteration, role, opinion, ...result });
  const evidence = state.current?.examined;
  if (opinion && evidence) recordVerdict(run, { ...evidence, review: opinion });
}

/** A model that was named for the work is not one that was named for the judge. */
function judgesModel(run: Run, agent: AgentChoice): string | null {
  const { judge } = run.state.settings;
  const named = judge && isSameAgent(agent, judge) ? judge.model : null;
  return named ?? run.agent(agent).smallModel ?? agent.model;
}

function opinionIn({ reply, cutoff }: CallResult, role: Role, isLastChance: boolean): Opinion | null {
  if (reply.failure || cutoff === "cancel") return null;
  return readOpinion(role, reply.message) ?? (isLastChance ? unreadableOpinion(reply.message) : null);
}

async function askReviewer(run: Run): Promise<string> {
  const { state } = run;
  const evidence = required(state.current?.examined, "evidence");
  const { subject, claimed } = evidence.claims;
  const from = state.tasks.find(({ id }) => id === subject)?.workedFrom ?? required(state.accepted, "files").files.tree;
  const listed = (await run.taskList.read()).tasks;
  // The agent may have reworded a task, or removed it.
  const original = (await run.taskList.readAsLeft()).tasks;
  const tasks = state.tasks
    .filter(({ id }) => id === subject || claimed.includes(id))
    .map(({ id, title }) => [...original, ...listed].find((task) => task.id === id)?.text ?? title);
  const changes = await describeChanges(run.snapshots, from, evidence.files.tree, readableFolder(run));
  return reviewPrompt({ state, evidence, tasks, request: usersTexts(run).prompt, changes });
}

async function askJudge(run: Run): Promise<string> {
  const { state } = run;
  const accepted = required(state.accepted, "accepted state");
  const from = required(state.origin, "first snapshot").tree;
  const changes = await describeChanges(run.snapshots, from, accepted.files.tree, readableFolder(run));
  return judgePrompt({ state, accepted, changes });
}

/**
 * Only the agent CLIs can be told not to write, so the files are compared too. A change to one that a person may tune
 * is the person's, unless the tool events say otherwise, or there are none (`wrote` is null).
 */
async function undoEdits(run: Run, before: Snapshot, wrote: string[] | null): Promise<void> {
  const { special } = run.snapshots;
  await screenCommits(run, before);
  const now = await run.snapshots.take();
  await keepDroppedCommits(run, before, now);
  const { target } = await withPersonsCommits(run, now, before);
  const paths = (await differingPaths(run, target, now)).filter(
    (path) => wrote === null || wrote.includes(path) || !special.tunable.includes(path),
  );
  if (paths.length === 0) return;
  const ref = await undo(run, { now, target, paths, subject: "Undo changes made during a second opinion" });
  const text = `Files changed while a second agent was only to read them, and were put back: ${some(paths)}. The changes are on ${ref}.`;
  run.record({ type: "notice", text, lasting: true });
}
