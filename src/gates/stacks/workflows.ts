// Reads the test and lint steps of a project's CI. Whatever is in doubt is left out, since these commands run unasked.
import { isFitToRun, leavesMachine } from "../../core/stacks/scripts.ts";
import { field, strings } from "../../core/stacks/stack.ts";
import { shellQuote } from "../../core/text.ts";
import { leadingWords, simpleCommands } from "../../system/process/shell-syntax.ts";
import { isAmong } from "../guard/names.ts";
import type { DiskFolder } from "./folder.ts";
import { entries, readCommands } from "./scripts.ts";

interface Step {
  name: string;
  script: string;
  folder: string;
  variables: Record<string, unknown>;
}

const CHECKS =
  /(?<![a-z])(?:tests?|specs?|lint|check|checks|verify|vet|typecheck|analy[sz]e|prove|bats|busted|clippy|\w+(?:test|lint|check|spec|unit)|rubocop|flake8|ruff|mypy|tox|nox)(?![a-z])/i;
/** These programs may run a check that an argument names. To any other, `test` may be a file, a database or a stage. */
const STARTERS = `sh bash env time timeout xvfb-run make gmake cmake meson ninja bazel bazelisk buck2 pants scons xmake just
  task mise mage nix nix-shell npm npx pnpm yarn bun bunx node deno turbo nx biome prettier python* uv uvx poetry pipenv pdm
  hatch coverage black cargo go mvn gradle ant sbt mill scala-cli lein clojure bb dotnet ruby bundle rake rails php composer
  mix rebar3 gleam swift dart flutter melos zig cabal stack dune opam nim nimble crystal dub v odin julia R Rscript perl raku
  lua luajit luarocks nvim emacs eask cask raco forge fpm spago elm lake pwsh buf opa`;
/** As a command's own word, and not as a flag or its value, each of these changes something outside the project. */
const ACTS_OUTSIDE =
  /(?<!(?:^|\s)-[\w-]+[= ])(?<![\w=-])(?:release|destroy|drop|reset|migrate|apply|provision|push)(?![a-z/])/m;
/** A project's own script may clean up after itself, but it may not install or download. */
const FETCHES = /(?<![\w./-])(?:apt|apt-get|apk|yum|dnf|pacman|zypper|brew|curl|wget)(?![\w./-])/;
/** These values suit only the CI service's machine, or name a server on another. */
const FOREIGN_VALUE =
  /^(?:PATH|HOME)=|=(?!https?:|file:|sqlite)[a-z+]+:\/\/(?!(?:[^@/]*@)?(?:localhost|127\.0\.0\.1)\b)/;
const BUILDS =
  /^(?:cd|mkdir|export|make|cmake|meson|ninja|\.\/configure|\.\/autogen\.sh|autoreconf)\b|\b(?:build|compile)\b/;
/** These lines only talk, or install what the user has installed in a way of their own. */
const NOT_NEEDED =
  /^(?:#|set -[a-z]+(?: pipefail)?$|echo [^>|;&]*$|(?:python3? -m |uv )?(?:pip3?|npm|pnpm|yarn|bun|bundle|composer|poetry|uv|mix|dart pub|flutter pub) (?:install|ci|sync|get|deps\.get)\b[^|;&]*$)/;
const CHANGES_MACHINE =
  /(?<![\w./-])(?:apt|apt-get|apk|yum|dnf|pacman|zypper|brew|choco|snap|install|curl|wget|rm|kill|pkill|systemctl|service|git (?!diff|status|ls-files|grep)\w+)(?![\w./-])|~|\$\{?HOME|\bcd +["']?\//;
const DEPLOYS = /deploy|publish|release|gh-pages|build-push|login-action|credentials/i;
const SECRET = /\bsecrets\b|\bgithub\.token\b/;
const TAKEN_ON = ["push", "pull_request", "merge_group", "workflow_call"];
const ALWAYS_HERE = /^(?:\$\{\{ *)?(?:always\(\)|success\(\)|! ?cancelled\(\))(?: *\}\})?$/;
const MOST_CHECKS = 6;

export function workflowChecks(top: DiskFolder): string[] {
  const folder = top.at(".github/workflows");
  const steps = [
    ...folder.files("*.yml", "*.yaml").flatMap((name) => githubSteps(folder.data(name))),
    ...gitlabSteps(top.data(".gitlab-ci.yml")),
  ];
  return [...new Set(steps.flatMap((step) => commandOf(step, top) ?? []))].slice(0, MOST_CHECKS);
}

function githubSteps(workflow: unknown): Step[] {
  const on = field(workflow, "on") ?? "push";
  const isForTags = field(on, "push", "tags") && !field(on, "push", "branches");
  const events = [...strings(on), ...entries(on).map(([name]) => name)].filter((name) => name !== "push" || !isForTags);
  if (!events.some((name) => TAKEN_ON.includes(name))) return [];
  return entries(field(workflow, "jobs")).flatMap(([id, job]) => {
    const steps = [field(job, "steps")].flat();
    const deploys = (step: unknown): boolean =>
      DEPLOYS.test(`${field(step, "uses")}`) || strings(field(step, "run")).some(publishes);
    const isElsewhere = field(job, "services") || /windows/i.test(`${strings(field(job, "runs-on"))}`);
    if (field(job, "environment") || DEPLOYS.test(id) || steps.some(deploys) || isElsewhere) return [];
    return steps.flatMap((step): Step | [] => {
      const setting = (name: string): unknown =>
        field(step, name) ?? field(job, "defaults", "run", name) ?? field(workflow, "defaults", "run", name);
      const [run, condition] = [field(step, "run"), field(step, "if")];
      const mayFail = field(step, "continue-on-error") || field(job, "continue-on-error");
      if (typeof run !== "string" || mayFail || !/^(?:ba)?sh\b/.test(`${setting("shell") ?? "sh"}`)) return [];
      if (condition !== undefined && !ALWAYS_HERE.test(`${condition}`)) return [];
      const script = withFirstOfMatrix(run, field(job, "strategy", "matrix"));
      const variables = Object.fromEntries([workflow, job, step].flatMap((each) => entries(field(each, "env"))));
      return {
        name: `${field(step, "name") ?? ""}`,
        script,
        folder: `${setting("working-directory") ?? "."}`,
        variables,
      };
    });
  });
}

/** One run of a matrix is enough for a check. */
function withFirstOfMatrix(script: string, matrix: unknown): string {
  return script.replace(/\$\{\{ *matrix\.([\w-]+) *\}\}/g, (whole, key) => {
    const values = field(matrix, key);
    return Array.isArray(values) && /^(?:string|number)$/.test(typeof values[0]) ? `${values[0]}` : whole;
  });
}

function gitlabSteps(pipeline: unknown): Step[] {
  return entries(pipeline).flatMap(([name, job]): Step | [] => {
    const lines = (key: string): string[] => [field(job, key)].flat(2).flatMap(strings);
    const special = ["environment", "release", "services", "secrets", "id_tokens", "allow_failure", "extends"];
    const isManual = /"when":"manual"/.test(JSON.stringify(job) ?? "");
    const deploys = DEPLOYS.test(`${name} ${field(job, "stage")}`) || lines("after_script").some(publishes);
    if (name.startsWith(".") || special.some((key) => field(job, key)) || isManual || deploys) return [];
    const variables = Object.fromEntries([pipeline, job].flatMap((each) => entries(field(each, "variables"))));
    return { name, script: lines("script").join("\n"), folder: ".", variables };
  });
}

function publishes(script: string): boolean {
  return /\b(?:deploy|publish|semantic-release|goreleaser|(?:git|docker|gem|nuget) push|twine upload|gh release)\b/.test(
    script,
  );
}

/** Returns the step as one command that runs at the top of the project, or null if it is no check that may run here. */
function commandOf({ name, script, folder, variables }: Step, top: DiskFolder): string | null {
  if (SECRET.test(JSON.stringify(variables)) || /^[/~]|\$|\.\./.test(folder)) return null;
  const known = Object.entries(variables).filter(
    ([key, value]) => /^[a-z_]\w*$/i.test(key) && typeof value !== "object" && !`${value}`.includes("$"),
  );
  const values = new Map(known.map(([key, value]) => [key, `${value}`]));
  if ([...values].some((pair) => FOREIGN_VALUE.test(pair.join("=")))) return null;
  const lines = script
    .replace(/\$\{\{ *env\.(\w+) *\}\}/g, (whole, key) => values.get(key) ?? whole)
    .replace(/ *\\\n\s*/g, " ")
    .split("\n")
    .map((line) => line.trim().replace(/ +#[^"']*$/, ""))
    .filter((line) => line !== "" && !NOT_NEEDED.test(line));
  const text = lines.join("\n");
  // A variable that the file does not define may be a secret of the CI service.
  const isUnknown = [...text.matchAll(/\$\{?(\w*)|`/g)].some(([, key = ""]) => key !== "PWD" && !values.has(key));
  if (isUnknown || CHANGES_MACHINE.test(text) || !isFitToRun(text) || publishes(text) || /<<|&$/m.test(text))
    return null;

  const commands = lines.flatMap(simpleCommands).map((command) => command.text);
  if (commands.some((command) => ACTS_OUTSIDE.test(command))) return null;
  const isNamedCheck = commands.length === 1 && /^(?:run )?(?:the |unit )?(?:tests?|lint\w*)$/i.test(name);
  const isWhole = commands.some(isCheck) && commands.every((command) => isCheck(command) || BUILDS.test(command));
  if (!isNamedCheck && !isWhole) return null;
  const started = commands.flatMap((command) => startedBy(command, top.at(folder)));
  if (started.some((each) => leavesMachine(each) || FETCHES.test(each))) return null;

  const exports = [...values].flatMap(([key, value]) => (key === "CI" ? [] : `export ${key}=${shellQuote(value)}`));
  const place = /^\.\/?$/.test(folder) ? [] : [`cd ${shellQuote(folder.replace(/^-/, "./-"))}`];
  const parts = [...place, ...exports, ...lines];
  return parts
    .map((part) => (parts.length > 1 && /;|\|\|/.test(part) && lines.includes(part) ? `{ ${part}; }` : part))
    .join(" && ");
}

function isCheck(command: string): boolean {
  const [program = ""] = leadingWords(command);
  return CHECKS.test(isAmong(program, STARTERS) || /^[^/].*\//.test(program) ? command : program);
}

/** Returns the text of the project's own shell scripts and named scripts that a command starts. */
function startedBy(command: string, folder: DiskFolder): string[] {
  const words = leadingWords(command);
  const named = (["npm", "make", "just", "task", "composer"] as const).map((runner) => folder.scripts(runner));
  const paths = words.filter((word) => !word.startsWith("-")).slice(0, 2);
  const files = paths.map((path) => readCommands(folder, path));
  return [...files, ...words.flatMap((word) => named.flatMap((scripts) => scripts.get(word) ?? []))];
}
