// Replays a repository's latest commits as the tasks of one run, with and without proof and confinement, and times each
// task. It then makes the repository ten times as large, and does the same again. It needs bubblewrap.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, lstatSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { DONE, withBubblewrap, withNamedAgent } from "../test/sandbox/support.js";
import { oneLine } from "./guard/iteration.js";
import { inCopy } from "./history.js";

const TASKS = "REPLAY_TASKS.md";
const TIMES = 10;
/** The clock that stamps files is up to this far behind the one that stamps events. */
const CLOCK_LAG_MS = 10;
const SETTINGS = [
  { proof: "off", confined: false },
  { proof: "on", confined: false },
  { proof: "off", confined: true },
  { proof: "on", confined: true },
];
/**
 * The agent applies its task's commit, and only claims it again if it is asked for a proof. Confinement makes the home
 * folder read-only, so the mark shows that there was none.
 */
const AGENT = `touch "$HOME/unconfined" 2> /dev/null
apply() { git diff --binary "$(cat "$OUT/$TASK")^!" | git apply "$@"; }
{ apply 2> /dev/null || apply --reverse --check; } && ${DONE}`;

await inCopy("suite.js", 3, async ({ copy, commits, flags }) => {
  withBubblewrap(withNamedAgent(copy, AGENT));
  copy.git("reset", "-q", "--hard", `${commits[0]}^`);
  const tasks = commits.map((commit, at) => {
    copy.sh(`echo ${commit} > "$OUT/T${at + 1}"`);
    return `- [ ] T${at + 1} ${oneLine(copy.git("log", "-1", "--format=%s", commit))}\n`;
  });
  copy.write({ [TASKS]: tasks.join("") });
  console.log(tasks.join(""));

  for (const size of [1, TIMES]) {
    if (size > 1) multiply(copy);
    copy.sh("git add -A && git commit -q -m 'Start the replay'");
    const start = copy.git("rev-parse", "HEAD");
    const rows = [];
    for (const [at, setting] of SETTINGS.entries()) {
      copy.env.RALPH_HOME = join(copy.base, `state-${size}-${at}`);
      rows.push({ ...setting, ...(await replay(copy, setting, flags, commits.length)) });
      copy.git("reset", "-q", "--hard", start);
    }
    const ignored = listed(copy, "--others", "--ignored", "--exclude-standard").length;
    console.log(`Size ${size}: ${listed(copy).length} files, and ${ignored} ignored ones. Figures are for each task.`);
    console.table(rows);
  }
});

async function replay(copy, { proof, confined }, flags, count) {
  const mark = join(copy.home, "unconfined");
  rmSync(mark, { force: true });
  const chosen = ["--proof", proof, "--no-review", ...(confined ? [] : ["--no-sandbox"])];
  const { stdout, stderr } = await copy.ralph("run", "--agent", "claude", "--tasks", TASKS, ...chosen, ...flags);
  const { tasks, proofs = [] } = await copy.status().catch(() => ({}));
  if (tasks?.done !== count) throw new Error(`The run did not finish its tasks:\n${stdout}${stderr}`);
  if (existsSync(mark) === confined) throw new Error(`The agent was ${confined ? "not " : ""}confined:\n${stdout}`);

  const events = copy.events();
  const started = events.filter(({ type }) => type === "iteration-started");
  const ms = events.findLast(({ type }) => type === "iteration-landed").at - started[0].at;
  const verdicts = events.filter(({ type }) => type === "iteration-assessed");
  const runs = verdicts.flatMap(({ iteration, at }) => {
    const { folder } = started.findLast((each) => each.iteration === iteration);
    return runTimes(join(copy.runFolder(), folder), at);
  });
  const inSuite = runs.reduce((sum, each) => sum + each, 0);
  const whole = verdicts.flatMap(({ evidence }) => evidence.checks).filter(({ reused }) => !reused).length;
  const each = (total) => +(total / count).toFixed(2);
  return {
    seconds: each(ms / 1000),
    "in the suite": each(inSuite / 1000),
    "in Ralph": each((ms - inSuite) / 1000),
    "whole runs": each(whole),
    "other runs": each(runs.length - whole),
    proven: `${proofs.filter(({ by }) => by.length > 0).length} of ${count}`,
  };
}

/** A check's log is made as the check starts, and is last written as it ends. After the verdict comes the commit's. */
function runTimes(folder, verdictAt) {
  const logs = readdirSync(folder).filter((name) => /^check-\d+\.log$/.test(name));
  return logs
    .map((name) => statSync(join(folder, name)))
    .flatMap(({ birthtimeMs, mtimeMs }) => (birthtimeMs < verdictAt - CLOCK_LAG_MS ? mtimeMs - birthtimeMs : []));
}

/** Gives each file nine copies beside it, so that a runner collects the copied tests, and each dependency nine too. */
function multiply(copy) {
  const files = listed(copy).filter((path) => !/(?:^|\/)\./.test(path) && lstatSync(join(copy.dir, path)).isFile());
  const ignored = listed(copy, "--others", "--ignored", "--exclude-standard", "--directory");
  const dependencies = ignored
    .filter((path) => /(?:^|\/)(?:node_modules|vendor|\.?venv)\/$/.test(path))
    .flatMap((folder) => readdirSync(join(copy.dir, folder)).map((name) => folder + name))
    .filter((path) => !/\/\.[^/]*$/.test(path));
  for (let number = 2; number <= TIMES; number++) {
    for (const path of files)
      copyFileSync(join(copy.dir, path), join(copy.dir, path.replace(/(\.[^/]*)?$/, `_${number}$1`)));
    const script = `for path; do cp -al "$path" "$path-${number}"; done`;
    execFileSync("sh", ["-c", script, "sh", ...dependencies], { cwd: copy.dir });
  }
}

function listed(copy, ...options) {
  const output = execFileSync("git", ["ls-files", "-z", ...options], { cwd: copy.dir, maxBuffer: Infinity });
  return output.toString().split("\0").filter(Boolean);
}
