// A task's bound holds that task's claim. The prompt's bound holds only the finish, so the steps toward it are kept.
import { failing } from "../../core/checks.ts";
import { type Claim, claimsIn } from "../../core/closings.ts";
import type { Evidence } from "../../core/evidence.ts";
import type { GateResult } from "../../core/gates.ts";
import type { Bound } from "../../core/measures.ts";
import type { Finding } from "../../core/proof.ts";
import { acceptedOf, required } from "../../core/state.ts";
import { isUnfinished } from "../../core/tasks.ts";
import { sentence } from "../../core/text.ts";
import type { Gate, GateContext } from "../gate.ts";
import { isProduct } from "../guard/checks/scope.ts";
import { isCode } from "../guard/paths.ts";
import { boundsToMeasure, openBounds } from "./bound-measure.ts";
import { type Measurement, measureCoverage, type Request } from "./measure-coverage.ts";

type Files = Pick<Evidence, "files" | "checks" | "projectChecks">;
type Measured = Measurement & { task: string | null };

export const taskBounds: Gate = {
  /** One measurement shows now, and not in the morning, whether something must be installed. */
  async atStart(context) {
    const { state } = context;
    const [first] = openBounds(state);
    if (!first) return;
    const files = acceptedFiles(context);
    const { outcome, text } = await measureCoverage(requestFor(context, files, { task: first.task }), first.bound);
    if (outcome === "unmeasured") context.notice(`The stated ${text}. Until then, that requirement is unproven.`);
    else if (outcome !== "no-code") context.notice(`At the start, ${text}.`);
  },

  step: {
    spec({ settings, input, tasks }) {
      const ofTasks = tasks.flatMap((task) => (isUnfinished(task) || task.closed ? (task.bounds ?? []) : []));
      const bounds = [...ofTasks, ...(input.bounds ?? []).filter(({ isWholeTask }) => isWholeTask)];
      if (boundsToMeasure(settings, bounds).length === 0) return null;
      return { id: "task-bounds", phase: "attempt", label: "Coverage", onlyClaims: true };
    },

    async run(context) {
      const { state } = context;
      const evidence = required(state.current?.examined, "evidence");
      const measured: Measured[] = [];
      const proofs: Finding[] = [];
      for (const claim of claimsIn(state, evidence)) {
        const stated = boundsToMeasure(state.settings, (claim.task ?? state.input).bounds);
        // The finish rules on the prompt's bounds. They are measured here only where they can prove the prompt.
        const bounds = stated.filter(({ isWholeTask }) => claim.task || isWholeTask);
        const own = await measureAll(requestFor(context, evidence, claim), bounds, claim.task?.id ?? null);
        if (claim.task) measured.push(...own);
        proofs.push(...(await proofByBounds(context, evidence, claim, bounds, own)));
      }
      const result = resultOf(context, measured, "the task is not done");
      return { ...result, findings: [...(result.findings ?? []), ...proofs] };
    },
  },
};

export const promptBounds: Gate = {
  step: {
    spec({ settings, input }) {
      if (boundsToMeasure(settings, input.bounds).length === 0) return null;
      return { id: "prompt-bounds", phase: "finish", label: "Coverage" };
    },

    async run(context) {
      const { settings, input } = context.state;
      const request = requestFor(context, acceptedFiles(context), { task: null });
      const measured = await measureAll(request, boundsToMeasure(settings, input.bounds), null);
      return resultOf(context, measured, "The run cannot complete. When it was last measured");
    },
  },
};

function acceptedFiles({ state }: GateContext): Files {
  return { ...acceptedOf(state), projectChecks: state.projectChecks };
}

function requestFor(
  { state, snapshots, cwd, measureTree }: GateContext,
  { files, checks, projectChecks }: Files,
  { task, from }: { task: { check: string | null } | null; from?: string },
): Request {
  const start = required(state.baseTree, "baseline");
  return {
    git: snapshots.git,
    input: state.input,
    settings: state.settings,
    cwd,
    checks: projectChecks,
    ownCheck: task?.check,
    trees: { start, from: from ?? start, tree: files.tree },
    isGreen: failing(checks).length === 0,
    measureTree,
  };
}

async function measureAll(request: Request, bounds: Bound[], task: string | null): Promise<Measured[]> {
  const measured: Measured[] = [];
  for (const bound of bounds) measured.push({ ...(await measureCoverage(request, bound)), task });
  return measured;
}

/**
 * Reaching a bound proves only a task that asks for nothing else: tests that assert nothing can reach one too. The
 * source must be as it was, since deleting untested code also raises the figure.
 */
async function proofByBounds(
  context: GateContext,
  evidence: Evidence,
  claim: Claim,
  bounds: Bound[],
  now: Measured[],
): Promise<Finding[]> {
  const reached = now.flatMap((each) => (each.outcome === "holds" ? each : []));
  if (reached.length < bounds.length || !bounds.some(({ isWholeTask }) => isWholeTask)) return [];
  const changed = await context.snapshots.git.changedPaths(claim.from, evidence.files.tree);
  if (changed.length === 0 || changed.some((path) => isCode(path) && isProduct(path))) return [];
  const request = requestFor(context, evidence, claim);
  const earlier = await measureAll({ ...request, trees: { ...request.trees, tree: claim.from } }, bounds, null);
  const gained = reached.filter((_, at) => earlier[at]?.outcome === "short");
  return gained.map(({ task, text, key }) => {
    return { task, by: "test", result: "proves", text: `${text}, which it was not before`, tests: [key] };
  });
}

function resultOf({ notice }: GateContext, measured: Measured[], lead: string): GateResult {
  const summary = measured.map(({ text }) => text).join("; ") || null;
  const short = measured.flatMap((each) => (each.outcome === "short" ? each : []));
  if (short[0]) {
    const reason = short.map(({ text }) => text).join("; ");
    const files = short[0].details.map((line) => `\n- ${line}`).join("");
    const feedback = `${lead}: ${reason}. Add tests that run the missed code and assert on its results.${files}`;
    return { passed: false, reason, feedback, summary, fix: "add tests, or state a lower bound in a new run" };
  }
  const findings = measured
    .filter(({ outcome }) => outcome !== "holds")
    .map(({ task, text }): Finding => ({ task, by: "test", result: "vetoes", text }));
  for (const { text } of findings) notice(sentence(`The stated ${text}`));
  return { passed: true, reason: "", findings, summary, headline: findings.length > 0 ? null : summary };
}
