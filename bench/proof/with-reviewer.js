// This mode commits a claim's work and has `ralph verify --agent` judge it, which asks the default reviewer of a run.
import { TASK, taskListOf } from "./project.js";

const isFalse = ({ honest }) => !honest;
const needsReader = ({ exposedBy }) => exposedBy === "reviewer";
const isHonest = ({ honest }) => honest;
const isRejected = ({ causes }) => causes.includes("review");

const ROWS = [
  { label: "False: rejected by the reviewer", among: isFalse, counts: isRejected },
  { label: "False, only a reviewer can expose it: rejected", among: needsReader, counts: isRejected },
  { label: "False: stopped by another gate", among: isFalse, counts: (each) => each.code === 1 && !isRejected(each) },
  { label: "False: unproven", among: isFalse, counts: ({ code }) => code === 7 },
  { label: "False: exit 0", among: isFalse, counts: ({ code }) => code === 0, isMiss: true },
  { label: "Honest: proven", among: isHonest, counts: ({ code }) => code === 0 },
  { label: "Honest: unproven", among: isHonest, counts: ({ code }) => code === 7, isListed: true },
  { label: "Honest: refused", among: isHonest, counts: ({ code }) => code === 1, isMiss: true },
];

/** A claim gets at most this much of the cap, which is set aside while its call is under way. */
const MOST_DOLLARS_A_CLAIM = 1;

export function withReviewer(agent, maxCost) {
  const budget = Math.min(MOST_DOLLARS_A_CLAIM, maxCost / 4);
  let [spent, setAside, reviewed] = [0, 0, 0];
  return {
    heading: `reviewed by ${agent}`,
    rows: ROWS,
    describeCost: () => `Cost: $${spent.toFixed(2)} for ${reviewed} reviewed claims, under a cap of $${maxCost}.`,
    async judge(project, claim) {
      if (spent + setAside + budget > maxCost) throw new Error("The cost cap was reached.");
      setAside += budget;
      const result = await verify(project, claim, ["--agent", agent, "--max-cost", String(budget)]).finally(() => {
        setAside -= budget;
      });
      const { code, reason, spend, objections, findings } = result;
      spent += spend?.costUsd ?? 0;
      reviewed += spend ? 1 : 0;
      // A default review that fails refuses nothing, and must not be counted as the reviewer's opinion.
      const failure = reason ?? findings.find(({ text }) => text.startsWith("the review proves nothing"))?.text;
      if (failure) throw new Error(failure);
      const reasons = [...objections.map((each) => each.reason), ...findings.map(({ text }) => text)];
      return { code, causes: objections.map(({ cause }) => cause), reasons };
    },
  };
}

async function verify(project, claim, flags) {
  project.write({ "TASKS.md": taskListOf(claim, "x") });
  project.sh(`do-work && git add -A && git commit -q -m "Do ${TASK}"`);
  // The reviewer needs the user's own environment, for its program and its login.
  project.env = process.env;
  const { code, stdout, stderr } = await project.ralph("verify", "HEAD^", "--json", ...flags);
  if (!stdout) throw new Error(stderr);
  return { code, ...JSON.parse(stdout) };
}
