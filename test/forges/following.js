import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { until as untilEagerly } from "./support.js";

/** Every wait for a pull request is a multiple of this. */
export const QUICK = ["--poll", "250ms"];

/** This agent mends a job with `fixed.txt`, answers reviewers in `asked.js`, and keeps both sides of a conflict. */
export const OBLIGING = `
if grep -q "^CI fails" "$PROMPT"; then echo fixed > fixed.txt
elif grep -q "^Reviewers have" "$PROMPT"; then echo "As asked" >> asked.js; echo "I noted it."
elif grep -q "^Ralph is merging" "$PROMPT"; then edit '/^[<=>]\\{7\\}/d' shared.txt
else work; fi
claim`;

/** Asks less often than the sandpit's `until`, since each question costs a forge a request or a git process. */
export function until(holds, what) {
  return untilEagerly(async () => (await holds()) || sleep(200), what);
}

export function prompts(sandpit) {
  return Array.from({ length: sandpit.calls() }, (_, at) => sandpit.prompt(at + 1));
}

/** Resolves to the pull request at this place in the list, once it is open. */
export async function opened(host, at = 0) {
  await until(async () => (await host.pulls())[at], "a pull request");
  return (await host.pulls())[at];
}

/** Resolves to the branch's next commit after `head`. */
export async function pushedAfter(host, branch, head, options) {
  await until(async () => (await host.tip(branch, options)) !== head, `a push to ${branch}`);
  return host.tip(branch, options);
}

export async function repliesOn(host, number) {
  return (await host.comments(number)).filter(({ body }) => /Ralph's (?:reply|note)/.test(body));
}

/** Resolves once the journal has an event that `matches`. */
export function journaled(sandpit, matches) {
  const hasIt = () => {
    if (!existsSync(join(sandpit.env.RALPH_HOME, "projects"))) return false;
    try {
      return sandpit.events().some(matches);
    } catch {
      // The run is about to make its journal, or is in the middle of a line.
      return false;
    }
  };
  return untilEagerly(hasIt, `an event for which ${matches}`);
}

/** Makes a wait for a run's doings fail with the run's output, and at once if the run ends first. */
export function during({ child, done }, waiting) {
  const ended = done.then(({ code, stdout, stderr }) => {
    throw new Error(`The run ended with ${code}:\n${stdout}${stderr}`);
  });
  const failed = (error) => {
    child.kill("SIGKILL");
    return ended.catch((cause) => Promise.reject(new Error(`${error.message}\n${cause.message}`)));
  };
  return Promise.race([waiting.catch(failed), ended]);
}
