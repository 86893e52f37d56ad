import { join, relative } from "node:path";
import { agentName } from "../../core/agent-choice.ts";
import { needsProof } from "../../core/proof.ts";
import { reviewerOf } from "../../core/standard-gates.ts";
import { oneLine, sentence, some } from "../../core/text.ts";
import type { Project } from "../../engine/session/setup.ts";
import { openBounds } from "../../gates/bounds/bound-measure.ts";
import { measureCoverage } from "../../gates/bounds/measure-coverage.ts";
import { withBounds } from "../../gates/bounds/stated-bounds.ts";
import type { Git } from "../../system/git/git.ts";
import { Snapshots } from "../../system/git/snapshots/snapshots.ts";
import { ralphHome } from "../../system/home.ts";
import type { Findings } from "./findings.ts";
import { runInCopy, type Trial, tasksToTry, tryTaskChecks } from "./trial.ts";

const MOST_BOUNDS = 3;

export function reportProving(findings: Findings, { settings, input }: Project): void {
  const reviewer = reviewerOf(settings);
  const byTest = "Work is proven by a test that fails without it";
  if (!needsProof({ settings })) {
    findings.add("proof", "note", "Proof is off, so a claim that nothing refuses is taken at its word.");
  } else if (reviewer || input.goal !== null) {
    const reader = reviewer ? `the reviewer, ${oneLine(agentName(reviewer.agent), 100)}` : "the judge";
    findings.add("proof", "ok", `${byTest}, or by ${reader}.`);
  } else {
    const text = `${byTest}. There is no reviewer, so other work ends unproven until you approve it.`;
    findings.add("proof", "note", text, settings.noReview ? "Leave out --no-review." : "Name one with --review AGENT.");
  }
}

/** Tries the open tasks' own checks, and measures the stated bounds. `isGreen` says that the project's checks pass. */
export async function reportTrials(
  findings: Findings,
  project: Project,
  {
    git,
    isGreen,
    ...place
  }: Pick<Trial, "supervisor" | "temporary" | "folder" | "say"> & { git: Git; isGreen: boolean },
): Promise<void> {
  const { input, settings, plan, checks } = project;
  const tasks = withBounds(plan?.tasks ?? []);
  const bounds = openBounds({ input, settings, tasks }).slice(0, MOST_BOUNDS);
  if (!needsProof({ settings }) || bounds.length + tasksToTry(tasks).length === 0) return;
  const special = { tasks: [], tunable: [], home: relative(input.root, ralphHome(git.env)) };
  const snapshots = new Snapshots(git, join(place.folder, "git"), special, null);
  await snapshots.open(null);
  const { tree } = await snapshots.take();
  const trial: Trial = { ...place, snapshots, input, settings, tree };

  const tried = await tryTaskChecks(trial, tasks);
  const failing = tried.flatMap(({ result, tasks }) => (result === "fails" ? tasks : []));
  if (failing.length > 0)
    findings.add("proof", "ok", `These tasks' checks fail now, as they should: ${some(failing, 10)}.`);
  for (const check of tried) {
    if (check.result === "faulty") findings.add("proof", "advice", check.text, check.fix);
    else if (check.result === "unknown") findings.add("proof", "note", check.text);
  }

  for (const { bound, task } of bounds) {
    place.say("Measuring coverage");
    const { outcome, text } = await measureCoverage(
      {
        git,
        input,
        settings,
        cwd: input.cwd,
        checks,
        ownCheck: task?.check,
        trees: { start: tree, from: tree, tree },
        isGreen,
        measureTree: (measure) =>
          runInCopy(trial, { command: measure.command, measure, timeoutMs: settings.checkTimeoutMs }),
      },
      bound,
    );
    const lead = `For ${task?.id ?? "the run"}, `;
    if (outcome === "no-code") findings.add("proof", "note", `${lead}coverage is measured once there is code.`);
    else if (outcome !== "unmeasured") findings.add("proof", "ok", sentence(lead + text));
    else findings.add("proof", "advice", sentence(lead + text), "Do that first, or the run will end unproven.");
  }
}
