import { type CheckResult, resultOf } from "../../core/checks.ts";
import { type Claim, claimsIn } from "../../core/closings.ts";
import { limitReached } from "../../core/decide.ts";
import type { Evidence } from "../../core/evidence.ts";
import { type GateResult, gateSpecs } from "../../core/gates.ts";
import { type Finding, needsProof } from "../../core/proof.ts";
import { required, type State } from "../../core/state.ts";
import { some } from "../../core/text.ts";
import type { Gate } from "../gate.ts";
import { proveByNewTests } from "./new-tests.ts";
import { withoutOtherTasks } from "./other-tasks.ts";
import { knownResult, proveByCheck } from "./red-checks.ts";
import { checksValue } from "./source/tests.ts";
import { findUnwrittenCode } from "./source/unwritten.ts";
import { hasRunnerFor, runsTests, testFilesRunBy } from "./test-command.ts";
import { type Answer, lacks, quoted, Trials } from "./trials.ts";
import { readWork, type TaskWork } from "./work.ts";

const ID = "proof";
const INSTRUCTION = "Prove your work with a test that fails without it and asserts real values.";

/** Proves each claim by finding something that failed on the files before the task, and passes now. It asks no model. */
export const proofByTest: Gate = {
  instructions: (settings, task) => (needsProof({ settings }) && (task || settings.every === 0) ? [INSTRUCTION] : []),

  step: {
    spec: (state) =>
      needsProof(state) ? { id: ID, phase: "attempt", label: "Proof by test", onlyClaims: true } : null,

    async run(context) {
      const { state } = context;
      const evidence = required(state.current?.examined, "examined work");
      const claims = claimsIn(state, evidence);
      const commands = evidence.checks.map(({ command }) => command);
      const findings: Finding[] = [];
      const wanted: string[] = [];
      const trialsFrom = new Map<string, Trials>();
      for (const claim of claims) {
        const { task, from } = claim;
        const [text = ""] = task ? await context.taskTexts([task]) : [context.usersPrompt() ?? ""];
        const changes = await readWork(context, { from, to: evidence.files.tree, text, commands });
        const work = await withoutOtherTasks(context, claim, changes);
        // The core proves such a task once its tests pass, which a test with no assertion would do merely by loading.
        if (claim.expectedToFail) {
          const text = "the failing test that it added checks no value";
          const isHollow = work.written.length > 0 && !work.written.some(checksValue);
          if (isHollow) findings.push({ task: task?.id ?? null, by: "test", result: "vetoes", text });
          continue;
        }
        // The prompt shares its runs with the task that began on the same files.
        const trials = (task === null && trialsFrom.get(from)) || new Trials(context, work);
        if (work === changes && !trialsFrom.has(from)) trialsFrom.set(from, trials);
        const answer =
          earlierAnswer(state, evidence, claim) ?? (await prove(trials, checksFor(claim, claims, evidence)));
        findings.push({ task: task?.id ?? null, by: "test", ...answer });
        if (answer.result !== "proves" && evidence.signals.noTest) {
          const text = `the agent says that no test can show it: ${evidence.signals.noTest}`;
          findings.push({ task: task?.id ?? null, by: "test", result: "lacks", text });
        }
        const wasAsked = state.askedForProof?.includes(task?.id ?? null);
        if (answer.result === "lacks" && work.code.length > 0 && !wasAsked)
          wanted.push(claims.length > 1 ? `for ${task?.id ?? "the prompt"}, ${answer.text}` : answer.text);
      }
      return resultFor(findings, mayAsk(state, evidence) ? wanted : []);
    },
  },
};

/** Work that was sent back, as by the reviewer, and has not changed since, is not tried again. */
function earlierAnswer({ recent }: State, { files, checks }: Evidence, { task }: Claim): Answer | undefined {
  const last = recent.findLast(({ assessment }) => assessment?.evidence.files.checkPrint === files.checkPrint);
  if (!last?.assessment?.verdict.refusals.length) return undefined;
  const { evidence } = last.assessment;
  // The checks run again if an ignored file has changed, or if they failed.
  if (!checks.every(({ reused }) => reused) || evidence.checks.some(({ flaky }) => flaky)) return undefined;
  return evidence.gateResults?.[ID]?.findings?.find((finding) => finding.task === (task?.id ?? null));
}

/** These results are of the checks that may prove one claim. */
interface Checks {
  own: CheckResult | undefined;
  shared: CheckResult[];
  /** What these checks run belongs to the other tasks that are claimed with this one. */
  others: CheckResult[];
}

/** Of several tasks, only the one that the agent worked on is proven by anything but its own check. */
function checksFor({ task }: Claim, claims: Claim[], { checks, projectChecks, claims: { subject } }: Evidence): Checks {
  const ownOf = (claim: Pick<Claim, "task">): CheckResult | undefined => resultOf(checks, claim.task?.check ?? "");
  const own = ownOf({ task });
  const others = task === null ? [] : claims.filter((each) => each.task !== task).flatMap((each) => ownOf(each) ?? []);
  if (task && task.id !== subject)
    return { own: others.some((each) => each === own) ? undefined : own, shared: [], others: [] };
  const shared = checks.filter(
    (each) => each !== own && !others.includes(each) && projectChecks.includes(each.command),
  );
  return { own, shared, others: others.filter((each) => each !== own) };
}

async function prove(trials: Trials, checks: Checks): Promise<Answer> {
  const { work } = trials;
  if (work.isEmpty) return lacks("the work changed no file");
  const [unwritten] = await findUnwrittenCode(work.guard.trees, work.code, work.text);
  if (unwritten) return lacks(`the code at ${unwritten.path}:${unwritten.line} is not implemented`);

  const lacking: string[] = [];
  for (const attempt of attempts(trials, checks)) {
    const answer = await attempt();
    const { result, text, tests = [] } = answer;
    if (result === "proves" && !tests.every((name) => work.taken.includes(name))) return answer;
    lacking.push(result === "proves" ? `${quoted(tests)} has proven another task` : text);
  }
  // The last two say why the task's own check proves nothing, and why no test of the work's does.
  return lacks([...new Set(lacking.slice(-2))].join(", and ") || whyNoTests(work, checks));
}

/** Lists the ways of proving that are worth a try, with those that need the fewest runs first. */
function attempts(trials: Trials, checks: Checks): (() => Promise<Answer>)[] {
  const { context, work } = trials;
  const { own, shared, others } = checks;
  const before = ({ command }: CheckResult): CheckResult | undefined => knownResult(context.state, work.from, command);
  const all = [...(own ? [own] : []), ...shared];
  const withTests = all.filter((check) => filesFor(work, check, checks).length > 0);
  // With other tasks claimed, nothing says which of them turned a check of the project's.
  const wereRed = (others.length > 0 ? all.slice(0, own ? 1 : 0) : all).filter(
    (check) => before(check)?.passed === false,
  );
  const untried = own && !wereRed.includes(own) && !withTests.includes(own) ? [own] : [];
  // After several iterations, the run may no longer have the results from before the task.
  const isOld = work.from !== context.state.accepted?.files.tree && withTests.length === 0 && others.length === 0;
  const forgotten = isOld ? shared.filter((check) => !before(check) && runsTests(work, check)) : [];
  return [
    ...[...wereRed, ...untried, ...forgotten].map((check) => () => proveByCheck(trials, check, check === own)),
    ...withTests.slice(0, 1).map((check) => () => proveByNewTests(trials, check, filesFor(work, check, checks))),
    ...(withTests.length === 0 && others.length === 0 ? [() => proveByUnplannedTests(trials, checks)] : []),
  ];
}

/** A runner's settings may collect files in a way that Ralph cannot read, so new tests that no check seems to run are tried. */
async function proveByUnplannedTests(trials: Trials, checks: Checks): Promise<Answer> {
  const { work } = trials;
  const paths = work.written.map(({ path }) => path);
  const check = checks.shared.find((each) => paths.some((path) => hasRunnerFor(work, each, path)));
  const answer = check && (await proveByNewTests(trials, check, work.testSide));
  return answer?.result === "proves" ? answer : lacks(whyNoTests(work, checks));
}

function filesFor(work: TaskWork, check: CheckResult, { others }: Checks): string[] {
  const theirs = others.flatMap((other) => testFilesRunBy(work, other));
  const files = testFilesRunBy(work, check).filter((path) => !theirs.includes(path));
  const hasNothingNew = (path: string): boolean =>
    work.kept.some((test) => test.path === path) && !work.written.some((test) => test.path === path);
  const isWritten = (path: string): boolean => work.written.some((test) => test.path === path);
  // A changed helper alone is no reason to choose a check, if another check runs the new tests.
  const isWorthARun = work.written.length > 0 ? files.some(isWritten) : !files.every(hasNothingNew);
  return isWorthARun ? files : [];
}

function whyNoTests({ written }: TaskWork, { shared, own }: Checks): string {
  if (written.length === 0) return "no new test came with the work";
  const paths = some([...new Set(written.map(({ path }) => path))], 3);
  return own || shared.length > 0
    ? `no check of this task runs ${paths}`
    : `the project has no check that runs ${paths}`;
}

/** A reviewer decides for itself whether a test is due, and a request is of no use if nobody can answer it. */
function mayAsk(state: State, { signals }: Evidence): boolean {
  const hasReviewer = gateSpecs(state).some(({ phase, asks }) => phase === "attempt" && asks);
  return !hasReviewer && !signals.noTest && limitReached(state, Date.now()) === null;
}

function resultFor(findings: Finding[], wanted: string[]): GateResult {
  if (wanted.length === 0) return { passed: true, reason: "", findings, headline: null, summary: null };
  const reason = `nothing proves the work: ${wanted.join("; ")}`;
  return { passed: false, wantsProof: true, reason, findings, headline: null, summary: null };
}
