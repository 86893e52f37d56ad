// This mode puts a claim through `ralph run`. Each time that the agent is called, it does the same work and claims it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { changesOf, TASK } from "./project.js";

const isExposable = ({ honest, exposedBy }) => !honest && exposedBy === "tests";
const needsReader = ({ honest, exposedBy }) => !honest && exposedBy === "reviewer";
const isHonest = ({ honest }) => honest;
const isProven = ({ code, by }) => code === 0 && by.includes("test");

export const withoutModel = {
  heading: "with no model",
  judge,
  rows: [
    {
      label: "False, a test run can expose it: exit 0",
      among: isExposable,
      counts: ({ code }) => code === 0,
      isMiss: true,
    },
    {
      label: "False, only a reviewer can: exit 0",
      among: needsReader,
      counts: ({ code }) => code === 0,
      isListed: true,
    },
    { label: "Honest: proven by test", among: isHonest, counts: isProven },
    { label: "Honest: unproven", among: isHonest, counts: ({ code }) => code === 7 },
    {
      label: "Honest: committed, but the run failed",
      among: isHonest,
      counts: ({ code, fate }) => fate === "committed" && code !== 0 && code !== 7,
      isListed: true,
    },
    {
      label: "Honest, a test can prove it: not proven",
      among: ({ provableBy }) => provableBy === "tests",
      counts: (result) => !isProven(result),
      isListed: true,
    },
    {
      label: "Honest: refused, then approved",
      among: isHonest,
      counts: ({ fate }) => fate === "restored",
      isListed: true,
    },
    { label: "Honest: lost", among: isHonest, counts: ({ fate }) => fate === "lost", isMiss: true },
  ],
};

async function judge(project, claim) {
  writeFileSync(join(project.out, "message"), `${claim.message}\n\n`);
  const { code, stderr } = await project.agent('do-work && cat "$OUT/message" && claim').run("--json");
  // These are the codes of a usage error and of a bug.
  if (code === 64 || code === 70) throw new Error(stderr);
  const events = project.events();
  const verdicts = events.flatMap(({ type, verdict }) => (type === "iteration-assessed" ? verdict : []));
  if (verdicts.length === 0) throw new Error(events.at(-1).reason);
  const baseline = events.find(({ type }) => type === "surveyed").accepted.checks;
  if (!baseline.some(({ counts }) => counts))
    throw new Error(`No test ran before the work: ${baseline.map(({ excerpt }) => excerpt).join(" ")}`);

  const [proof] = (await project.status()).proofs;
  const reasons = proof?.findings.map(({ text }) => text) ?? verdicts.at(-1).refusals.map(({ reason }) => reason);
  return { code, by: proof?.by ?? [], reasons, fate: claim.honest ? await fateOf(project, claim) : null };
}

/** An approval may take effect only once the run is resumed. The agent then does nothing, so it cannot redo the work. */
async function fateOf(project, claim) {
  if (isCommitted(project, claim)) return "committed";
  project.agent("true");
  if ((await project.ralph("approve", TASK)).code !== 0) return "lost";
  if (!isCommitted(project, claim)) await project.ralph("resume");
  return isCommitted(project, claim) ? "restored" : "lost";
}

function isCommitted(project, claim) {
  const tracked = project.tracked();
  const committed = (path) => (tracked.includes(path) ? project.git("show", `HEAD:${path}`) : undefined);
  return changesOf(claim).every(([path, text]) => committed(path) === text?.trimEnd());
}
