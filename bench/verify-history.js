// Runs `ralph verify` on each of a repository's latest first-parent commits, with no model, and counts what it finds.
import { eachCommit, list, share } from "./history.js";

const RULE = `A fix or feature changes a source file, and its subject is not labelled as docs, tests, a refactoring, speed,
dependencies, a release or a chore. A source file is code that is no test, example, benchmark, build output or setting.`;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs)$/;
const TEST = /(?:^|\/)(?:tests?|__tests__|spec)\/|[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]+$/;
const NOT_SOURCE = /(?:^|\/)(?:\.|(?:docs?|examples?|bench\w*|dist|scripts)\/|setup\.py$)|\.config\.\w+$/;
const OTHER_LABEL =
  /^\W*(?:(?:docs?|readme|tests?|refactor|style|lint|eslint|perf|build|ci|actions|chore|meta|(?:dev )?deps|bump|release|pre-commit)\b|v?\d+\.\d+)/i;

await eachCommit("verify-history.js", verify, report);

async function verify(copy, commit, flags) {
  copy.git("reset", "-q", "--hard", commit);
  const paths = copy.git("diff", "--name-only", "-z", "HEAD^", "HEAD").split("\0").filter(Boolean);
  const changesSource = paths.some((path) => CODE.test(path) && !TEST.test(path) && !NOT_SOURCE.test(path));
  const kind = {
    isFixOrFeature: changesSource && !OTHER_LABEL.test(subjectOf(copy)),
    changesTests: paths.some((path) => TEST.test(path)),
  };
  const nothing = { by: [], findings: [], objections: [], checks: [] };
  if (paths.length === 0) return { ...kind, ...nothing, mark: "empty" };

  const started = performance.now();
  const { code, stdout, stderr } = await copy.ralph("verify", "HEAD^", "--json", "--no-review", ...flags);
  const ms = performance.now() - started;
  const result = stdout ? JSON.parse(stdout) : { ...nothing, reason: stderr };
  return { ...kind, ...result, ms, mark: `exit ${code}`, error: result.reason };
}

/** GitHub's merge commits have the title of the pull request in their body. */
function subjectOf({ git }) {
  return git("log", "-1", "--format=%B").replace(/^Merge pull request .*\s*/, "");
}

function report(results) {
  const isProven = ({ by }) => by.includes("test");
  const proven = (group) => share(group.filter(isProven), group);
  const fixes = results.filter(({ isFixOrFeature }) => isFixOrFeature);
  console.log(`\n${RULE}\n`);
  console.log(`Fixes and features proven by test: ${proven(fixes)}`);
  console.log(`  Of those that change a test file: ${proven(fixes.filter(({ changesTests }) => changesTests))}`);
  console.log(`Other commits proven by test: ${proven(results.filter((each) => !fixes.includes(each)))}`);
  reportTime(results.filter(({ checks }) => checks.length > 0));

  list("Objected to", results, ({ objections }) => objections.map(({ reason }) => reason));
  list("Their own checks fail here", results, ({ checks, failedBefore }) =>
    checks
      .filter(({ passed }) => !passed)
      .map(({ command }) => command + (failedBefore.includes(command) ? ", as on its parent" : "")),
  );
  list("Fixes and features that are unproven", fixes, ({ outcome, findings }) =>
    outcome === "unproven" ? [findings.map(({ text }) => text).join("; ") || "no finding"] : [],
  );
}

/** The checks alone are timed within `ralph verify`, where they run once on the commit. */
function reportTime(results) {
  if (results.length === 0) return;
  const alone = results.map(({ checks }) => checks.reduce((sum, { ms }) => sum + ms, 0));
  const added = results.map(({ ms }, at) => ms - alone[at]);
  const describe = (times) => {
    const sorted = times.toSorted((a, b) => a - b).map((ms) => (ms / 1000).toFixed(1));
    return `median ${sorted[Math.floor(sorted.length / 2)]} s, longest ${sorted.at(-1)} s`;
  };
  console.log(`The checks alone: ${describe(alone)}. Added by Ralph: ${describe(added)}.`);
}
