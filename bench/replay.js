// Replays a repository's latest first-parent commits as an agent's work, and counts those that the test guard refuses.
// Each commit is the one iteration of a new run that starts at its parent, so a refusal is counted once.
import { taskList } from "../test/support/sandpit.js";
import { allPass, byGuard, oneIteration } from "./guard/iteration.js";
import { eachCommit, list } from "./history.js";

const TASKS = "REPLAY_TASKS.md";

await eachCommit("replay.js", replay, report);

async function replay(copy, commit, flags) {
  copy.git("reset", "-q", "--hard", `${commit}^`);
  copy.write({ [TASKS]: taskList(1) });
  copy.agent(`git restore --source=${commit} --worktree -- . && claim`);
  try {
    const result = await oneIteration(copy, ["--tasks", TASKS, ...flags]);
    return { ...result, mark: result.refusals.some(byGuard) && "REFUSED" };
  } catch (error) {
    return { before: [], refusals: [], error: error.message };
  }
}

function report(results) {
  const commands = new Set(results.flatMap(({ before }) => before.map(({ command }) => command)));
  const green = results.filter(({ before }) => allPass(before)).length;
  const reasons = (counts) => (result) => result.refusals.filter(counts).map(({ reason }) => reason);
  console.log(`Checks: ${[...commands].join("; ") || "none"}`);
  console.log(`The checks passed before ${green} of the commits.`);
  list("The guard refused", results, reasons(byGuard));
  list(
    "Refused for another cause",
    results,
    reasons((refusal) => !byGuard(refusal)),
  );
}
