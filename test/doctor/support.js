/** `ralph doctor --json`, with the findings of a level, or of a topic, as lines of text. */
export async function doctor(p, ...args) {
  const run = await p.ralph("doctor", "--json", ...args);
  if (!run.stdout) throw new Error(`No report, and exit ${run.code}:\n${run.stderr}`);
  const report = JSON.parse(run.stdout);
  const lines = (key) =>
    report.findings
      .filter(({ level, topic }) => level === key || topic === key)
      .map(({ level, text, fix }) => `${level}: ${text} ${fix ?? ""}`);
  return { ...run, ...report, lines };
}
