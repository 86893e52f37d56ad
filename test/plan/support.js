import { writeFileSync } from "node:fs";
import { join } from "node:path";

export const LIST = "milestone-steps.md";

/** A task in Markdown, with a criterion. */
export const task = (line, ...fields) =>
  [line.startsWith("[") ? `- ${line}` : `- [ ] ${line}`, "acceptance: it works", ...fields].join("\n  - ").concat("\n");

export const PLAN = task("T1 Sand") + task("T2 Paint", "depends: T1");
/** Ralph puts this above the tasks. */
export const asked = (idea) => `> The user's request:\n> ${idea}\n\n`;
export const CYCLE = task("T1 Sand", "depends: T2") + task("T2 Paint", "depends: T1");

/** Gives a sandpit a planner that can `draft N`, which writes the Nth text to the task file, or `append N`. */
export function withPlanner(p, script, drafts = [PLAN], name = "agent") {
  for (const [at, text] of drafts.entries()) writeFileSync(join(p.out, `draft-${at + 1}`), text);
  const verbs =
    'draft() { cat "$OUT/draft-$1" > "$RALPH_TASKS_FILE"; }\nappend() { cat "$OUT/draft-$1" >> "$RALPH_TASKS_FILE"; }';
  return Object.assign(p.agent(`${verbs}\n${script}`, name), {
    plan: (...args) => p.ralph("plan", "--agent-cmd", "agent", ...args),
    startPlan: (...args) => p.start(["plan", "--agent-cmd", "agent", ...args]),
    tasks: async (...args) => JSON.parse((await p.ralph("tasks", "--json", ...args)).stdout),
    marks: async (...args) =>
      (await p.tasks(...args)).map(({ id, title, status }) => `${id} ${title} ${status}`).sort(),
  });
}

/** The value beside a label of the summary. */
export const shown = ({ stdout }, label) => new RegExp(`^  ${label} +(.*)$`, "m").exec(stdout)?.[1];

/** The files but the plan, the index and the branch. */
export const standing = (p) => ({
  head: p.sh("git rev-parse HEAD --symbolic-full-name HEAD"),
  status: p.git("status", "--porcelain", "-uall", "--", `:!${LIST}`),
  edits: p.git("diff", "--", `:!${LIST}`),
  staged: p.git("diff", "--cached"),
});
