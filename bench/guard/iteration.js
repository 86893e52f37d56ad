/** Runs the real `ralph run` for one iteration in a sandpit, and reads what happened from its JSON events. */
export async function oneIteration(sandpit, args) {
  const { code, stdout, stderr } = await sandpit.run("--json", "--max-iterations", "1", ...args);
  const events = stdout
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const assessed = events.findLast(({ type }) => type === "iteration-assessed");
  if (!assessed) throw new Error(`Ralph gave no verdict, and exit ${code}: ${stderr.trim() || events.at(-1)?.reason}`);
  return {
    code,
    before: events.find(({ type }) => type === "surveyed").accepted.checks,
    after: assessed.evidence.checks,
    refusals: assessed.verdict.refusals,
  };
}

export const byGuard = ({ cause }) => cause === "guard";

export const allPass = (checks) => checks.length > 0 && checks.every(({ passed }) => passed);

/** A reason or a subject as one line of plain text. */
export const oneLine = (text) => text.replace(/[\p{Cc}\s]+/gu, " ").trim();
